"""The public JSON of the record, shared by the API, the events and the OpenAPI schema."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict, cast

from sessions_app.models import Event, Message, Snapshot, Turn
from sessions_app.models.base import Usage
from sessions_app.text import parse_arguments


class Frame(TypedDict):
    type: str
    seq: NotRequired[int]
    session: str
    run: str | None
    at: str
    data: dict[str, Any]


class CallShape(TypedDict):
    id: str
    name: str
    arguments: dict[str, Any] | str
    client: NotRequired[bool]


class MessageShape(TypedDict):
    id: str
    turn: str | None
    role: Literal["user", "assistant", "tool"]
    author: str | None
    text: str
    thinking: str
    tool_calls: list[CallShape]
    tool_call: str | None
    interrupted: bool
    automatic: bool
    attachments: list[str]
    snapshot: str


class TurnShape(TypedDict):
    id: str
    run: str | None
    index: int
    model: str
    agent: str
    model_revision: int | None
    agent_revision: int | None
    agent_version: int | None
    status: Literal["running", "completed", "failed", "cancelled"]
    finish_reason: str | None
    snapshot: str
    usage: Usage
    first_token_ms: int | None
    duration_ms: int | None


class SnapshotShape(TypedDict):
    id: str
    parent: str | None
    run: str | None
    turn: str | None
    status: Literal["completed", "failed", "cancelled"]
    error: str | None
    created_at: str


def frame(event: Event, data: Mapping[str, Any]) -> Frame:
    return {
        "type": event.type,
        "seq": event.seq,
        "session": event.session_id,
        "run": event.run_id or None,
        "at": timestamp(event.at),
        "data": dict(data),
    }


def message(row: Message) -> MessageShape:
    return {
        "id": str(row.pk),
        "turn": row.turn_id,
        "role": cast(Any, str(row.role)),
        "author": row.author,
        "text": row.text,
        "thinking": row.thinking,
        "tool_calls": [_call(part) for part in row.calls],
        "tool_call": row.tool_call or None,
        "interrupted": row.interrupted,
        "automatic": row.automatic,
        "attachments": [part["path"] for part in row.parts if part["type"] == "file"],
        "snapshot": row.snapshot_id,
    }


def _call(part: Mapping[str, Any]) -> CallShape:
    call: CallShape = {"id": part["id"], "name": part["name"], "arguments": arguments(part["arguments"])}
    if part.get("client"):
        call["client"] = True
    return call


def turn(row: Turn) -> TurnShape:
    return {
        "id": row.id,
        "run": row.run_id or None,
        "index": row.index,
        "model": row.model,
        "agent": row.agent,
        "model_revision": row.model_revision,
        "agent_revision": row.agent_revision,
        "agent_version": row.agent_version,
        "status": cast(Any, str(row.status)),
        "finish_reason": row.finish_reason or None,
        "snapshot": row.snapshot_id,
        "usage": row.usage,
        "first_token_ms": row.first_token_ms,
        "duration_ms": row.duration_ms,
    }


def snapshot(row: Snapshot) -> SnapshotShape:
    """Select the snapshot's `turn` with it."""
    return {
        "id": row.id,
        "parent": row.parent_id,
        "run": row.run_id or None,
        "turn": row.turn.id if hasattr(row, "turn") else None,
        "status": cast(Any, str(row.status)),
        "error": row.error or None,
        "created_at": timestamp(row.created_at),
    }


def arguments(raw: str) -> dict[str, Any] | str:
    """A call's arguments, or their raw text where that is no JSON object."""
    try:
        return parse_arguments(raw)
    except ValueError:
        return raw


def timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")
