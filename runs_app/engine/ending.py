"""The one place where runs end."""

from functools import partial

from django.db import transaction

from runs_app import broker, shapes
from runs_app.engine import calls, errands, line, subagents, turns
from runs_app.loop.draft import Draft
from runs_app.models import LanguageModel, Run, ToolCall
from runs_app.models.calls import UNSETTLED
from sessions_app.changes import Change, changing
from sessions_app.statements import follow

Status, Reason = Run.Status, Run.Reason

_COMPLETED = (Reason.ANSWERED, Reason.DONE)
_CANCELLED = (Reason.USER, Reason.SUPERSEDED, Reason.PARENT, Reason.PREDECESSOR)
_WITH_OUTPUT = (Reason.OUTPUT_TRUNCATED, Reason.REFUSED)


def end(change: Change, run: Run, reason: str, detail: str = "", draft: Draft | None = None) -> None:
    """End the run, keeping what `draft` holds of an unfinished answer. A cancel that was asked for comes first."""
    if run.status == Status.CANCELLING:
        reason, detail = run.cancel_reason, ""
    _finish(change, run, reason, detail, draft)
    if run.status == Status.FAILED:
        _drop_followers(change, run)
    elif run.status == Status.COMPLETED:
        errands.follow(change, run)
    if reason in (Reason.AUTH_ERROR, Reason.MODEL_ERROR, Reason.CONNECTION_LOST) and run.turn:
        LanguageModel.record_failure(run.turn.model_revision, detail, key_refused=reason == Reason.AUTH_ERROR)
    line.move_up(change)


def cancel(change: Change, run: Run, reason: str) -> None:
    """End the run now if no worker holds it, or else ask its worker to, which has the text that was shown."""
    if run.has_ended or run.status == Status.CANCELLING:
        return
    if run.worker_id:
        run.status, run.cancel_reason = Status.CANCELLING, reason
        line.emit_status(change, run, "run.cancelling")
        broker.nudge(run.id, "cancel")
    else:
        _finish(change, run, reason)
    _drop_followers(change, run)
    line.move_up(change)


def cancel_all(change: Change, reason: str) -> None:
    if run := line.first_uncancelled(change):
        cancel(change, run, reason)


def _finish(change: Change, run: Run, reason: str, detail: str = "", draft: Draft | None = None) -> None:
    status = Status.COMPLETED if reason in _COMPLETED else Status.CANCELLED if reason in _CANCELLED else Status.FAILED
    turn = turns.current(run)
    if status != Status.COMPLETED and run.started_at:
        for call in run.calls.filter(status__in=UNSETTLED).select_related("message").order_by("index"):
            call.turn = turn if call.turn_id else None
            if call.status == ToolCall.Status.WAITING and call.waiting_for == ToolCall.Wait.SUBAGENT:
                _cancel_child(change, run, call)
            calls.cancel(change, call)
            call.save_changes()
    if turn:
        if draft and not run.calls.filter(turn=turn).exists():
            turns.account(change, run, turn, draft)
            shown = turns.add_partial(change, turn, draft)
            run.answer = shown if reason in _WITH_OUTPUT else None
        turns.close(change, run, turn, status, detail)
    run.status, run.end_reason, run.detail, run.ended_at = status, reason, detail, change.now
    run.worker, run.ready, run.streaks = None, False, {}
    if run.parent_call_id:
        run.unreported = True
        transaction.on_commit(partial(subagents.report, run.id), robust=True)
    follow(run, "prompt")
    run.end_seq = change.emit("run.ended", shapes.run(run), run.id, subject=run.id)
    run.save_changes()


def _cancel_child(change: Change, run: Run, call: ToolCall) -> None:
    """A parent's lock is taken before its child's, never after."""
    if session_id := Run.objects.filter(parent_call=call).values_list("session", flat=True).first():
        with changing(session_id) as child_change:
            child = Run.objects.get(parent_call=call)
            cancel(child_change, child, Reason.PARENT)
            subagents.charge(change, run, child)


def _drop_followers(change: Change, run: Run) -> None:
    """What was meant to follow the run may no longer make sense. Each input stays, as a run that can be retried."""
    followers = [other for other in line.runs(change) if other.seq > run.seq]
    followers += [line.requeue(change, steer) for steer in run.steering]
    run.steering = []
    run.save_changes()
    for follower in followers:
        _finish(change, follower, Reason.PREDECESSOR)
