"""Clone and push runs. Each is one turn whose one call the engine writes itself, so no model is asked."""

import json

from runs_app.engine import calls, plan, second_person
from runs_app.models import Run, ToolCall
from runs_app.tools import approvals
from sessions_app import recording
from sessions_app.changes import Change
from sessions_app.ids import new_id
from sessions_app.models import Message

FILES_CHANGED = "The files have changed since you looked at them. Review the changes again, and then push."


def open_turn(change: Change, run: Run, chosen: plan.Plan) -> None:
    """Open the run's turn. Later models read in it what was asked, and what came of it."""
    run.snapshot_id = change.session.head_id
    run.turn = turn = recording.open_turn(change, run.id, run.turns, agent=chosen.agent.name, model="")
    run.turns += 1
    asked = {"role": Message.Role.USER, "text": run.pending_input, "automatic": True}
    recording.add_message(change, turn.snapshot, calls.NOTICE_SLOT, turn=turn, **asked)
    arguments = json.dumps(run.options["arguments"], ensure_ascii=False)
    part = {"type": "call", "id": new_id(), "name": str(run.mode), "arguments": arguments}
    said = {"role": Message.Role.ASSISTANT, "parts": [part]}
    message = recording.add_message(change, turn.snapshot, calls.ANSWER_SLOT, turn=turn, **said)
    call = calls.make(change, run, message, 0, key=part["id"], effect=ToolCall.Effect.REPEATABLE)
    if run.options.get("seen_files", turn.snapshot.files_id) != turn.snapshot.files_id:
        calls.settle(change, call, ToolCall.Status.FAILED, FILES_CHANGED)
    elif run.mode == Run.Mode.PUSH and _needs_other(run, chosen):
        call.needs_other = call.serial = call.pins_files = True
    calls.save_all([call])


def _needs_other(run: Run, chosen: plan.Plan) -> bool:
    """Whether the agent's own push would need a second person. Pushing by hand is no way round that."""
    inherited = second_person.binding(chosen.setup, run)
    return "other" in approvals.binding(Run.Mode.PUSH, "never", chosen.agent.approvals, inherited)
