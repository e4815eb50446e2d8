"""A model that follows a script."""

import json
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass

from pydantic_ai.messages import ModelMessage
from pydantic_ai.models import Model
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.providers.clients import Clients
from runs_app.testing.script import Step, ToolUse


@dataclass(frozen=True)
class ReceivedRequest:
    """What the model was sent. `messages` are Pydantic AI's."""

    instructions: str
    tools: list[str]
    messages: list[ModelMessage]


class ScriptedClients(Clients):
    """Connects every endpoint to the script."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: deque[Step] = deque()
        self.requests: list[ReceivedRequest] = []

    async def connect(self, endpoint: ModelEndpoint) -> Model:
        return FunctionModel(stream_function=self._answer)

    async def _answer(self, messages: list[ModelMessage], info: AgentInfo) -> AsyncIterator[str | DeltaToolCalls]:
        self.requests.append(
            ReceivedRequest(info.instructions or "", [tool.name for tool in info.function_tools], messages)
        )
        if not self.steps:
            raise AssertionError(f"The script has no step for the model's answer number {len(self.requests)}.")
        step = self.steps.popleft()
        for index, part in enumerate([step] if isinstance(step, str | ToolUse) else step):
            yield part if isinstance(part, str) else {index: DeltaToolCall(part.name, json.dumps(part.arguments))}
