"""Pydantic AI with DBOS on SQLite. A run is a workflow, and each model call and tool call is a stored step.

Where there is a choice, it takes what is cheapest for DBOS.
"""

import asyncio
import sqlite3
import sys
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from typing import Any

import uvicorn
from dbos import DBOS, SetWorkflowID
from pydantic_ai import Agent
from pydantic_ai.durable_exec.dbos import DBOSDurability
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models.wrapper import WrapperModel
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from benchmarks.peers.apps.agent import add, scripted_model, text_frames

FILE = "peer.sqlite3"


@dataclass
class Session:
    """The history stays out of the workflow's arguments, which are stored. The stored results add up to it."""

    messages: list[ModelMessage] = field(default_factory=list)
    workflow_id: str = ""


sessions: dict[str, Session] = {}
outboxes: dict[str, asyncio.Queue[bytes]] = {}


class Relaying(WrapperModel):
    """Text leaves from inside the model's step, since Pydantic AI's own stream handler adds steps to store."""

    async def request(self, *arguments: Any, **options: Any) -> ModelResponse:
        outbox = outboxes[DBOS.workflow_id]
        async with self.wrapped.request_stream(*arguments, **options) as stream:
            async for frame in text_frames(stream):
                outbox.put_nowait(frame)
        return stream.get()


with closing(sqlite3.connect(FILE)) as database:
    database.execute("PRAGMA journal_mode = WAL")  # It lasts, and DBOS would not ask for it.
DBOS(config={"name": "peer", "system_database_url": f"sqlite:///{FILE}", "log_level": "WARNING", "enable_otlp": False})
durability = DBOSDurability(model_step_config={"preemptible": True})  # Or a cancel would wait for the model.
agent = Agent(Relaying(scripted_model(sys.argv[2])), name="agent", tools=[DBOS.step()(add)], capabilities=[durability])


@DBOS.workflow()
async def answer(session_id: str, text: str) -> list[ModelMessage]:
    history = sessions[session_id].messages
    result = await agent.run(text, message_history=history)
    history.extend(added := result.new_messages())
    return added


async def ask(request: Request) -> Response:
    session_id, text = request.path_params["session"], (await request.body()).decode()
    workflow_id = sessions.setdefault(session_id, Session()).workflow_id = str(uuid.uuid4())
    outbox = outboxes[workflow_id] = asyncio.Queue()
    with SetWorkflowID(workflow_id):
        workflow = await DBOS.start_workflow_async(answer, session_id, text)
    ending = asyncio.create_task(workflow.get_result())
    ending.add_done_callback(lambda _: outboxes.pop(workflow_id).put_nowait(b""))

    async def frames() -> AsyncIterator[bytes]:
        while frame := await outbox.get():
            yield frame
        await asyncio.gather(ending, return_exceptions=True)

    return StreamingResponse(frames(), media_type="text/event-stream")


async def cancel(request: Request) -> Response:
    await DBOS.cancel_workflow_async(sessions[request.path_params["session"]].workflow_id)
    return Response()


@asynccontextmanager
async def launched(app: Starlette) -> AsyncIterator[None]:
    DBOS.launch()
    yield


doors = [Route(f"/{door.__name__}/{{session}}", door, methods=["POST"]) for door in (ask, cancel)]
uvicorn.run(Starlette(routes=doors, lifespan=launched), host="127.0.0.1", port=int(sys.argv[1]), access_log=False)
