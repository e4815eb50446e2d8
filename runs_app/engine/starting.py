"""A run's first step: its input joins the history, or it takes up where the run that it retries stopped."""

from runs_app.engine import calls, git_runs, plan, queue, second_person, turns
from runs_app.models import Commit, Run, ToolCall
from sessions_app import recording
from sessions_app.changes import Change
from sessions_app.ids import new_id
from sessions_app.models import Message, Turn

_COPIED = ("role", "text", "thinking", "origin", "automatic")
_CALL_COPIED = (
    *("serial", "polls", "invalid", "network", "environment_id", "caveat", "pins_files", "files_id"),
    *("withheld", "withheld_status", "withheld_parts", "needs_other", "changes"),
)


def start(change: Change, run: Run, chosen: plan.Plan) -> None:
    run.status, run.started_at = Run.Status.RUNNING, change.now
    queue.emit_status(change, run, "run.started")
    if run.agent:
        second_person.keep_for_later_runs(chosen.setup, [run.agent, chosen.agent])
    if run.is_git:
        git_runs.open_turn(change, run, chosen)
    elif run.prompt_id and run.retry_of_id:
        _resume(change, run, chosen)
    elif run.mode == Run.Mode.COMPACT:
        run.snapshot_id = change.session.head_id
    else:
        run.prompt = turns.add_input(change, run, run.pending_input, run.attachments)
        run.pending_input, run.attachments = "", []


def _resume(change: Change, run: Run, chosen: plan.Plan) -> None:
    """Go on from a stopped run.

    A turn that broke off is left behind on a branch, and what it finished is repeated in a new one.
    """
    stopped = Run.objects.filter(id=run.retry_of_id).first()  # A fork's retry may have outlived it.
    turn = stopped.turn if stopped else None
    if not turn or turn.status == Turn.Status.COMPLETED:
        run.snapshot_id = change.session.head_id
        return
    assert turn.snapshot.parent
    run.snapshot = turn.snapshot.parent
    recording.move_head(change, run.snapshot, run.id)
    if made := calls.of_turn(turn):
        _repeat_turn(change, run, turn, made, chosen)


def _repeat_turn(change: Change, run: Run, old_turn: Turn, made: list[ToolCall], chosen: plan.Plan) -> None:
    notice = old_turn.snapshot.messages.filter(position=old_turn.snapshot.position(calls.NOTICE_SLOT)).first()
    turn = turns.open_next(change, run, chosen, notice.text if notice else "")
    turn.model, turn.model_revision = old_turn.model, old_turn.model_revision
    turn.finish_reason = old_turn.finish_reason
    turn.save_changes()
    turn.snapshot.files_id, turn.snapshot.state_id = old_turn.snapshot.files_id, old_turn.snapshot.state_id
    turn.snapshot.summary_id = old_turn.snapshot.summary_id
    turn.snapshot.save_changes()
    for commit in old_turn.snapshot.commits.order_by("id").values("repository_id", "kind", "sha", "ref", "created_at"):
        Commit.objects.create(snapshot=turn.snapshot, **commit)
    said = made[0].message
    assert said
    parts = [part | {"id": new_id()} if part["type"] == "call" else part for part in said.parts]
    fields = {name: getattr(said, name) for name in _COPIED}
    message = recording.add_message(change, turn.snapshot, calls.ANSWER_SLOT, turn=turn, parts=parts, **fields)
    calls.save_all([_repeat_call(change, run, message, old, chosen.budget.wait_seconds) for old in made])


def _repeat_call(change: Change, run: Run, message: Message, old: ToolCall, wait_seconds: float | None) -> ToolCall:
    call = calls.make(change, run, message, old.index, key=old.key, effect=old.effect)
    for name in _CALL_COPIED:
        setattr(call, name, getattr(old, name))
    if old.status != ToolCall.Status.CANCELLED:
        assert old.result
        call.decided_by_id, call.decided_at = old.decided_by_id, old.decided_at
        call.traceback = old.traceback
        calls.settle(change, call, old.status, old.result.text, old.result.parts)
        return call
    if call.caveat in (ToolCall.Caveat.INTERRUPTED, ToolCall.Caveat.WITHHELD):  # These came of the cancel.
        call.caveat = ""
    if old.cancelled_while == ToolCall.Status.RUNNING or old.waiting_for == ToolCall.Wait.SUBAGENT:
        calls.restart(change, call)
    elif old.cancelled_while == ToolCall.Status.WAITING:
        calls.wait(change, call, old.waiting_for, wait_seconds)
    if call.needs_other and call.status == ToolCall.Status.PENDING and not call.pins_files:
        calls.wait(change, call, ToolCall.Wait.APPROVAL, wait_seconds)  # Else one approval would serve every fork.
    return call
