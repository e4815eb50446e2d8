"""The scripted model, checked against the providers' own SDKs."""

import asyncio

import httpx2
import pytest
from pydantic_ai import direct
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError
from pydantic_ai.messages import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.tools import ToolDefinition

from tests.support.model_server import KEY, LISTED_MODELS, PROVIDERS
from tests.support.scripts import call, calls, fail, hold, invocation, say, script

pytestmark = pytest.mark.anyio

SDKS = {
    "openai-compatible": (OpenAIChatModel, OpenAIProvider),
    "openai": (OpenAIResponsesModel, OpenAIProvider),
    "anthropic": (AnthropicModel, AnthropicProvider),
    "google": (GoogleModel, GoogleProvider),
}


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def connect(provider, model_server):
    def connect(suffix="", key=KEY):
        model_class, provider_class = SDKS[provider]
        sdk = provider_class(api_key=key, base_url=model_server.base_url(provider, locked=True))
        sdk.client.max_retries = 0
        return model_class(f"scripted{suffix}", provider=sdk, settings={"openai_send_reasoning_ids": True})

    return connect


def user(text):
    return ModelRequest.user_text_prompt(str(text))


def results(*made):
    return ModelRequest([ToolReturnPart(part.tool_name, "3", part.tool_call_id) for part in made])


async def reply(model, *history, tools=("add",), on_event=lambda: None):
    offered = ModelRequestParameters(function_tools=[ToolDefinition(name=name) for name in tools])
    async with model, direct.model_request_stream(model, history, model_request_parameters=offered) as stream:
        async for _ in stream:
            on_event()
        return stream.get()


async def refusal(model, *history, **options):
    with pytest.raises(ModelHTTPError) as caught:
        await reply(model, *history, **options)
    return caught.value


async def test_thinking_text_and_calls_arrive_and_are_accepted_back(connect, model_server):
    both = [invocation("add", {"a": 1}, call_id="first"), invocation("add", {"a": "{step}"})]
    text = script(say("Let ", "me", think="Hmm.", calls=both, usage=[100, 7], cached=40), "Done")
    first = await reply(connect(), user(text))
    assert (first.thinking, first.text) == ("Hmm.", "Let me")
    assert [part.args_as_dict() for part in first.tool_calls] == [{"a": 1}, {"a": 0}]
    assert (first.usage.input_tokens, first.usage.cache_read_tokens, first.usage.output_tokens) == (100, 40, 7)

    second = await reply(connect(), user(text), first, results(*first.tool_calls))
    assert (second.text, second.finish_reason) == ("Done", "stop")
    assert [(seen["step"], seen["key"]) for seen in model_server.requests(text)] == [(0, KEY), (1, KEY)]


@pytest.mark.parametrize(("finish", "reason"), [("length", "length"), ("filter", "content_filter")])
async def test_the_finish_reason_is_translated(connect, finish, reason):
    assert (await reply(connect(), user(script(say("Cut", finish=finish))))).finish_reason == reason


async def test_a_held_stream_goes_on_when_its_probe_opens(connect, probe):
    answer = await reply(connect(), user(script(say("One ", hold(probe), "two"))), on_event=probe.open)
    assert (answer.text, probe.trace) == ("One two", ["reached"])


async def test_an_error_lasts_as_many_times_as_asked(connect):
    text = script(fail(429, "Better", times=1, retry_after=3))
    assert (await refusal(connect(), user(text))).status_code == 429
    assert (await reply(connect(), user(text))).text == "Better"


async def test_an_abrupt_cut_is_a_connection_error(connect):
    with pytest.raises((ModelAPIError, httpx2.TransportError)):
        await reply(connect(), user(script(say("Half", cut="abrupt"))))


async def test_a_stalled_request_is_closed_when_its_client_leaves(connect, model_server):
    text, started = script(say("Half", stall=True)), asyncio.Event()
    reading = asyncio.create_task(reply(connect(), user(text), on_event=started.set))
    await started.wait()
    assert model_server.requests(text)[0]["closed_at"] is None
    reading.cancel()
    await asyncio.wait([reading])
    await asyncio.to_thread(model_server.wait_closed, text)


async def test_a_wrong_key_a_full_window_and_a_model_that_is_down_are_errors(connect):
    assert (await refusal(connect(key="wrong"), user("Hi"))).status_code == 401
    assert (await refusal(connect("-window-50"), user("word " * 100))).status_code == 400
    assert (await refusal(connect("-down"), user("Hi"))).status_code == 503


async def test_bad_histories_are_refused(connect):
    made = ToolCallPart("add", {}, "same")
    turn = [ModelResponse([made]), results(made)]
    assert "used twice" in str(await refusal(connect(), user("Hi"), *turn, *turn))
    assert "no open call" in str(await refusal(connect(), user("Hi"), turn[1]))
    assert "No result" in str(await refusal(connect(), user("Hi"), turn[0], user("Well?")))
    assert "Tool name" in str(await refusal(connect(), user("Hi"), tools=["two words"]))


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google"])
async def test_a_foreign_signature_is_refused(connect):
    first = await reply(connect(), user(script(calls(invocation("add"), think="Hmm."))))
    thinking, made = first.parts
    thinking.signature, thinking.id = "Zm9yZWln", "rs_foreign"
    made.provider_details = {"thought_signature": "Zm9yZWln"}
    assert (await refusal(connect(), user("Hi"), first, results(*first.tool_calls))).status_code == 400


async def test_a_counted_script_goes_on_from_its_summary(connect):
    text = script(call("add", a=1), "Second", by_request=True)
    await reply(connect(), user(text))
    summary = await reply(connect(), user(f"Sum up: {text}"), tools=[])
    assert (await reply(connect(), user(summary.text))).text == "Second"


async def test_models_are_listed(connect, provider):
    async with connect() as model:
        client = model.client.aio if provider == "google" else model.client
        names = [entry.display_name if provider == "google" else entry.id async for entry in await client.models.list()]
    assert names == list(LISTED_MODELS)
