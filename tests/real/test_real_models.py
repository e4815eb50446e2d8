import asyncio
from unittest.mock import AsyncMock

import httpx2
import pytest

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.providers.ollama import inspect
from tests.real.conftest import WINDOW
from tests.support.probes import unique

SECONDS = 900

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(SECONDS + 60)]


@pytest.fixture
def api(make_site):
    """A site of the test's own, so that its local model ends with it."""
    return make_site(furnish=False, AGENTSITE_LEASE_SECONDS="60").api


def ask(api, question, max_tokens=60, **model):
    """The ended run, and what its stream showed."""
    name = api.post("models/", name=unique(), settings={"temperature": 0, "max_tokens": max_tokens}, **model)["name"]
    agent = api.new_agent(model=name, tools=["add"], budget={"max_turns": 3, "max_seconds": SECONDS})
    body = {"input": question, "stream": True}
    with api.stream(f"sessions/{api.new_session(agent=agent)['id']}/runs/", body, timeout=SECONDS) as events:
        run = events.until("run.ended")["data"]
    return api.run(run), events, api.get(f"models/{name}/")


def add(api, **model):
    run, events, model = ask(api, "Use the add tool to add 1234 and 4321.", **model)
    calls = [(call["name"], call["arguments"], call["status"]) for call in api.tool_calls(run)]
    assert calls == [("add", {"a": 1234, "b": 4321}, "succeeded")], run
    assert run["status"] == "completed", run
    assert "5555" in run["output"].replace(",", "")
    assert run["usage"]["output_tokens"] > 10
    assert model["has_answered"]
    return events


def said(events, kind):
    return [event["data"]["message"] for event in events.seen if event["type"] == kind]


def test_a_tool_is_called_through_ollama(api, ollama):
    ollama.run("stop", "with-tools")
    events = add(api, provider="ollama", base_url=ollama.url, model_id="with-tools")
    assert said(events, "model.waiting") == ["Ollama is loading with-tools."]


def test_ollama_reports_the_window_that_it_uses_and_not_the_trained_one(ollama):
    endpoint = ModelEndpoint("smol", "ollama", "with-tools", ollama.url, "")
    report = asyncio.run(inspect(endpoint, AsyncMock()))
    assert report == {"context_window": WINDOW, "capabilities": ["completion", "tools"]}


def test_a_tool_is_called_through_llama_cpp(api, llama_cpp):
    add(api, provider="openai-compatible", base_url=llama_cpp, model_id="smol")


def test_a_tool_is_called_through_the_local_provider(api, model_folder):
    events = add(api, provider="local", model_id=str(model_folder))
    assert said(events, "model.waiting") == [f"{model_folder} is loading on this machine."]


@pytest.mark.parametrize("provider", ["ollama", "openai-compatible"], ids=["asked first", "told by its refusal"])
def test_an_ollama_model_without_tools_still_chats(api, ollama, provider):
    tools = [{"type": "function", "function": {"name": "add", "parameters": {"type": "object"}}}]
    body = {"model": "without-tools", "messages": [{"role": "user", "content": "Hi"}], "tools": tools}
    assert "does not support tools" in httpx2.post(f"{ollama.url}/chat/completions", json=body, trust_env=False).text
    question = "What is the capital of France? Answer in one word."
    run, events, _ = ask(api, question, provider=provider, base_url=ollama.url, model_id="without-tools")
    assert (run["status"], "Paris" in run["output"]) == ("completed", True), run
    [warning] = said(events, "run.warning")
    assert "cannot call tools" in warning
    assert ("does not support tools" in warning) == (provider != "ollama")
