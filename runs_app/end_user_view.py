"""What an end user sees of sessions, in replies and in frames. A field or an event that is not named here is hidden.

Each function takes the JSON that a user would get, and returns the end user's, or None if they see none of it.
"""

from collections.abc import AsyncGenerator, Collection, Mapping
from contextlib import aclosing
from typing import Any

from runs_app.builtin_tools.control import ASK_USER
from sessions_app.payloads import Frame

Json = dict[str, Any]

_SESSION = ("id", "title", "agent", "end_user", "status", "head", "state", "created_at", "updated_at")
_RUN = (
    *("id", "session", "status", "end_reason", "goal_reached", "input", "output", "output_json", "turns"),
    *("client_tools", "output_schema", "created_at", "started_at", "ended_at"),
)
_MESSAGE = ("id", "turn", "role", "text", "tool_call", "interrupted", "attachments", "snapshot")
_CALL = (
    *("id", "session", "run", "turn", "name", "client", "status", "waiting_for", "wait_number"),
    *("expires_at", "created_at", "started_at", "ended_at"),
)
_STATUS = ("id", "status")
_EVENTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("session.created", "session.updated", "session.rewound", "session.ended"), _SESSION),
    **dict.fromkeys(("run.queued", "run.started", "run.steered", "run.waiting", "run.resumed"), _STATUS),
    **dict.fromkeys(("run.cancelling", "run.dismissed", "turn.started", "turn.ended"), _STATUS),
    **dict.fromkeys(("tool.started", "tool.waiting", "tool.approved", "tool.ended"), _CALL),
    "state.patched": ("patch",),
    "text.delta": ("turn", "offset", "text"),
}


def session(whole: Mapping[str, Any]) -> Json:
    return _only(whole, _SESSION) | _tokens(whole)


def run(whole: Mapping[str, Any]) -> Json:
    return _only(whole, _RUN) | _tokens(whole)


def message(whole: Mapping[str, Any]) -> Json | None:
    """A tool's message is there without its result. That of their own tool is with its call."""
    if whole["automatic"]:
        return None
    withheld = {"text": "", "attachments": []} if whole["role"] == "tool" else {}
    return _only(whole, _MESSAGE) | withheld | {"tool_calls": [call(each) for each in whole["tool_calls"]]}


def call(whole: Mapping[str, Any]) -> Json:
    """Only a question and a call of a client tool show their arguments, and the result that a person gave."""
    if not (whole.get("client") or whole["name"] == ASK_USER):
        return _only(whole, _CALL)
    return _only(whole, (*_CALL, "arguments", *(["result"] if whole.get("status") == "succeeded" else [])))


def feedback(whole: Mapping[str, Any]) -> Json:
    return _only(whole, ("run", "score", "comment", "at"))


def frame(whole: Frame) -> Frame | None:
    kind, data = whole["type"], whole["data"]
    if not data:  # Its session was deleted while it was read.
        return None
    shown: Json | None = None
    if kind == "message.created":
        shown = message(data)
    elif kind == "run.ended":
        shown = run(data)
    elif kind == "arguments.delta" and data.get("client"):
        shown = _only(data, ("turn", "index", "name", "client", "offset", "text"))
    elif kind in _EVENTS:
        shown = _only(data, _EVENTS[kind])
    return {**whole, "data": shown} if shown else None


async def stream(batches: AsyncGenerator[list[Frame]]) -> AsyncGenerator[list[Frame]]:
    async with aclosing(batches):
        async for batch in batches:
            yield [shown for each in batch if (shown := frame(each))]


def _only(whole: Mapping[str, Any], names: Collection[str]) -> Json:
    return {name: whole[name] for name in names if name in whole}


def _tokens(whole: Mapping[str, Any]) -> Json:
    return {"usage": _only(whole["usage"], ("input_tokens", "output_tokens"))}
