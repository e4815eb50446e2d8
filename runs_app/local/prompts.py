"""Turn a history, its tools and its settings into a mistralrs request.

mistralrs passes only a message's role and text to the chat template, so earlier calls are written into the text.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequestPart,
    ModelResponsePart,
    RetryPromptPart,
    SystemPromptPart,
    TextContent,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from runs_app.local.templates import Template

_SETTINGS = ("max_tokens", "temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty")
# Left to the engine's own sampling, a small model wanders off within a sentence.
_USUAL = {"temperature": 0.3, "top_p": 0.9}
# Only these: other arguments of a mistralrs request run code or reach the network.
_EXTRA_SETTINGS = ("min_p", "repetition_penalty", "grammar", "grammar_type")


def build(
    history: Sequence[ModelMessage], settings: Mapping[str, Any], parameters: ModelRequestParameters, template: Template
) -> dict[str, Any]:
    extra = settings.get("extra_body") or {}
    request = {
        "messages": _messages(history, parameters, template),
        **{name: settings.get(name, _USUAL.get(name)) for name in _SETTINGS},
        **{name: extra.get(name) for name in _EXTRA_SETTINGS},
        "stop_seqs": settings.get("stop_sequences") or None,
        "enable_thinking": None if parameters.thinking is None else bool(parameters.thinking),
    }
    if parameters.output_object and not request["grammar"]:
        request |= {"grammar_type": "json_schema", "grammar": json.dumps(parameters.output_object.json_schema)}
    tools = [*parameters.function_tools, *parameters.output_tools]
    if tools and template.tools and settings.get("tool_choice") != "none":
        request["tool_schemas"] = [_schema(tool) for tool in tools]
        # With NoTools the template still lists the tools, and mistralrs leaves the calls in the text for us to read.
        request["tool_choice"] = "NoTools" if template.tagged_calls else "Auto"
    return {name: value for name, value in request.items() if value is not None}


def _messages(
    history: Sequence[ModelMessage], parameters: ModelRequestParameters, template: Template
) -> list[dict[str, str]]:
    """One system message first, and no role twice in a row: many templates accept nothing else."""
    said = [("system", template.defuse(part.content)) for part in parameters.instruction_parts or ()]
    said += [pair for message in history for part in message.parts for pair in _say(part, template)]
    messages: list[dict[str, str]] = []
    for role, text in sorted(said, key=lambda pair: pair[0] != "system"):
        if messages and messages[-1]["role"] == role != "tool":
            messages[-1]["content"] += "\n" + text
        else:
            messages.append({"role": role, "content": text})
    return messages


def _say(part: ModelRequestPart | ModelResponsePart, template: Template) -> Iterator[tuple[str, str]]:
    """Thinking is left out, as chat templates leave it out of earlier turns."""
    defuse = template.defuse
    match part:
        case SystemPromptPart():
            yield "system", defuse(part.content)
        case UserPromptPart():
            for item in [part.content] if isinstance(part.content, str) else part.content:
                text = item.content if isinstance(item, TextContent) else item
                yield "user", defuse(text) if isinstance(text, str) else "[An attachment that you cannot read.]"
        case TextPart() if part.content:
            yield "assistant", defuse(part.content)
        case ToolCallPart():
            yield "assistant", _call(part, template)
        case ToolReturnPart():
            yield _result(part.tool_name, part.model_response_str(), template)
        case RetryPromptPart(tool_name=str(name)):
            yield _result(name, part.model_response(), template)
        case RetryPromptPart():
            yield "user", defuse(part.model_response())


def _call(part: ToolCallPart, template: Template) -> str:
    arguments = part.args if isinstance(part.args, str) and part.args else part.args_as_json_str()
    if not template.tools:
        return template.defuse(f"[I called the tool {part.tool_name} with {arguments}]")
    call = template.defuse(f'{{"name": {json.dumps(part.tool_name)}, "arguments": {arguments}}}')
    return f"<tool_call>\n{call}\n</tool_call>" if template.tagged_calls else call


def _result(name: str, text: str, template: Template) -> tuple[str, str]:
    if template.tagged_calls:
        return "tool", template.defuse(text)
    return "user", template.defuse(f"[The tool {name} returned: {text}]")


def _schema(tool: ToolDefinition) -> str:
    function = {"name": tool.name, "description": tool.description or "", "parameters": tool.parameters_json_schema}
    return json.dumps({"type": "function", "function": function})
