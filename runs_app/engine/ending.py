"""The one place where runs end."""

from runs_app import broker, shapes
from runs_app.engine import calls, line, turns
from runs_app.loop.draft import Draft
from runs_app.models import LanguageModel, Run
from runs_app.models.calls import UNSETTLED
from sessions_app.changes import Change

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
    if reason == Reason.AUTH_ERROR and run.turn:
        LanguageModel.objects.filter(revision=run.turn.model_revision).update(key_refused=True)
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
    if run := line.unended(change.session.id).exclude(status=Status.CANCELLING).first():
        cancel(change, run, reason)


def _finish(change: Change, run: Run, reason: str, detail: str = "", draft: Draft | None = None) -> None:
    status = Status.COMPLETED if reason in _COMPLETED else Status.CANCELLED if reason in _CANCELLED else Status.FAILED
    turn = turns.current(run)
    if status != Status.COMPLETED and run.started_at:
        for call in run.calls.filter(status__in=UNSETTLED).select_related("message").order_by("index"):
            call.turn = turn if call.turn_id else None
            calls.cancel(change, call)
            call.save_changes()
    if turn:
        if draft and not run.calls.filter(turn=turn).exists():
            turns.account(change, run, turn, draft)
            partial = turns.add_partial(change, turn, draft)
            run.answer = partial if reason in _WITH_OUTPUT else None
        turns.close(change, run, turn, status, detail)
    run.status, run.end_reason, run.detail, run.ended_at = status, reason, detail, change.now
    run.worker, run.ready, run.streaks = None, False, {}
    run.end_seq = change.emit("run.ended", shapes.run(run), run.id, subject=run.id)
    run.save_changes()


def _drop_followers(change: Change, run: Run) -> None:
    """What was meant to follow the run may no longer make sense. Each input stays, as a run that can be retried."""
    followers = list(line.unended(run.session_id).filter(seq__gt=run.seq))
    followers += [line.join(change, first=False, pending_input=steer["text"]) for steer in run.steering]
    run.steering = []
    run.save_changes()
    for follower in followers:
        _finish(change, follower, Reason.PREDECESSOR)
