"""Sending, retrying and withdrawing inputs, and stopping their runs."""

from agentsite.dashboard import positions, questions
from agentsite.dashboard.decorators import AuthenticatedRequest, action, read, require
from agentsite.dashboard.forms import MessageForm, OptionsForm, SeenForm, SnapshotForm
from agentsite.dashboard.submissions import once
from agentsite.dashboard.workspace import uploads
from runs_app.access import may_operate, may_write
from runs_app.actions import runs, sessions
from runs_app.engine import queue
from runs_app.engine.uploads import Upload
from runs_app.models import Run
from sessions_app import blobs, tree
from sessions_app.errors import Conflict
from sessions_app.models import Message, Session, Snapshot
from sessions_app.text import clean


@action
def send(request: AuthenticatedRequest, session_id: str) -> None:
    session = require(may_write, request, session_id)
    message = read(MessageForm, request)
    text, on_busy, key = message["input"], message["on_busy"], message["key"]
    files: list[str | Upload] = [*request.POST.getlist("attachments"), *uploads.attached(request)]
    if on_busy == "answer":
        questions.answer(session_id, message["question"], request.user, text, files, key)
        return
    _require_same_branch(session, read(SeenForm, request)["head"])
    if on_busy == "interrupt":
        _require_seen(request, session_id)
    asked = runs.RunRequest(text, on_busy=on_busy or "queue", attachments=files, **read(OptionsForm, request))
    try:
        runs.send(session_id, asked.sent_by(request.user), key)
    except Conflict as conflict:
        # The page makes a key for each text, so this one has arrived before, with another choice for a busy session.
        if conflict.code != "idempotency_key_reused":
            raise


@action
@once
def resend(request: AuthenticatedRequest, session_id: str) -> None:
    """Run an edited text, with the old one's attachments and its run's options as they were sent."""
    replaced = positions.find(require(may_write, request, session_id), read(SnapshotForm, request)["snapshot"])
    parts = [part for message in replaced.messages.filter(role=Message.Role.USER) for part in message.parts]
    files = [Upload(part["path"], blobs.read(part["digest"])) for part in parts if part["type"] == "file"]
    options = Run.objects.filter(id=replaced.run_id).values_list("options", flat=True).first() or {}
    text = read(MessageForm, request)["input"]
    edited = runs.RunRequest(text, attachments=files, **read(OptionsForm, request), **runs.RunRequest.askable(options))
    runs.resend(session_id, replaced.id, edited.sent_by(request.user))


@action
@once
def compact(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_write, request, session_id)
    runs.compact(session_id, by=request.user)


@action
def cancel(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_operate, request, session_id)
    _require_seen(request, session_id)
    sessions.cancel(session_id)


@action
def retry(request: AuthenticatedRequest, run_id: str) -> None:
    """Retry a run.

    With `session`, a fork goes on where its parent's run stopped. Posted limits replace the run's own.
    """
    own = Run.objects.get(id=run_id).session_id
    session = require(may_operate, request, clean(request.POST.get("session", own)))
    if session.id != own and getattr(runs.inherited_stop(session), "id", None) != run_id:
        raise Conflict("head_moved", "This session does not stand where that run stopped.")
    runs.retry(run_id, budget=read(OptionsForm, request)["budget"], in_session=session.id, by=request.user)


@action
def withdraw(request: AuthenticatedRequest, run_id: str) -> None:
    require(may_operate, request, Run.objects.get(id=run_id).session_id)
    runs.withdraw(run_id, clean(request.POST.get("steer", "")))


@action
def dismiss(request: AuthenticatedRequest, run_id: str) -> None:
    require(may_operate, request, Run.objects.get(id=run_id).session_id)
    runs.dismiss(run_id)


def _require_seen(request: AuthenticatedRequest, session_id: str) -> None:
    """Refuse to stop a run that was sent after the page was last brought up to date."""
    seen = read(SeenForm, request)["last_run"]
    front = queue.unended(session_id).exclude(status=Run.Status.CANCELLING).first()
    if seen is not None and front and front.seq > seen:
        raise Conflict("run_changed", "A newer run is working than the one that this page showed. Nothing was stopped.")


def _require_same_branch(session: Session, shown_head: str) -> None:
    """Refuse a text that was written to follow messages which the session has since left behind."""
    if shown_head in ("", session.head_id):
        return
    shown = Snapshot.objects.filter(id=shown_head).first()
    if not (shown and tree.lies_before(shown, session.head)):
        raise Conflict("head_moved", "The session has moved to another branch than this page shows. Reload it first.")
