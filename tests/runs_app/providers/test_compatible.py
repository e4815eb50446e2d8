"""What each chat-completions server is sent. An address only chooses the profile: the SDK's client opens no socket."""

import json
from dataclasses import replace

import httpx2
import openai
import pytest
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import ModelRequest

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.providers import openai as sdk
from tests.runs_app.providers import wire

pytestmark = pytest.mark.anyio

OWN = "http://127.0.0.1:8000/v1"


@pytest.fixture
def send(monkeypatch):
    """Returns the request that a model at this address makes."""
    sent = []

    def answer(request):
        sent.append(request)
        reply = wire.responses() if request.url.path.endswith("/responses") else wire.chat()
        return httpx2.Response(reply.status, headers=reply.headers, text=reply.body)

    client = httpx2.AsyncClient(transport=httpx2.MockTransport(answer), trust_env=False)
    monkeypatch.setattr(openai, "DefaultAioHttpClient", lambda **_: client)
    build_client = sdk._client

    def on_loopback(endpoint):
        return build_client(endpoint if endpoint.base_url.startswith(OWN) else replace(endpoint, base_url=OWN))

    monkeypatch.setattr(sdk, "_client", on_loopback)

    async def send(url, model_id, provider="openai-compatible", protocol="", **settings):
        model = sdk.build(ModelEndpoint("m", provider, model_id, url, "key", settings=settings, protocol=protocol))
        async with model_request_stream(
            model, [ModelRequest.user_text_prompt("Hi")], model_settings=settings
        ) as events:
            async for _ in events:
                pass
        return sent[-1]

    return send


@pytest.mark.parametrize(
    ("url", "model_id", "thinking", "fields"),
    [
        ("https://api.deepseek.com", "deepseek-v4-flash", "high", {"reasoning_effort": "high"}),
        (OWN, "deepseek-ai/DeepSeek-V4-Flash", "high", {"reasoning_effort": "high"}),
        ("https://api.deepseek.com", "deepseek-chat", True, {"thinking": {"type": "enabled"}}),
        (OWN, "deepseek-ai/DeepSeek-V3.1", True, {"chat_template_kwargs": {"thinking": True}}),
        (OWN, "Qwen/Qwen3-32B", True, {"chat_template_kwargs": {"enable_thinking": True}}),
        (OWN, "Qwen/Qwen3-32B", False, {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": None}),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "qwen-plus", True, {"enable_thinking": True}),
        ("https://api.groq.com/openai/v1", "qwen/qwen3-32b", True, {"chat_template_kwargs": None}),
        ("https://api.z.ai/api/paas/v4", "glm-4.6", False, {"thinking": {"type": "disabled", "clear_thinking": False}}),
    ],
)
async def test_thinking_is_sent_as_the_server_takes_it(send, url, model_id, thinking, fields):
    body = json.loads((await send(url, model_id, thinking=thinking)).content)
    assert {name: body.get(name) for name in fields} == fields


@pytest.mark.parametrize("provider", ["openrouter", "openai-compatible"])
async def test_openrouter_gets_its_own_field_for_thinking(send, provider):
    request = await send("https://openrouter.ai/api/v1", "anthropic/claude-sonnet-4.5", provider, thinking="high")
    assert json.loads(request.content)["reasoning"]["effort"] == "high"


@pytest.mark.parametrize(
    ("url", "model_id", "field"),
    [
        ("https://api.mistral.ai/v1", "mistral-large-latest", "max_tokens"),
        ("https://api.mistral.ai/v1", "ft:my-own", "max_tokens"),
        (OWN, "mistralai/Devstral-Small", "max_tokens"),
        ("https://api.deepseek.com/v1", "deepseek-chat", "max_tokens"),
        ("http://127.0.0.1:11434/v1", "llama3.2", "max_tokens"),
        ("https://api.openai.com/v1", "gpt-5.5", "max_completion_tokens"),
    ],
)
async def test_the_limit_on_output_has_the_name_that_the_server_reads(send, url, model_id, field):
    body = json.loads((await send(url, model_id, max_tokens=7)).content)
    assert {name: value for name, value in body.items() if name.startswith("max_")} == {field: 7}


async def test_mistral_gets_no_field_that_it_refuses(send):
    body = json.loads((await send("https://api.mistral.ai/v1", "mistral-small-latest", seed=3)).content)
    assert (body.keys() - {"model", "messages", "stream"}, body["random_seed"]) == ({"random_seed"}, 3)


@pytest.mark.parametrize(
    ("provider", "protocol", "model_id", "route"),
    [
        ("openai", "", "any", "responses"),
        ("openai", "chat", "any", "chat/completions"),
        ("openai-compatible", "", "any", "chat/completions"),
        ("openai-compatible", "responses", "any", "responses"),
        ("openai-compatible", "", "gpt-6.1-terra", "responses"),
        ("openai-compatible", "chat", "gpt-6.1-terra", "chat/completions"),
    ],
)
async def test_the_protocol_is_the_chosen_one_and_a_query_survives(send, provider, protocol, model_id, route):
    request = await send(f"{OWN}?team=a%26b", model_id, provider, protocol)
    assert str(request.url) == f"{OWN}/{route}?team=a%26b"
