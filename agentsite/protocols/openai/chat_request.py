"""Reading a request for a chat completion."""

from typing import Annotated, Any, Literal

from pydantic import Field

from agentsite.protocols.histories import Call, Result
from agentsite.protocols.openai import content
from agentsite.protocols.openai.parameters import (
    MOST_ITEMS,
    Body,
    Conversation,
    Function,
    Json,
    SchemaFormat,
    Shape,
    kind_of,
)
from runs_app.actions.runs import RunRequest


class _Message(Shape):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Any] = ""
    tool_calls: list[Any] = []
    tool_call_id: str = ""


class _Call(Shape):
    id: str
    type: Literal["function"] = "function"
    function: Json


class _Invocation(Shape):
    name: str
    arguments: str = ""


class ChatBody(Body):
    ONLY = {
        **Body.ONLY,
        "n": [1],
        "logprobs": [False],
        "logit_bias": [{}],
        "modalities": [["text"]],
        "verbosity": ["medium"],
    }

    messages: Annotated[list[Any], Field(max_length=MOST_ITEMS)]
    response_format: Json = {"type": "text"}
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    reasoning_effort: str | None = None
    seed: int | None = None
    stop: str | list[str] = []

    def conversation(self) -> Conversation:
        found = Conversation()
        for index, each in enumerate(self.messages):
            message = _Message.read(each, path := f"messages[{index}]")
            if message.role == "tool":
                found.items.append(Result(message.tool_call_id, content.text_of(message.content, f"{path}.content")))
                continue
            content.add_message(found, message.role, message.content, f"{path}.content")
            if message.role == "assistant":
                found.items += [_call(call, f"{path}.tool_calls[{n}]") for n, call in enumerate(message.tool_calls)]
        return found

    def options(self, conversation: Conversation) -> RunRequest:
        return self.run_request(
            conversation.instructions,
            [_function(tool, f"tools[{index}]") for index, tool in enumerate(self.tools)],
            self._schema(),
            max_tokens=self.max_tokens if self.max_completion_tokens is None else self.max_completion_tokens,
            thinking=self.reasoning_effort,
            seed=self.seed,
            stop_sequences=([self.stop] if isinstance(self.stop, str) else self.stop) if self.stop else None,
        )

    def _schema(self) -> Json | None:
        kind = kind_of(self.response_format, "response_format", ["text", "json_object", "json_schema"])
        if kind == "json_schema":
            return SchemaFormat.read(self.response_format.get(kind), "response_format.json_schema").output_schema()
        return {"type": "object"} if kind == "json_object" else None


def _call(value: object, path: str) -> Call:
    call = _Call.read(value, path)
    invocation = _Invocation.read(call.function, f"{path}.function")
    return Call(call.id, invocation.name, invocation.arguments)


def _function(tool: Any, path: str) -> Function:
    kind_of(tool, path, ["function"])
    return Function.read(tool.get("function"), f"{path}.function")
