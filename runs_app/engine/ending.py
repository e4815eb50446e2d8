"""The one place where runs end."""

from datetime import datetime

from django.db.models import QuerySet

from runs_app import broker, payloads
from runs_app.engine import calls, follow_ups, ledger, notes, queue, subagents, turns
from runs_app.loop.draft import Draft
from runs_app.models import LanguageModel, Run, ToolCall
from runs_app.models.calls import UNSETTLED
from sessions_app.changes import Change, changing
from sessions_app.db.statements import follow
from sessions_app.models import Session

Status, Reason = Run.Status, Run.Reason

GRANDCHILDREN_AT_ONCE = 20

_COMPLETED = (Reason.ANSWERED, Reason.DONE)
_CANCELLED = (Reason.USER, Reason.SUPERSEDED, Reason.PARENT, Reason.PREDECESSOR, Reason.DISABLED, Reason.REVOKED)
_WITH_OUTPUT = (Reason.OUTPUT_TRUNCATED, Reason.REFUSED)


def end(change: Change, run: Run, reason: str, detail: str = "", draft: Draft | None = None) -> None:
    """End the run, keeping what `draft` holds of an unfinished answer. A cancel that was asked for comes first."""
    if run.status == Status.CANCELLING:
        reason, detail = run.cancel_reason, ""
    _finish(change, run, reason, detail, draft)
    if run.status == Status.FAILED or reason in (Reason.DISABLED, Reason.REVOKED):
        _drop_followers(change, run)
    elif run.status == Status.COMPLETED and not run.is_git:
        follow_ups.schedule_after(change, run)
    if reason in (Reason.AUTH_ERROR, Reason.MODEL_ERROR, Reason.CONNECTION_LOST) and run.turn:
        LanguageModel.record_failure(run.turn.model_revision, detail, key_refused=reason == Reason.AUTH_ERROR)
    queue.offer_next(change)


def cancel(change: Change, run: Run, reason: str) -> None:
    """End the run now if no worker holds it, or else ask its worker to, which has the text that was shown."""
    if run.has_ended or run.status == Status.CANCELLING:
        return
    if run.worker_id:
        run.status, run.cancel_reason = Status.CANCELLING, reason
        queue.emit_status(change, run, "run.cancelling")
        broker.notify_worker(run.id, "cancel")
    else:
        _finish(change, run, reason)
    _drop_followers(change, run)
    queue.offer_next(change)


def cancel_all(change: Change, reason: str) -> None:
    if run := queue.first_uncancelled(change):
        cancel(change, run, reason)


def abandoned() -> QuerySet[Run]:
    """The subagents whose parent has ended and which are still to be cancelled, as after the cancel of a large tree."""
    unended = Run.objects.filter(ended_at=None, depth__gt=1).values("id")
    orphans = Run.objects.filter(id__in=unended, parent_call__run__ended_at__isnull=False)
    return orphans.exclude(status=Status.CANCELLING)


def cancel_subagent(call_id: str) -> None:
    """Cancel the subagent that a call started. A parent's lock is taken before its child's, never after."""
    if session_id := Run.objects.filter(parent_call=call_id).values_list("session", flat=True).first():
        with changing(session_id) as child_change:
            cancel(child_change, Run.objects.get(parent_call=call_id), Reason.PARENT)


def _finish(change: Change, run: Run, reason: str, detail: str = "", draft: Draft | None = None) -> None:
    status = Status.COMPLETED if reason in _COMPLETED else Status.CANCELLED if reason in _CANCELLED else Status.FAILED
    turn = turns.current(run)
    made = calls.of_turn(turn) if turn else []
    if status != Status.COMPLETED and run.started_at:
        _cancel_calls(change, run, reason, made if turn else list(run.calls.filter(status__in=UNSETTLED)))
    if turn:
        notes.add(change, turn, made)
        if draft and not made:
            turns.account(change, run, turn, draft)
            shown = turns.add_partial(change, turn, draft)
            run.answer = shown if reason in _WITH_OUTPUT else None
        turns.close(change, run, turn, status, detail)
    run.status, run.end_reason, run.detail, run.ended_at = status, reason, detail, change.now
    run.worker, run.ready, run.streaks = None, False, {}
    run.wake_at = run.retrying_since = None
    subagents.report_later(run)
    if change.session.purpose == Session.Purpose.EVALUATION and not run.depth:
        broker.notify_worker(run.id, "ended")
    follow(run, "prompt")
    run.end_seq = change.emit("run.ended", payloads.run(run), run.id, subject=run.id)
    run.save_changes()


def _cancel_calls(change: Change, run: Run, reason: str, made: list[ToolCall]) -> None:
    unsettled = [call for call in made if not call.is_settled]
    tasks = [call for call in unsettled if payloads.waiting_for(call) == ToolCall.Wait.SUBAGENT]
    if tasks:
        if not (reason == Reason.PARENT and _in_large_tree(run)):
            for call in tasks:
                cancel_subagent(call.id)
        ledger.charge_subagents(change, run)
    for call in unsettled:
        calls.cancel(change, call)
        call.save_changes()


def _in_large_tree(child: Run) -> bool:
    """Whether its parent has more grandchildren than one short transaction can cancel. They become `abandoned`."""
    assert child.parent_call
    grandchildren = Run.objects.filter(ended_at=None, parent_call__run__parent_call__run=child.parent_call.run_id)
    return grandchildren.count() > GRANDCHILDREN_AT_ONCE


def _drop_followers(change: Change, run: Run) -> None:
    """What was meant to follow the run may no longer make sense. Each input stays, as a run that can be retried."""
    followers = [other for other in queue.runs(change) if other.seq > run.seq]
    for steer in run.steering:
        followers.append(requeued := queue.requeue(change, steer))
        # Its time keeps its place among the inputs that were queued before and after it.
        requeued.created_at = datetime.fromisoformat(steer["at"]) if "at" in steer else change.now
    run.steering = []
    run.save_changes()
    for follower in sorted(followers, key=lambda follower: follower.created_at):
        _finish(change, follower, Reason.PREDECESSOR)
