"""The record of the work that follows a run: a title, the facts worth remembering, and drafts of skills."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from runs_app import broker
from runs_app.builtin_tools.memory import REMEMBER
from runs_app.engine import authors, ledger
from runs_app.loop.draft import Charge
from runs_app.models import Errand, Run, Setup
from sessions_app.changes import Change, changing
from sessions_app.db.statements import Prepared
from sessions_app.models import Session

CLAIM_FOR = timedelta(minutes=10)

_TOOLS = Prepared(lambda pk: Setup.objects.filter(session=pk).values_list("agent__tools", "agent_version"), str)
_OF_SESSION = Prepared(lambda session_id: Errand.objects.filter(session=session_id), str)


def schedule_after(change: Change, run: Run) -> None:
    """After a run that completed. A replay or an isolated run leaves no trace outside its session."""
    if run.mode == Run.Mode.COMPACT or run.replay_of_id or run.options.get("isolated"):
        return
    if not change.session.title:
        _add(change, Errand.Kind.TITLE)
    if not run.is_taken_over:
        schedule_memory(change, run)


def schedule_memory(change: Change, run: Run | None = None) -> None:
    """Have all that was said since the cursor read for facts, if the agent remembers.

    A subagent and an evaluation have no user, and an end user speaks only in live sessions.
    """
    session = change.session
    if session.purpose == Session.Purpose.EVALUATION:
        return
    if session.source == Session.Source.SUBAGENT or (session.end_user and session.purpose != Session.Purpose.LIVE):
        return
    if REMEMBER in _tools(session, run):
        _add(change, Errand.Kind.MEMORY)


def schedule_skill(change: Change) -> None:
    """Have the skills drafted that wait for it, of this session's runs."""
    _add(change, Errand.Kind.SKILL)


def is_drafting(change: Change) -> bool:
    return any(errand.kind == Errand.Kind.SKILL for errand in _OF_SESSION.all(change.session.id))


def cancel_all(change: Change) -> None:
    for errand in _OF_SESSION.all(change.session.id):
        broker.notify_worker(errand.id, "cancel")
        end(change, errand, "cancelled")


def take(change: Change, errand: Errand, worker_id: str) -> None:
    errand.worker_id, errand.claim, errand.due_at = worker_id, errand.claim + 1, change.now + CLAIM_FOR
    errand.save_changes()


@contextmanager
def fenced(taken: Errand) -> Iterator[Change]:
    """Lock the errand's session for a write.

    Raises Errand.DoesNotExist, or Session's, if the errand was cancelled or has passed to another worker.
    """
    with changing(taken.session_id) as change:
        if not Errand.objects.filter(id=taken.id, claim=taken.claim).update(due_at=change.now + CLAIM_FOR):
            raise Errand.DoesNotExist
        yield change


def charge(change: Change, errand: Errand, charges: Sequence[Charge]) -> None:
    ledger.charge_errand(change, charges, authors.of_errand(errand))


def end(change: Change, errand: Errand, status: str, detail: str = "") -> None:
    change.emit("errand.ended", {"id": errand.id, "kind": errand.kind, "status": status, "detail": detail or None})
    Errand.objects.filter(id=errand.id).delete()


def _tools(session: Session, run: Run | None) -> Any:
    if run and run.agent:
        return run.agent.at_version(run.agent_version).tools
    live, pinned = _TOOLS.get(session.id)
    return live if pinned is None else session.setup.agent_in_effect.tools


def _add(change: Change, kind: str) -> None:
    """Queue an errand. One that exists already will see the new messages before it ends."""
    if all(errand.kind != kind for errand in _OF_SESSION.all(change.session.id)):
        errand = Errand.objects.create(session=change.session, kind=kind, due_at=change.now)
        change.emit("errand.started", {"id": errand.id, "kind": str(kind)})
        broker.send_on_commit(errand.id, broker.RUN_ERRAND)
