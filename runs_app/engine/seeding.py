"""Giving a session a history or a state that no run here made."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from django.core.exceptions import ValidationError

from sessions_app import recording, state
from sessions_app.changes import Change
from sessions_app.models import Snapshot, Turn
from sessions_app.text import clean


class PastMessage(TypedDict):
    role: Literal["user", "assistant"]
    text: str


def add_messages(change: Change, messages: Sequence[PastMessage]) -> None:
    """Put the messages on top of the head. An answer gets a turn that belongs to no run, as an imported one does."""
    for index, message in enumerate(messages):
        snapshot, turn = recording.add_snapshot(change), None
        if message["role"] == "assistant":
            agent = change.session.setup.agent.name
            turn = Turn(snapshot=snapshot, index=index // 2, status=Turn.Status.COMPLETED, agent=agent).insert()
        recording.add_message(change, snapshot, 0, turn=turn, role=message["role"], text=clean(message["text"]))


def replace_state(change: Change, snapshot: Snapshot, document: dict[str, Any]) -> None:
    """Give the snapshot this state. Raises ValidationError if it is too large."""
    patch = [{"op": "replace", "path": "", "value": document}]
    try:
        snapshot.state_id = state.store(state.patched({}, patch))
    except ValueError as error:
        raise ValidationError({"state": str(error)}) from None
    snapshot.save_changes()
    change.emit("state.patched", {"patch": patch}, snapshot.run_id)
