"""Deleting the sessions that have been idle for longer than their project's `retention_days`.

Unlike `prune`, it spares no session for being a suite's case: retention is a promise that the data goes.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from runs_app.actions import pruning, sessions, suites
from sessions_app import lifecycle
from sessions_app.changes import changing, writing, yielding_to_writers
from sessions_app.models import Project, Session

_SUBAGENT = Q(source=Session.Source.SUBAGENT)


@dataclass(frozen=True)
class Forecast:
    """What would be deleted now. A session counts as one with its subagents' and its evaluations' forks."""

    sessions: int
    cases: int


def forecast(project: Project, days: int | None) -> Forecast:
    """Count what `retention_days` of so many days would delete now."""
    if days is None or project.pk is None:
        return Forecast(0, 0)
    expired = _expired(project.pk, days)
    ids = set(expired.values_list("id", flat=True))
    originals = expired.filter(purpose=Session.Purpose.EVALUATION).values_list("parent", flat=True)
    return Forecast(len(ids) - sum(original in ids for original in originals), suites.cases_lost_with(ids))


def due(most: int) -> list[str]:
    """Return the ids of some sessions to `expire`. It takes no lock."""
    found: list[str] = []
    for project_id, days in Project.objects.exclude(retention_days=None).values_list("id", "retention_days"):
        # The plain question comes first, since building the exact one for every project would take far longer.
        if (
            days
            and len(found) < most
            and Session.objects.filter(project=project_id, updated_at__lt=_limit(days)).exists()
        ):
            found += _expired(project_id, days).order_by("updated_at").values_list("id", flat=True)[: most - len(found)]
    return found


def expire(session_id: str) -> bool:
    """Delete the session with its subagents' if, under their locks, it is still due. Returns whether it did."""
    try:
        with yielding_to_writers(), writing():
            project = _lock_family(session_id).project
            if project is None or project.retention_days is None:
                return False
            if not _expired(project.pk, project.retention_days).filter(id=session_id).exists():
                return False
            remains = sessions.remove(session_id)
    except Session.DoesNotExist:
        return False  # Another worker came first.
    lifecycle.free(remains)
    return True


def _lock_family(session_id: str) -> Session:
    """Lock a session and then its subagents', until the outer transaction ends."""
    with changing(session_id) as change:
        for child in Session.objects.filter(_SUBAGENT, parent=session_id).values_list("id", flat=True):
            _lock_family(child)
        return change.session


def _limit(days: int) -> datetime:
    """It moves once an hour, so that a count still holds when a person has read and confirmed it."""
    return (timezone.now() - timedelta(days=days)).replace(minute=0, second=0, microsecond=0)


def _expired(project_id: int, days: int) -> QuerySet[Session]:
    """Return the project's sessions that, like all their subagents', are that old and not at work."""
    idle = pruning.idle_since(_limit(days))
    children = Session.objects.filter(_SUBAGENT, parent=OuterRef("pk"))
    in_use = children.filter(~idle | Exists(children.filter(~idle)))  # Subagents nest two deep.
    return Session.objects.filter(idle, ~_SUBAGENT | Q(parent=None), ~Exists(in_use), project=project_id)
