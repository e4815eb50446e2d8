"""Adapts the SDK's chat completions to servers that depart from OpenAI's protocol."""

import json
from collections.abc import AsyncIterator, Set
from dataclasses import dataclass, field
from typing import Any, Self

import openai
from openai.resources.chat import AsyncCompletions
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall


class Completions(AsyncCompletions):
    """Renames the request's fields in `renamed`, or drops them (None), and keeps the answer's calls apart."""

    def __init__(self, client: openai.AsyncOpenAI, renamed: dict[str, str | None]) -> None:
        super().__init__(client)
        self._renamed = renamed

    async def create(self, **fields: Any) -> Any:
        for name, known_as in self._renamed.items():
            value = fields.pop(name, openai.omit)
            if known_as and not isinstance(value, openai.Omit | openai.NotGiven):
                fields["extra_body"] = {known_as: value, **(fields.get("extra_body") or {})}
        tools = {tool["function"]["name"] for tool in fields.get("tools") or () if "function" in tool}
        # As extra fields, these are spared the SDK's walk over them, which changes nothing in plain JSON.
        plain = {name: fields.pop(name) for name in ("messages", "tools") if isinstance(fields.get(name), list)}
        fields["extra_body"] = {**plain, **(fields.get("extra_body") or {})}
        return _Renumbered(await super().create(messages=[], **fields), tools)


@dataclass
class _Call:
    index: int
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)

    def is_whole(self) -> bool:
        try:
            json.loads("".join(self.arguments))
        except (ValueError, RecursionError):
            return False
        return True

    def is_followed_by(self, arguments: object) -> bool:
        """Whether these open a second object after a whole one. Most pieces are told apart without parsing."""
        last = next((piece for piece in reversed(self.arguments) if piece.strip()), "")
        return str(arguments).startswith("{") and last.rstrip().endswith("}") and self.is_whole()


class _Renumbered:
    """A stream in which each call has an index of its own, and is named once.

    Some servers give every call the index 0, or none. Some repeat the name, or make up an id, with each piece.
    """

    def __init__(self, stream: openai.AsyncStream[ChatCompletionChunk], tools: Set[str]) -> None:
        self._stream, self._tools = stream, tools
        self._count = 0
        self._latest: dict[int | None, _Call] = {}
        self._by_id: dict[tuple[int | None, str], _Call] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *outcome: Any) -> None:
        await self._stream.__aexit__(*outcome)

    async def close(self) -> None:
        await self._stream.close()

    def __aiter__(self) -> AsyncIterator[ChatCompletionChunk]:
        return self

    async def __anext__(self) -> ChatCompletionChunk:
        chunk = await anext(self._stream)
        # The SDK does not validate chunks. One of the wrong shape is left for Pydantic AI to report.
        for choice in getattr(chunk, "choices", None) or []:
            for piece in getattr(getattr(choice, "delta", None), "tool_calls", None) or []:
                self._renumber(piece)
        return chunk

    def _renumber(self, piece: ChoiceDeltaToolCall) -> None:
        name, arguments = (piece.function.name, piece.function.arguments) if piece.function else (None, None)
        call = self._by_id.get((piece.index, piece.id or "")) or self._latest.get(piece.index)
        if call and piece.function and not name and call.is_followed_by(arguments):
            piece.function.name = name = call.name
        if call is None or (name and self._begins_another(call, piece.id, name, arguments)):
            call, self._count = _Call(self._count), self._count + 1
        if piece.id and call.id in ("", piece.id):
            call.id, self._by_id[piece.index, piece.id] = piece.id, call
        else:
            piece.id = None
        if piece.function and name == call.name:
            piece.function.name = None
        else:
            call.name += name or ""
        call.arguments.append(str(arguments or ""))
        self._latest[piece.index], piece.index = call, call.index

    def _begins_another(self, call: _Call, given_id: str | None, name: str, arguments: str | None) -> bool:
        """Whether a piece that names a tool begins a new call, and does not continue this one."""
        if not call.name:
            return False
        if given_id and call.id and given_id != call.id:
            return True
        if name != call.name and {name, call.name} <= self._tools and call.name + name not in self._tools:
            return True
        return (not given_id or bool(arguments)) and any(call.arguments) and call.is_whole()
