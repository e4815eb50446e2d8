"""Giving a session a history or a state that no run here made."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

from django.core.exceptions import ValidationError

from runs_app.engine import attachments, uploads
from runs_app.engine.calls import ANSWER_SLOT, FIRST_RESULT_SLOT
from runs_app.models import ToolCall
from runs_app.tools.results import storable
from sessions_app import recording, state
from sessions_app.changes import Change
from sessions_app.ids import new_id
from sessions_app.models import Message, Snapshot, Turn
from sessions_app.text import clean

_COPIED = ("role", "text", "thinking", "origin", "automatic", "outcome")


class PastCall(TypedDict):
    """A call of a client's tool. `arguments` is JSON as text, and `result` is None if it never got one."""

    name: str
    arguments: str
    result: str | None


class PastMessage(TypedDict):
    role: Literal["user", "assistant"]
    text: str
    files: NotRequired[Sequence[uploads.Upload]]  # A user's.
    calls: NotRequired[Sequence[PastCall]]  # An assistant's.


def add_messages(change: Change, messages: Sequence[PastMessage]) -> None:
    """Put the messages on top of the head. An answer gets a turn that belongs to no run, as an imported one does."""
    for index, message in enumerate(messages):
        if message["role"] == "assistant":
            _add_answer(change, index // 2, clean(message["text"]), message.get("calls", ()))
            continue
        parts = uploads.describe(change.session, message.get("files", ()))
        attachments.require_support(change.session.setup.model_in_effect, parts)
        snapshot = recording.add_snapshot(change)
        uploads.add_to_workspace(change, snapshot, parts)
        recording.add_message(change, snapshot, 0, role=Message.Role.USER, text=clean(message["text"]), parts=parts)


def repeat_turn(change: Change, original: Snapshot, results: Mapping[str, str]) -> None:
    """Put a copy of a turn on top of the head, with other results for the calls whose ids are given. No tool runs."""
    kept = {"files_id": original.files_id, "state_id": original.state_id}
    turn = _add_turn(change, original.turn.index, **kept)
    messages = list(original.messages.order_by("position"))
    ids = {call["id"]: new_id() for message in messages for call in message.calls}
    for message in messages:
        fields = {name: getattr(message, name) for name in _COPIED}
        parts = [part | {"id": ids[part["id"]]} if part["type"] == "call" else part for part in message.parts]
        if message.tool_call in results:
            fields |= {"text": storable(results[message.tool_call]), "outcome": ToolCall.Status.SUCCEEDED}
        slot, call_id = message.position - original.position(0), ids.get(message.tool_call, "")
        recording.add_message(change, turn.snapshot, slot, turn=turn, parts=parts, tool_call=call_id, **fields)


def replace_state(change: Change, snapshot: Snapshot, document: dict[str, Any]) -> None:
    """Give the snapshot this state. Raises ValidationError if it is too large."""
    patch = [{"op": "replace", "path": "", "value": document}]
    try:
        snapshot.state_id = state.store(state.patched({}, patch))
    except ValueError as error:
        raise ValidationError({"state": str(error)}) from None
    snapshot.save_changes()
    change.emit("state.patched", {"patch": patch}, snapshot.run_id)


def _add_turn(change: Change, index: int, **fields: Any) -> Turn:
    snapshot, agent = recording.add_snapshot(change, **fields), change.session.setup.agent.name
    return Turn(snapshot=snapshot, index=index, status=Turn.Status.COMPLETED, agent=agent).insert()


def _add_answer(change: Change, index: int, text: str, calls: Sequence[PastCall]) -> None:
    turn, ids = _add_turn(change, index), [new_id() for _ in calls]
    parts: list[dict[str, Any]] = [{"type": "text", "length": len(text)}] if text and calls else []
    for call_id, call in zip(ids, calls, strict=True):
        named = {"name": clean(call["name"]), "arguments": clean(call["arguments"])}
        parts.append({"type": "call", "id": call_id, **named, "client": True})
    recording.add_message(
        change, turn.snapshot, ANSWER_SLOT, turn=turn, role=Message.Role.ASSISTANT, text=text, parts=parts
    )
    for slot, (call_id, call) in enumerate(zip(ids, calls, strict=True), FIRST_RESULT_SLOT):
        if call["result"] is not None:
            fields = {"text": storable(call["result"]), "tool_call": call_id, "outcome": ToolCall.Status.SUCCEEDED}
            recording.add_message(change, turn.snapshot, slot, turn=turn, role=Message.Role.TOOL, **fields)
