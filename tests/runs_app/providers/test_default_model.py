"""With OPENAI_BASE_URL set, the model that a new site adopts can call tools."""

import pytest
from aiohttp import web

from tests.runs_app.providers.clouds.gateway import Gateway, require
from tests.support.model_server import KEY
from tests.support.scripts import call, script

REFUSAL = "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses."


class Proxy(Gateway):
    """A proxy in front of OpenAI, which may lack the route of Responses."""

    has_responses = True

    def routes(self):
        return [web.post("/v1/{route:responses|chat/completions}", self.answer)]

    async def answer(self, request):
        body = await request.json()
        if request.path == "/v1/responses":
            require(self.has_responses, 404, "Not Found")
        else:
            require(not body.get("tools") or body.get("reasoning_effort") == "none", 400, REFUSAL)
        return await self.relay(request, request.path, body)

    def error(self, status, message):
        return web.json_response({"error": {"message": message, "type": "invalid_request_error"}}, status=status)


@pytest.mark.parametrize(
    ("has_responses", "routes"), [(True, ["responses"] * 2), (False, ["responses", "completions", "completions"])]
)
def test_the_adopted_model_calls_tools(make_site, model_server, has_responses, routes):
    with Proxy(model_server) as proxy:
        proxy.has_responses = has_responses
        api = make_site(furnish=False, OPENAI_API_KEY=KEY, OPENAI_BASE_URL=f"{proxy.url}/v1").api
        run = api.ask(api.post("sessions/", title="A test"), text := script(call("list_files"), "None."))
        assert run["output"] == "None.", run["detail"]
        assert [seen.path.rpartition("/")[2] for seen in proxy.asked(text)] == routes
