"""Vertex AI, with the token endpoint of a service account."""

import json

import jwt
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.runs_app.providers.clouds.gateway import Gateway, Rejected, require

KEY, TOKEN, PROJECT = "vertex-fake-0123456789", "ya29.fake-access-token", "fake-project"
STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND"}
SCOPE = "https://www.googleapis.com/auth/cloud-platform"


def new_key():
    return rsa.generate_private_key(65537, 2048)


class Vertex(Gateway):
    def __init__(self, model_server):
        super().__init__(model_server)
        self.key = new_key()

    def account(self, key=None):
        """The file of a service account, as the console writes it."""
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        fields = {"type": "service_account", "project_id": PROJECT, "client_email": "agent@fake.invalid"}
        fields |= {"private_key": (key or self.key).private_bytes(*form).decode(), "token_uri": f"{self.url}/token"}
        return json.dumps(fields, indent=2)

    def routes(self):
        version = "/{version:v1|v1beta1}"
        located = version + "/projects/{project}/locations/{location}"
        return [
            web.post("/token", self.grant),
            web.post(located + "/publishers/google/models/{model}:streamGenerateContent", self.gemini),
            web.post(version + "/publishers/google/models/{model}:streamGenerateContent", self.gemini),
            web.post(version + "/publishers/google/models/{model}:countTokens", self.count),
            web.post(located + "/publishers/anthropic/models/{model}:streamRawPredict", self.claude),
            web.get("/v1beta1/publishers/google/models", self.list_models),
        ]

    async def grant(self, request):
        form, audience = await request.post(), "https://oauth2.googleapis.com/token"
        require(form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer", 400, "unsupported_grant_type")
        try:
            claims = jwt.decode(form["assertion"], self.key.public_key(), ["RS256"], audience=audience)
        except jwt.InvalidSignatureError:
            refusal = {"error": "invalid_grant", "error_description": "Invalid JWT Signature."}
            return web.json_response(refusal, status=400)
        require(claims["scope"] == SCOPE, 400, "invalid_scope")
        return web.json_response({"access_token": TOKEN, "expires_in": 3599, "token_type": "Bearer"})

    async def gemini(self, request):
        self.admit(request, takes_key=True)
        require(request.query.get("alt") == "sse", 400, "This mock only streams events.")
        body = await request.json()
        number_calls(body["contents"])
        return await self.relay(request, f"/v1beta/models/{request.match_info['model']}:streamGenerateContent", body)

    async def claude(self, request):
        self.admit(request)
        body = await request.json()
        require("model" not in body, 400, "model: Extra inputs are not permitted")
        require(body.pop("anthropic_version", "") == "vertex-2023-10-16", 400, "anthropic_version: Field required")
        betas = {name: value for name, value in request.headers.items() if name.lower() == "anthropic-beta"}
        return await self.relay(request, "/v1/messages", body | {"model": request.match_info["model"]}, betas)

    async def count(self, request):
        self.admit(request, takes_key=True)
        return web.json_response({"totalTokens": 1})

    async def list_models(self, request):
        self.admit(request)
        names = [f"publishers/google/models/{name}" for name in ("gemini-scripted", "imagen-scripted")]
        return web.json_response({"publisherModels": [{"name": name} for name in names]})

    def admit(self, request, *, takes_key=False):
        if not (takes_key and request.headers.get("x-goog-api-key") == KEY):
            authorized = request.headers.get("Authorization") == f"Bearer {TOKEN}"
            require(authorized, 401, "Request had invalid authentication credentials.")
        require(request.match_info.get("project", PROJECT) == PROJECT, 403, "Permission denied on resource project.")

    def error(self, status, message):
        error = {"code": status, "message": message, "status": STATUSES[status]}
        return web.json_response({"error": error}, status=status)


def number_calls(contents):
    """Vertex AI pairs results with calls by their order, and the scripted model by their ids."""
    waiting = []
    for number, part in enumerate(part for content in contents for part in content["parts"]):
        if call := part.get("functionCall"):
            waiting.append(call.setdefault("id", f"call-{number}"))
        elif result := part.get("functionResponse"):
            if not waiting:
                raise Rejected(400, "A function response turn must come right after a function call turn.")
            result.setdefault("id", waiting.pop(0))
