"""Azure OpenAI: the v1 routes, and the older ones that need a dated `api-version`."""

import re

from aiohttp import web

from tests.runs_app.providers.clouds.gateway import Gateway, require
from tests.support.model_server import chat

KEY = "azure-fake-0123456789abcdef"
DEPLOYMENT = "scripted-deployment"


class Azure(Gateway):
    def routes(self):
        return [
            web.post("/openai/{v1:v1}/{route:responses|chat/completions}", self.answer),
            web.post("/openai/{route:responses}", self.answer),
            web.post("/openai/deployments/{deployment}/{route:chat/completions}", self.answer),
            web.get("/openai/{v1:v1}/models", self.list_models),
            web.get("/openai/models", self.list_models),
        ]

    async def answer(self, request):
        self.admit(request)
        body, route = await request.json(), request.match_info["route"]
        deployment = request.match_info.get("deployment") or body["model"]
        require(deployment == DEPLOYMENT, 404, "The API deployment for this resource does not exist.")
        return await self.relay(request, f"/v1/{route}", body)

    async def list_models(self, request):
        self.admit(request)
        return web.json_response(chat.MODELS)

    def admit(self, request):
        version, key = request.query.get("api-version", ""), request.headers.get("api-key")
        if "v1" in request.match_info:
            require(version in ("", "v1", "preview"), 400, "API version not supported")
            key = key or request.headers.get("Authorization", "").removeprefix("Bearer ")
        else:
            require(re.fullmatch(r"\d{4}-\d\d-\d\d(-preview)?", version), 404, "Resource not found")
        require(key == KEY, 401, "Access denied due to invalid subscription key or wrong API endpoint.")

    def error(self, status, message):
        return web.json_response({"error": {"code": str(status), "message": message}}, status=status)
