"""Stopping the work of disabled accounts. It is found by a query, so it does not matter how they were disabled."""

from runs_app.engine import ending, errands
from runs_app.models import Errand, Run
from sessions_app.changes import changing
from sessions_app.statements import Prepared

BATCH = 100

_WITH_RUNS = Prepared(
    lambda: (
        Run.objects.filter(id__in=Run.objects.filter(ended_at=None).values("id"), session__owner__is_active=False)
        .exclude(status=Run.Status.CANCELLING)
        .order_by("depth")
        .values_list("session")[:BATCH]
    )
)
_WITH_ERRANDS = Prepared(lambda: Errand.objects.filter(session__owner__is_active=False).values_list("session")[:BATCH])


def sessions_at_work() -> list[tuple[str]]:
    """The ids of disabled accounts' sessions that have a run or an errand, parents first."""
    return list(dict.fromkeys(_WITH_RUNS.all() + _WITH_ERRANDS.all()))


def stop(session_id: str) -> None:
    """Cancel the session's runs, with their subagents, and its errands, if its owner is still disabled."""
    with changing(session_id) as change:
        if not change.session.owner.is_active:
            ending.cancel_all(change, Run.Reason.DISABLED)
            errands.cancel_all(change)
