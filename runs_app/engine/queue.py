"""A session's queue of runs, which start one at a time."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from runs_app import broker, links
from runs_app.engine import authors
from runs_app.models import Run, ToolCall
from sessions_app import payloads
from sessions_app.changes import Change
from sessions_app.db.statements import Prepared
from sessions_app.models import Session

_FRONT = Prepared(lambda session_id: unended(session_id).only("status", "ready", "worker")[:1], str)
_WHOLE = Prepared(lambda session_id: unended(session_id), str)


def unended(session_id: str) -> QuerySet[Run]:
    """The session's queue, from its front."""
    return Run.objects.filter(session=session_id, ended_at=None).order_by("seq")


def runs(change: Change) -> list[Run]:
    return _WHOLE.all(change.session.id)


def first_uncancelled(change: Change) -> Run | None:
    return next((run for run in runs(change) if run.status != Run.Status.CANCELLING), None)


def append(change: Change, *, first: bool, **fields: Any) -> Run:
    """Add a run at the back. `first` says that the queue is empty."""
    run = Run(session=change.session, created_at=change.now, ready=first, **fields)
    run.written_by = authors.writer(run)
    run.seq = emit_status(change, run, "run.queued")
    run.insert()
    if first:
        broker.send_on_commit(run.id)
        _set_session_status(change, Session.Status.RUNNING)
    return run


def offer_next(change: Change) -> None:
    """After a run has ended: offer the next one to the workers, or mark the session idle."""
    front = _FRONT.first(change.session.id)
    if front is None:
        _set_session_status(change, Session.Status.IDLE)
    elif front.status == Run.Status.QUEUED and not front.ready:
        mark_ready(front)
        _set_session_status(change, Session.Status.RUNNING)


def mark_ready(run: Run) -> None:
    run.worker, run.ready = None, True
    run.save_changes()
    broker.send_on_commit(run.id)


def postpone(run: Run, until: datetime) -> None:
    """Let the run go without a worker until then. Its status stays, since it waits for nobody."""
    run.worker, run.ready, run.wake_at = None, False, until


def suspend(change: Change, run: Run) -> None:
    """Let the run wait, with no worker."""
    run.status, run.worker = Run.Status.WAITING, None
    waiting = run.calls.filter(status=ToolCall.Status.WAITING).select_related("message").order_by("index")
    about = {"calls": [_waiting(call) for call in waiting], "url": links.page("session", run.session_id)}
    change.emit("run.waiting", {"id": run.id, "status": str(run.status)} | about, run.id)
    _set_session_status(change, Session.Status.WAITING)


def resume(change: Change, run: Run) -> None:
    run.status = Run.Status.RUNNING
    emit_status(change, run, "run.resumed")
    mark_ready(run)
    _set_session_status(change, Session.Status.RUNNING)


def wake(change: Change, run: Run, call: ToolCall) -> None:
    """Resume the run after one of its calls has stopped waiting, if that gives a worker something to do."""
    if run.status != Run.Status.WAITING:
        broker.notify_worker(run.id, "decision")
    elif call.status == ToolCall.Status.PENDING or not run.calls.filter(status=ToolCall.Status.WAITING).exists():
        resume(change, run)


def requeue(change: Change, steer: dict[str, Any]) -> Run:
    """Make a run of a steering input whose own run will never take it."""
    asked = {"pending_input": steer["text"], "attachments": steer["parts"], "options": steer.get("options", {})}
    return append(change, first=False, author_id=steer.get("author"), **asked)


def emit_status(change: Change, run: Run, kind: str) -> int:
    return change.emit(kind, {"id": run.id, "status": str(run.status)}, run.id)


def _waiting(call: ToolCall) -> dict[str, Any]:
    """Describe a call well enough to post it to a chat, and to decide it from there."""
    fields = {name: getattr(call, name) for name in ("id", "name", "waiting_for", "wait_number", "needs_other")}
    return fields | {"arguments": payloads.arguments(call.raw_arguments)}


def _set_session_status(change: Change, status: str) -> None:
    if change.session.status != Session.Status.ENDED:
        change.session.status = status
