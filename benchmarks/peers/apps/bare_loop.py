"""The least that serves an agent: model requests in a loop, with the history in memory and nothing stored."""

import asyncio
import sys
from dataclasses import dataclass, field

import uvloop
from aiohttp import web
from pydantic_ai import Tool, direct
from pydantic_ai.messages import ModelMessage, ModelRequest, ToolReturnPart
from pydantic_ai.models import ModelRequestParameters

from benchmarks.peers.apps.agent import add, scripted_model, text_frames

PORT, MODEL = int(sys.argv[1]), scripted_model(sys.argv[2])
OFFER = ModelRequestParameters(function_tools=[Tool(add).tool_def])


@dataclass
class Session:
    messages: list[ModelMessage] = field(default_factory=list)
    running: asyncio.Task[None] = field(init=False)

    async def answer(self, text: str, out: web.StreamResponse) -> None:
        request = ModelRequest.user_text_prompt(text)
        while request.parts:
            self.messages.append(request)
            async with direct.model_request_stream(MODEL, self.messages, model_request_parameters=OFFER) as stream:
                async for frame in text_frames(stream):
                    await out.write(frame)
            reply = stream.get()
            self.messages.append(reply)
            request = ModelRequest(
                [
                    ToolReturnPart(call.tool_name, await add(**call.args_as_dict()), call.tool_call_id)
                    for call in reply.tool_calls
                ]
            )


sessions: dict[str, Session] = {}
routes = web.RouteTableDef()


@routes.post("/ask/{session}")
async def ask(request: web.Request) -> web.StreamResponse:
    session, text = sessions.setdefault(request.match_info["session"], Session()), await request.text()
    out = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await out.prepare(request)
    session.running = asyncio.create_task(session.answer(text, out))
    await asyncio.wait([session.running])
    return out


@routes.post("/cancel/{session}")
async def cancel(request: web.Request) -> web.Response:
    sessions[request.match_info["session"]].running.cancel()
    return web.Response()


app = web.Application()
app.add_routes(routes)
web.run_app(app, host="127.0.0.1", port=PORT, loop=uvloop.new_event_loop(), access_log=None)
