"""Stopping the work of people who were disabled, or who lost their role or their share.

It is found by a query, so it does not matter how that came about.
"""

from django.db.models import Q

from runs_app import access
from runs_app.engine import authors, ending, follow_ups, queue
from runs_app.models import Errand, Run
from sessions_app.changes import changing

BATCH = 100


def sessions_at_work() -> list[str]:
    """The ids of the sessions that have such a run, or an errand of a disabled owner, parents first."""
    unended = Run.objects.filter(id__in=Run.objects.filter(ended_at=None).values("id"))
    doubtful = Q(session__owner__is_active=False) | Q(author__isnull=False) | Q(session__project__isnull=False)
    runs = access.without_rights(unended.filter(doubtful).exclude(status=Run.Status.CANCELLING))
    errands = Errand.objects.filter(session__owner__is_active=False)
    found = (rows.values_list("session", flat=True)[:BATCH] for rows in (runs.order_by("depth"), errands))
    return list(dict.fromkeys(session_id for ids in found for session_id in ids))


def stop(session_id: str) -> None:
    """Cancel the session's first such run, with its subagents and those behind it, and a disabled owner's errands."""
    with changing(session_id) as change:
        owner_active = change.session.owner.is_active
        for run in queue.runs(change):
            reason = authors.reason_to_stop(change.session, run, owner_active)
            if reason and run.status != Run.Status.CANCELLING:
                ending.cancel(change, run, reason)
                break
        if not owner_active:
            follow_ups.cancel_all(change)
