"""A restored database does not know what its site did after the backup, so nothing in it may go on unasked."""

from django.db.models import Q
from django.utils import timezone

from runs_app.engine import calls, ending, queue
from runs_app.models import Bisection, Evaluation, Notification, Run, Schedule, ToolCall, Worker
from sessions_app.changes import Change, changing, writing

REASON = Run.Reason.WORKER_LOST
DETAIL = (
    "The site was restored from a backup that was taken before this run ended. The run may have gone on after the "
    "backup, and its tools may have taken effect. Check that before you retry it."
)


def halt() -> int:
    """End every run and evaluation, and skip the overdue ticks. Returns the number of runs. It can be repeated."""
    with writing():
        stopped = {"status": Evaluation.Status.CANCELLED, "ended_at": timezone.now()}
        Bisection.objects.filter(ended_at=None).update(**stopped)
        Evaluation.objects.filter(ended_at=None).update(worker=None, **stopped)
        Notification.objects.all().delete()  # They are likely to have been sent since.
    unended = Run.objects.filter(ended_at=None)
    count = unended.count()
    # Before any run ends, since a parent's end takes its subagents' calls along.
    for session_id in set(unended.values_list("session", flat=True)):
        with changing(session_id) as change:
            _doubt_calls(change)
    for session_id in dict.fromkeys(unended.order_by("depth").values_list("session", flat=True)):
        with changing(session_id) as change:
            # From the back: a run that goes down with the one before it would claim that it never started.
            while run := queue.unended(session_id).last():
                ending.end(change, run, REASON, DETAIL)
    with writing():
        Worker.objects.all().delete()
        for schedule in Schedule.objects.filter(next_at__lte=(now := timezone.now())):
            schedule.next_at = schedule.tick_after(now)
            schedule.save_changes()
    return count


def _doubt_calls(change: Change) -> None:
    """An unsafe call that had yet to start may have run since. A retry must say so, as it does for a running one."""
    to_approve = Q(status=ToolCall.Status.WAITING, waiting_for=ToolCall.Wait.APPROVAL, withheld="")
    unstarted = Q(status=ToolCall.Status.PENDING) | to_approve
    for call in change.session.calls.filter(unstarted, effect=ToolCall.Effect.UNSAFE):
        calls.wait(change, call, ToolCall.Wait.UNKNOWN_OUTCOME)
        call.save_changes()
