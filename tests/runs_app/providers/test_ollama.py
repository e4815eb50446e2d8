"""Ollama's own routes, as version 0.24 answers them. tests/real asks a real one."""

import pytest
from aiohttp import web

from tests.runs_app.builtin_tools.steps import upload
from tests.runs_app.providers.clouds.gateway import Gateway
from tests.support.scripts import call, script

WINDOW = 4096


class Ollama(Gateway):
    capabilities = ("completion", "tools")
    loaded = ()

    def routes(self):
        own = [web.post("/api/show", self.show), web.post("/api/generate", self.load), web.get("/api/ps", self.running)]
        return [*own, web.post("/v1/chat/completions", self.chat)]

    async def show(self, request):
        info = {"general.architecture": "llama", "llama.context_length": 131072}
        return web.json_response({"capabilities": self.capabilities, "model_info": info})

    async def load(self, request):
        self.loaded = [{"name": f"{(await request.json())['model']}:latest", "context_length": WINDOW}]
        return web.json_response({"done": True, "done_reason": "load"})

    async def running(self, request):
        return web.json_response({"models": self.loaded})

    async def chat(self, request):
        return await self.relay(request, "/v1/chat/completions", await request.json())


@pytest.fixture
def ollama(model_server):
    with Ollama(model_server) as server:
        yield server


@pytest.fixture
def session(site, api, ollama):
    return api.new_session(model=site.new_model("ollama", base_url=f"{ollama.url}/v1", context_window=None))


def said(api, session, kind):
    return [event["data"]["message"] for event in api.events(session) if event["type"] == kind]


def test_the_first_result_is_cut_to_the_window_in_use(api, session, ollama):
    upload(api, session, "book.txt", b"word " * 20_000)
    run = api.ask(session, text := script(call("get_file", path="book.txt"), "Done."))
    assert run["output"] == "Done."
    assert 1000 < len(ollama.asked(text)[-1].body["messages"][-1]["content"]) < WINDOW * 4 / 2


def test_the_history_is_compacted_before_it_outgrows_the_window(api, session, ollama):
    for number in range(8):
        assert api.ask(session, f"Fact {number}: " + "word " * 500)["status"] == "completed"
    sizes = [len(seen.text) // 4 for seen in ollama.requests if seen.path == "/v1/chat/completions"]
    assert WINDOW / 2 < max(sizes) < WINDOW
    assert said(api, session, "model.waiting") == ["Ollama is loading scripted."]


def test_a_model_without_tools_is_offered_none_and_the_run_warns(api, session, ollama):
    ollama.capabilities = ["completion"]
    run = api.ask(session, text := script("Hi"))
    assert run["output"] == "Hi"
    assert ["tools" in seen.body for seen in ollama.asked(text)] == [False]
    assert "cannot call tools" in said(api, session, "run.warning")[0]


@pytest.mark.parametrize(("thinking", "effort"), [(False, "none"), ("high", "high")])
def test_thinking_is_sent_to_a_model_that_reports_it(site, api, ollama, thinking, effort):
    ollama.capabilities = ["completion", "tools", "thinking"]
    model = site.new_model("ollama", base_url=f"{ollama.url}/v1", settings={"thinking": thinking})
    api.ask(api.new_session(model=model), text := script("Hi"))
    assert ollama.asked(text)[0].body["reasoning_effort"] == effort


def test_a_proxy_of_the_openai_routes_alone_works(site, api, model_server):
    model = site.new_model("ollama", base_url=model_server.base_url())
    assert api.ask(api.new_session(model=model), script(call("add", a=1, b=2), "3"))["output"] == "3"
