"""Stopping the work of disabled accounts. It is found by a query, so it does not matter how they were disabled."""

from runs_app.engine import ending, follow_ups
from runs_app.models import Errand, Run
from sessions_app.changes import changing

BATCH = 100


def sessions_at_work() -> list[str]:
    """The ids of disabled accounts' sessions that have a run or an errand, parents first."""
    unended = Run.objects.filter(ended_at=None).values("id")
    runs = Run.objects.filter(id__in=unended, session__owner__is_active=False).exclude(status=Run.Status.CANCELLING)
    errands = Errand.objects.filter(session__owner__is_active=False)
    found = (rows.values_list("session", flat=True)[:BATCH] for rows in (runs.order_by("depth"), errands))
    return list(dict.fromkeys(session_id for ids in found for session_id in ids))


def stop(session_id: str) -> None:
    """Cancel the session's runs, with their subagents, and its errands, if its owner is still disabled."""
    with changing(session_id) as change:
        if not change.session.owner.is_active:
            ending.cancel_all(change, Run.Reason.DISABLED)
            follow_ups.cancel_all(change)
