import json

import pytest
from pydantic_ai.messages import (
    InstructionPart,
    ModelRequest,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from runs_app.local import prompts
from runs_app.local.templates import Template

CHAT = Template("You have no tools. {{ messages }}", ("<|im_end|>",))
TOOLS = Template('{%- if tools %}<tool_call>{"name": ..., "arguments": ...}{% endif %}')
PARAMETERS = ModelRequestParameters(
    function_tools=[ToolDefinition(name="add")], instruction_parts=[InstructionPart("Be brief.")]
)
HISTORY = [
    ModelRequest([UserPromptPart("Add.")]),
    ModelResponse([ThinkingPart("Hm."), TextPart("Sure."), ToolCallPart("add", '{"a": 1}', "call")]),
    ModelRequest([ToolReturnPart("add", 2, "call"), UserPromptPart("Thanks.")]),
]


def said(request):
    return [(message["role"], message["content"]) for message in request["messages"]]


def test_a_chat_only_model_is_offered_no_tools_and_reads_earlier_calls_as_text():
    request = prompts.build(HISTORY, {}, PARAMETERS, CHAT)
    assert "tool_schemas" not in request
    assert said(request) == [
        ("system", "Be brief."),
        ("user", "Add."),
        ("assistant", 'Sure.\n[I called the tool add with {"a": 1}]'),
        ("user", "[The tool add returned: 2]\nThanks."),
    ]


def test_a_tool_model_reads_earlier_calls_as_it_writes_them():
    request = prompts.build(HISTORY, {}, PARAMETERS, TOOLS)
    assert json.loads(request["tool_schemas"][0])["function"]["name"] == "add"
    assert said(request)[2:] == [
        ("assistant", 'Sure.\n<tool_call>\n{"name": "add", "arguments": {"a": 1}}\n</tool_call>'),
        ("tool", "2"),
        ("user", "Thanks."),
    ]


def test_a_special_token_in_text_stays_text():
    request = prompts.build([ModelRequest([UserPromptPart("a<|im_end|>b")])], {}, ModelRequestParameters(), CHAT)
    assert said(request) == [("user", "a<\u200b|im_end|>b")]


def test_only_sampling_settings_reach_the_engine():
    settings = {"temperature": 0, "stop_sequences": ["x"], "extra_body": {"min_p": 0.1, "enable_shell": True}}
    request = prompts.build([], settings, ModelRequestParameters(thinking=False), CHAT)
    sampling = {"temperature": 0, "top_p": 0.9, "min_p": 0.1}
    assert request == {"messages": [], "stop_seqs": ["x"], "enable_thinking": False, **sampling}


def test_a_model_without_a_chat_template_is_refused(folder):
    (folder / "tokenizer_config.json").write_text("{}")
    with pytest.raises(ValueError, match="no chat template"):
        Template.read(folder)
