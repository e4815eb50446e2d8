import asyncio
import json
import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import ModelConnectionError, ModelContextWindowExceededError, ModelRequestRejectedError
from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from runs_app.local import downloads, engine, folders
from runs_app.local.model import connect
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import output_format
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.local_model, pytest.mark.usefixtures("extra")]

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ENDLESS = {"extra_body": {"grammar_type": "regex", "grammar": "(la ){5000}"}}
THINKING_TOOL_TEMPLATE = """{% if tools %}Tools: {{ tools[0].function.name }}. {% endif %}
{#- Answers look like <think></think><tool_call>{"name": ..., "arguments": ...}</tool_call>. -#}
{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content }}<|im_end|>
{% endfor %}<|im_start|>assistant
"""


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module", autouse=True)
def unload():
    yield
    for child in psutil.Process().children():
        if not gone(child.pid) and any(word.endswith("generate.py") for word in child.cmdline()):
            child.kill()


@pytest.fixture
def smol():
    return asyncio.run(connect(SMOL))


def saying(text):
    return [ModelRequest([SystemPromptPart("Be brief."), UserPromptPart(text)])]


def ask(model, text, **settings):
    return asyncio.run(model_request(model, saying(text), model_settings={"temperature": 0, **settings}))


def test_an_answer_is_streamed_with_its_usage_and_finish_reason(smol):
    async def read():
        question = saying("What is the capital of France? \ud83d")
        async with model_request_stream(smol, question, model_settings={"temperature": 0}) as stream:
            return [event async for event in stream], stream.get()

    events, response = asyncio.run(read())
    assert "Paris" in response.text
    assert sum(event.event_kind == "part_delta" for event in events) > 1
    assert (response.finish_reason, response.state) == ("stop", "complete")
    assert response.usage.input_tokens > response.usage.output_tokens > 1
    assert asyncio.run(connect(SMOL)) is smol


def test_a_short_answer_finishes_beside_an_endless_one_and_cancel_leaves_the_processor_idle(smol):
    async def converse():
        endless = asyncio.create_task(model_request(smol, saying("Sing."), model_settings=ENDLESS))
        short = await model_request(smol, saying("Tell a story."), model_settings={"max_tokens": 3})
        assert endless.cancel()
        return short

    short = asyncio.run(converse())
    assert (short.finish_reason, short.usage.output_tokens) == ("length", 3)
    child = psutil.Process(smol.engine.pid)
    wait_until(lambda: gone(child.pid) or child.cpu_percent(0.3) < 5)


def test_an_output_schema_holds_a_model_that_was_told_nothing_of_it(smol):
    schema = {"type": "object", "properties": {"city": {"type": "string", "maxLength": 9}}, "required": ["city"]}
    endpoint = ModelEndpoint("smol", "local", SMOL, "", "")
    request, _ = output_format.add(ModelRequestParameters(), schema | {"additionalProperties": False}, smol, endpoint)
    options = {"model_settings": {"temperature": 0, "max_tokens": 60}, "model_request_parameters": request}
    response = asyncio.run(model_request(smol, saying("What is the capital of France?"), **options))
    assert list(json.loads(response.text)) == ["city"]


def test_too_long_a_history_is_an_overflow(smol):
    with pytest.raises(ModelContextWindowExceededError):
        ask(smol, "word " * 9000)


def test_a_bad_setting_is_rejected_by_name(smol):
    with pytest.raises(ModelRequestRejectedError, match="max_tokens"):
        ask(smol, "Hi.", max_tokens=0)


def test_a_killed_child_is_a_connection_error_and_is_started_again(smol):
    async def read():
        async with model_request_stream(smol, saying("Sing."), model_settings=ENDLESS) as stream:
            async for _ in stream:
                smol.engine.stop()

    with pytest.raises(ModelConnectionError, match="killed by signal 9"):
        asyncio.run(read())
    assert ask(asyncio.run(connect(SMOL)), "Hi.", max_tokens=2).text


def test_cancel_ends_a_child_that_is_reading_a_long_prompt(smol):
    async def abandon():
        async with model_request_stream(smol, saying("word " * 7000)):
            pass

    asyncio.run(abandon())
    assert wait_until(lambda: smol.engine.ending) == "was killed by signal 9"


def test_a_model_whose_template_allows_it_thinks_and_calls_tools_and_is_unloaded_when_idle(tmp_path, monkeypatch):
    downloads.start(SMOL)
    for file in wait_until(lambda: folders.locate(SMOL), seconds=600).iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / "chat_template.jinja").write_text(THINKING_TOOL_TEMPLATE)
    model = asyncio.run(connect(str(tmp_path)))
    # These weights were never taught either skill, so a grammar puts the words in their mouth.
    words = '<think>Add.</think><tool_call>{"name": "add", "arguments": {"a": 1}}</tool_call>'
    settings = {"extra_body": {"grammar_type": "regex", "grammar": re.sub("[{}.]", r"\\\g<0>", words)}}
    tools = ModelRequestParameters(function_tools=[ToolDefinition(name="add")])

    response = asyncio.run(
        model_request(model, saying("Add."), model_settings=settings, model_request_parameters=tools)
    )
    assert (response.thinking, response.text, response.finish_reason) == ("Add.", None, "tool_call")
    assert [(call.tool_name, json.loads(call.args)) for call in response.tool_calls] == [("add", {"a": 1})]

    monkeypatch.setattr(engine, "IDLE_SECONDS", 0.05)
    model.engine.keep()
    wait_until(lambda: gone(model.engine.pid))


def test_a_folder_that_cannot_be_loaded_is_rejected(folder):
    with pytest.raises(ModelRequestRejectedError, match=r"cannot be loaded: \w+"):
        asyncio.run(connect(str(folder)))


def test_the_child_has_no_keys_and_no_port_outlives_ctrl_c_and_ends_with_its_parent():
    program = f"""
import asyncio, signal
from pydantic_ai.direct import model_request_sync
from pydantic_ai.messages import ModelRequest
from runs_app.local.model import connect
signal.signal(signal.SIGINT, lambda *_: None)
model = asyncio.run(connect({SMOL!r}))
input(f"{{model.engine.pid}}\\n")
response = model_request_sync(model, [ModelRequest.user_text_prompt("Hi.")], model_settings={{"max_tokens": 1}})
input(f"{{response.finish_reason}}\\n")
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    environment = {**os.environ, "OPENAI_API_KEY": "secret"}
    with subprocess.Popen([sys.executable, "-c", program], env=environment, start_new_session=True, **pipes) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert "OPENAI_API_KEY" not in child.environ()
        assert child.net_connections() == []

        os.killpg(parent.pid, signal.SIGINT)
        parent.stdin.write("\n")
        assert parent.stdout.readline() == "length\n"

        parent.kill()
        wait_until(lambda: gone(child.pid))
