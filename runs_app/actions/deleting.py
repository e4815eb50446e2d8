"""Deleting a session with those that depend on it."""

from collections.abc import Sequence

from django.db.models import Q

from runs_app import actors, audit, broker
from runs_app.models import Run, ToolCall
from runs_app.trajectories import outcomes
from sessions_app import lifecycle
from sessions_app.changes import changing
from sessions_app.errors import Conflict
from sessions_app.models import Session


def delete(session_id: str) -> None:
    """Stop its runs and delete it, with its subagents' sessions. Its forks keep the history that they share."""
    lifecycle.free(remove(session_id))


def remove(session_id: str) -> lifecycle.Orphans:
    """The part of `delete` that is one transaction. Give its result to `lifecycle.free` after the commit."""
    with changing(session_id) as change:
        if change.session.runs.filter(parent_call__status=ToolCall.Status.WAITING).exists():
            raise Conflict("session_busy", "Its parent waits for this subagent. Cancel it first.")
        if change.session.purpose != Session.Purpose.EVALUATION or actors.current():
            audit.record("session.deleted", session_id, _whose(change.session))
        return remove_locked([change.session])


def remove_locked(locked: Sequence[Session]) -> lifecycle.Orphans:
    """Like `remove`, for sessions of which the transaction holds the locks. It checks and records nothing."""
    family = _lock_family(locked)
    for some in lifecycle.batches(family):
        held = Run.objects.filter(session__in=some, ended_at=None).exclude(worker=None)
        for run_id in held.values_list("id", flat=True):
            broker.notify_worker(run_id, "cancel")
    remains = lifecycle.orphans_of(family)
    outcomes.preserve(remains.shared)
    lifecycle.delete(family)
    return remains


def _lock_family(sessions: Sequence[Session]) -> list[Session]:
    """The sessions, their subagents' sessions and the forks that evaluations made, each locked after its parent."""
    dependent = Session.objects.filter(Q(source=Session.Source.SUBAGENT) | Q(purpose=Session.Purpose.EVALUATION))
    children = dependent.select_for_update(no_key=True).defer("metadata")
    family, level = list(sessions), list(sessions)
    while level := [child for some in lifecycle.batches(level) for child in children.filter(parent__in=some)]:
        family += level
    return family


def _whose(session: Session) -> dict[str, str]:
    return {"owner": session.owner.get_username()} | ({"project": session.project.name} if session.project else {})
