"""The HTTP side: `python -m benchmarks.model PORT`."""

import asyncio
import json
import secrets
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from benchmarks.model import Play


@dataclass
class Gate:
    opened: asyncio.Event = field(default_factory=asyncio.Event)
    held: int = 0
    left_at: float | None = None


class Reply:
    def __init__(self, stream: web.StreamResponse, model: str) -> None:
        self._stream = stream
        self._chunk = {"id": f"chatcmpl-{secrets.token_hex(16)}", "object": "chat.completion.chunk", "model": model}

    async def delta(self, finish_reason: str | None = None, **delta: Any) -> None:
        await self._stream.write(self._frame(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}]))

    async def finish(self, reason: str, tokens_in: int, tokens_out: int) -> None:
        await self.delta(reason)
        usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out, "total_tokens": tokens_in + tokens_out}
        await self._stream.write(self._frame(choices=[], usage=usage) + b"data: [DONE]\n\n")

    def _frame(self, **fields: Any) -> bytes:
        return f"data: {json.dumps({**self._chunk, 'created': int(time.time()), **fields})}\n\n".encode()


gates: defaultdict[str, Gate] = defaultdict(Gate)
routes = web.RouteTableDef()


@routes.post("/v1/chat/completions")
async def complete(request: web.Request) -> web.StreamResponse:
    raw = await request.read()
    body = json.loads(raw)
    play, replies = _place(body["messages"])
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await stream.prepare(request)
    reply = Reply(stream, body["model"])
    await reply.delta(role="assistant", content="")
    if replies < play.calls:
        await _call(reply, play.tool, replies)
        await reply.finish("tool_calls", len(raw) // 4, 10)
    else:
        await _answer(reply, play)
        await reply.finish("stop", len(raw) // 4, play.words)
    return stream


@routes.get("/gates/{name}")
async def show_gate(request: web.Request) -> web.Response:
    """How many answers it holds, and when the latest went on or lost its connection."""
    gate = gates[request.match_info["name"]]
    return web.json_response({"held": gate.held, "left_at": gate.left_at})


@routes.post("/gates/{name}")
async def open_gate(request: web.Request) -> web.Response:
    gates[request.match_info["name"]].opened.set()
    return web.Response()


def _place(messages: list[dict[str, Any]]) -> tuple[Play, int]:
    """The latest user message's play, and how many replies it has had."""
    last = next(at for at in reversed(range(len(messages))) if messages[at]["role"] == "user")
    content = messages[last]["content"]
    play = Play.read(content if isinstance(content, str) else content[0]["text"])
    return play, sum(message["role"] == "assistant" for message in messages[last:])


async def _call(reply: Reply, tool: str, number: int) -> None:
    named = {"name": tool, "arguments": ""}
    call = {"index": 0, "id": f"call_{secrets.token_hex(10)}", "type": "function", "function": named}
    await reply.delta(tool_calls=[call])
    for piece in (f'{{"a": {number},', ' "b": 1}'):
        await reply.delta(tool_calls=[{"index": 0, "function": {"arguments": piece}}])


async def _answer(reply: Reply, play: Play) -> None:
    plain, due = "word".ljust(play.width, "s"), time.monotonic()
    for number in range(1, play.words + 1):
        word = f"{time.time():.4f}" if play.stamped else plain
        await reply.delta(content=word + ("\n\n" if play.paragraph and number % play.paragraph == 0 else " "))
        if play.gate and number == 1:
            await _wait_at(gates[play.gate])
            due = time.monotonic()
        if play.rate and number < play.words:
            due += 1 / play.rate
            await asyncio.sleep(due - time.monotonic())


async def _wait_at(gate: Gate) -> None:
    gate.held += 1
    try:
        await gate.opened.wait()
    finally:
        gate.held -= 1
        gate.left_at = time.time()


if __name__ == "__main__":
    app = web.Application(client_max_size=2**28)
    app.add_routes(routes)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=2048, handler_cancellation=True, print=None)
