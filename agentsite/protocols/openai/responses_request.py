"""Reading a request for a response."""

from typing import Annotated, Any, Literal

from pydantic import Field

from agentsite.protocols.histories import AssistantText, Call, Item, Result, UserText
from agentsite.protocols.openai import content, errors
from agentsite.protocols.openai.parameters import (
    MOST_ITEMS,
    Body,
    Conversation,
    Function,
    Json,
    SchemaFormat,
    Shape,
    kind_of,
    require_among,
)
from runs_app import access
from runs_app.actions.runs import RunRequest
from runs_app.models import Run, ToolCall
from sessions_app.models import Message

_ITEMS = ["message", "function_call", "function_call_output", "reasoning", "item_reference"]
_REPEATED = (
    *("model", "instructions", "previous_response_id", "background", "store", "metadata", "tool_choice"),
    *("parallel_tool_calls", "max_output_tokens", "truncation", "prompt_cache_key"),
)


class _Message(Shape):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[Any]


class _Call(Shape):
    call_id: str
    name: str
    arguments: str


class _Result(Shape):
    call_id: str
    output: str | list[Any]


class _Reference(Shape):
    id: str


class _Reasoning(Shape):
    effort: str | None = None


class _Text(Shape):
    format: Json = {"type": "text"}
    verbosity: str | None = None


class ResponseBody(Body):
    input: str | Annotated[list[Any], Field(max_length=MOST_ITEMS)]
    instructions: str | None = None
    previous_response_id: str | None = None
    background: bool = False
    text: Json = {}
    reasoning: Json = {}
    max_output_tokens: int | None = None
    include: list[str] = []
    truncation: Literal["auto", "disabled"] = "disabled"

    def conversation(self, caller: access.Caller) -> Conversation:
        if isinstance(self.input, str):
            return Conversation([UserText(self.input)])
        found, referred = Conversation(), set[tuple[str, ...]]()
        for index, item in enumerate(self.input):
            match _kind(item, path := f"input[{index}]"):
                case "message":
                    message = _Message.read(item, path)
                    content.add_message(found, message.role, message.content, f"{path}.content")
                case "function_call":
                    call = _Call.read(item, path)
                    found.items.append(Call(call.call_id, call.name, call.arguments))
                case "function_call_output":
                    result = _Result.read(item, path)
                    found.items.append(Result(result.call_id, content.text_of(result.output, f"{path}.output")))
                case "item_reference":
                    name = _Reference.read(item, path).id
                    if (source := tuple(name.split("_")[:2])) not in referred:  # A turn's attempts are one message.
                        referred.add(source)
                        found.items += _resolve(caller, name, f"{path}.id")
        return found

    def options(self, conversation: Conversation) -> RunRequest:
        if "message.output_text.logprobs" in self.include:
            raise errors.unsupported("include", "This server has no logprobs.")
        if self.background and not self.store:
            raise errors.invalid("store", "A response in the background must be stored.")
        kind, schema = self._format()
        return self.run_request(
            [self.instructions or "", *conversation.instructions],
            self._functions(),
            schema.output_schema() if schema else {"type": "object"} if kind == "json_object" else None,
            max_tokens=self.max_output_tokens,
            thinking=_Reasoning.read(self.reasoning, "reasoning").effort,
        )

    def repeated(self) -> Json:
        """Return the parameters as a response repeats them. The specification wants a number for each setting."""
        (kind, schema), effort = self._format(), _Reasoning.read(self.reasoning, "reasoning").effort
        usual = {"temperature": 1.0, "top_p": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
        return {
            **{name: getattr(self, name) for name in _REPEATED},
            **{name: value if getattr(self, name) is None else getattr(self, name) for name, value in usual.items()},
            "tools": [{"type": "function", **each.tool(), "strict": each.strict} for each in self._functions()],
            "text": {"format": {"type": kind, **(schema.model_dump(by_alias=True) if schema else {})}},
            "reasoning": {"effort": effort, "summary": None},
            "user": self.user or None,
            "safety_identifier": self.safety_identifier or None,
            "max_tool_calls": None,
            "top_logprobs": 0,
            "service_tier": "default",
        }

    def _functions(self) -> list[Function]:
        for index, tool in enumerate(self.tools):
            kind_of(tool, f"tools[{index}]", ["function"])
        return [Function.read(tool, f"tools[{index}]") for index, tool in enumerate(self.tools)]

    def _format(self) -> tuple[str, SchemaFormat | None]:
        text = _Text.read(self.text, "text")
        require_among("text.verbosity", text.verbosity, ["medium"])
        kind = kind_of(text.format, "text.format", ["text", "json_object", "json_schema"])
        return kind, SchemaFormat.read(text.format, "text.format") if kind == "json_schema" else None


def _kind(item: object, path: str) -> str:
    if isinstance(item, dict) and item.get("type") is None:
        return "item_reference" if "id" in item and "role" not in item else "message"
    return kind_of(item, path, _ITEMS)


def _resolve(caller: access.Caller, name: str, param: str) -> list[Item]:
    """Return the output item with this id. Reasoning, notices and prefaces are no part of a history."""
    match name.split("_"):
        case ["rs", *_] | ["msg", _, "notice" | "preface"]:
            return []
        case ["msg", run_id, "output"]:
            if run := access.own(caller, Run.objects.filter(id=run_id), "session__owner").first():
                return [AssistantText(run.output or "")]
        case ["msg", turn_id, *_]:
            answers = Message.objects.filter(snapshot__turn=turn_id, role=Message.Role.ASSISTANT)
            if message := access.own(caller, answers, "snapshot__session__owner").first():
                return [AssistantText(message.text)]
        case ["fc", call_id]:
            calls = ToolCall.objects.filter(id=call_id, waiting_for=ToolCall.Wait.CLIENT)
            if call := access.own(caller, calls, "session__owner").first():
                return [Call(call.id, call.name, call.raw_arguments)]
    raise errors.Failure(404, "not_found", f"{param}: There is no item {name[:100]!r}.", param)
