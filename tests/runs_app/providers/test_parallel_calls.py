"""However a chat-completions server numbers the pieces of its calls, the calls come out as they were meant."""

import pytest

from runs_app.loop.types import ToolSpec
from tests.runs_app.providers import wire

pytestmark = pytest.mark.anyio

ONE, TWO = '{"a": 1}', '{"a": 2}'


def piece(index, call_id, name, arguments):
    fields = {"index": index, "id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {name: value for name, value in fields.items() if value is not None}


STREAMS = {
    "as OpenAI does": [(0, "x", "add", ""), (1, "y", "add", ""), (0, None, None, ONE), (1, None, None, TWO)],
    "index 0": [(0, "x", "add", ONE), (0, "y", "add", TWO)],
    "index 0, in pieces": [(0, "x", "add", ""), (0, None, None, ONE), (0, "y", "add", "{"), (0, None, None, TWO[1:])],
    "index 0, interleaved": [(0, "x", "add", ""), (0, "y", "add", ""), (0, "x", None, ONE), (0, "y", None, TWO)],
    "index 0, no ids": [(0, "", "add", ONE), (0, "", "add", ""), (0, "", "", TWO)],
    "index 0, one id": [(0, "x", "add", ONE), (0, "x", "add", TWO)],
    "index 0, one id, in pieces": [(0, "x", "add", ""), (0, "x", None, ONE), (0, "x", "add", ""), (0, "x", None, TWO)],
    "no index": [(None, "x", "add", ""), (None, None, None, ONE), (None, "y", "add", TWO)],
    "names repeated": [(0, "x", "add", "{"), (0, "x", "add", ONE[1:]), (0, "x", "add", ""), (1, "y", "add", TWO)],
    "an id for each piece": [(0, "x", "add", "{"), (0, "z", None, ONE[1:]), (1, "y", "add", TWO)],
    "a name in pieces": [(0, "x", "a", ""), (0, None, "dd", ONE), (1, "y", "add", TWO)],
}


@pytest.mark.parametrize("provider", ["openai-compatible", "openrouter"])
@pytest.mark.parametrize("pieces", STREAMS.values(), ids=STREAMS)
async def test_two_calls_stay_two(replay, provider, pieces):
    chunks = [wire.chunk({"tool_calls": [piece(*fields)]}) for fields in pieces]
    await replay.ask(provider, wire.stream(*chunks, wire.chunk({}, "tool_calls")))
    assert [(call["name"], call["arguments"]) for call in replay.answer.calls] == [("add", ONE), ("add", TWO)]


async def test_a_call_without_arguments_or_id_stays_apart_from_the_next(replay):
    chunks = [wire.chunk({"tool_calls": [piece(0, "", *call)]}) for call in (("look", ""), ("add", ONE))]
    tools = [ToolSpec(name, "", {"type": "object", "properties": {}}) for name in ("look", "add")]
    await replay.ask("openai-compatible", wire.stream(*chunks, wire.chunk({}, "tool_calls")), tools=tools)
    assert [call["name"] for call in replay.answer.calls] == ["look", "add"]
