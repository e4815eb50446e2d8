"""The MCP endpoint: streamable HTTP, with no state outside the database."""

import asyncio
import hashlib
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from django.http import HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from mcp import types
from mcp.types import version as versions
from rest_framework.exceptions import MethodNotAllowed, NotAcceptable, ParseError, PermissionDenied
from rest_framework.request import Request

from agentsite.api import errors, streams
from agentsite.auth import rate_limits
from agentsite.conf import app_settings
from agentsite.protocols import waiting
from agentsite.protocols.base import ProtocolView
from agentsite.protocols.mcp import calls, messages, streaming, tools
from agentsite.protocols.mcp.messages import Message, RpcError
from runs_app import access
from runs_app.actions import runs
from runs_app.models import Run
from sessions_app.db import threads

SESSION_HEADER = "Mcp-Session-Id"
CAPABILITIES = types.ServerCapabilities(tools=types.ToolsCapability())
# Later revisions cancel by closing the stream, which no server can tell from a lost connection. A client that asks is
# sent to the handshake, where it can both cancel and resume. One that insists is served, but cannot cancel.
OFFERED = list(versions.HANDSHAKE_PROTOCOL_VERSIONS)
OVERTAKING_PAUSES = (0.05, 0.1, 0.25, 0.6)  # In seconds: how long a cancel looks for a call that it has overtaken.


class McpView(ProtocolView):
    request_id: Any = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if (origin := request.headers.get("Origin")) is not None:
            own = (app_settings.AGENTSITE_URL, f"{request.scheme}://{request.get_host()}")
            if not origin or origin not in (*own, *app_settings.AGENTSITE_CORS_ORIGINS):
                raise PermissionDenied("That origin is not this site's, and not in AGENTSITE_CORS_ORIGINS.")
        super().initial(request, *args, **kwargs)

    def post(self, request: Request) -> HttpResponseBase:
        body: Any = request.data
        self.request_id = body.get("id")
        message = messages.read(body, request.headers)
        if message.id is None:
            return self._hear(message)
        messages.validate_params(message)
        match message.method:
            case "initialize":
                return self._initialize(message)
            case "server/discover":
                result: types.Result = types.DiscoverResult(
                    supported_versions=OFFERED, capabilities=CAPABILITIES, instructions=tools.INSTRUCTIONS
                )
            case "ping":
                result = types.EmptyResult()
            case "tools/list":
                result = types.ListToolsResult(tools=[tools.describe(name) for name in self._agent_names()])
            case "tools/call":
                return self._call(message)
            case _:
                raise messages.no_such_method(message)
        return JsonResponse(messages.result(message, result))

    def get(self, request: Request) -> HttpResponseBase:
        """Go on with a call's stream. The server has nothing to say outside of one."""
        version = messages.version_of(request.headers)
        if not (last := request.headers.get("Last-Event-ID")) or version not in versions.HANDSHAKE_PROTOCOL_VERSIONS:
            raise MethodNotAllowed("GET", "Send MCP messages by POST. GET only resumes a stream, with Last-Event-ID.")
        at = streaming.Position.decode(last)
        message = Message(at.request_id, "tools/call", {"_meta": {"progressToken": at.progress_token}}, version)
        return self._stream(message, at.run_id, at.progress)

    def handle_exception(self, exc: Exception) -> Any:
        """Answer with a JSON-RPC error, whose message clients show, and with the API's status and headers."""
        if isinstance(exc, RpcError):
            return JsonResponse(messages.error(self.request_id, exc), status=exc.status)
        response = super().handle_exception(exc)
        code = types.INTERNAL_ERROR if response.status_code >= 500 else types.INVALID_REQUEST
        problem = RpcError(
            types.PARSE_ERROR if isinstance(exc, ParseError) else code, response.data["error"]["message"]
        )
        response.data = messages.error(self.request_id, problem)
        return response

    def _initialize(self, message: Message) -> HttpResponseBase:
        """The session's id is stored nowhere. It only tells one client's request ids from another's."""
        asked = message.params["protocolVersion"]
        agreed = asked if asked in versions.HANDSHAKE_PROTOCOL_VERSIONS else versions.LATEST_HANDSHAKE_VERSION
        result = types.InitializeResult(
            protocol_version=agreed,
            capabilities=CAPABILITIES,
            server_info=messages.SERVER,
            instructions=tools.INSTRUCTIONS,
        )
        return JsonResponse(messages.result(message, result), headers={SESSION_HEADER: secrets.token_hex(16)})

    def _call(self, message: Message) -> HttpResponseBase:
        name = message.params["name"]
        if (agent_name := next((each for each in self._agent_names() if tools.name_of(each) == name), None)) is None:
            raise RpcError(types.INVALID_PARAMS, f"There is no tool named {name[:200]!r}.")
        if not self.request.accepts("text/event-stream"):
            raise NotAcceptable("A tool's result is streamed. Send Accept: application/json, text/event-stream.")
        try:
            arguments = tools.Arguments(data=message.params.get("arguments") or {})
            arguments.is_valid(raise_exception=True)
            text, session_id = (arguments.validated_data[field] or "" for field in ("input", "session"))
            rate_limits.require_stream_room(self.caller)
            run = calls.start(self.caller, self.agents().get(name=agent_name), text, session_id, self._key_of(message))
        except calls.StillWaiting as still:
            result = tools.waits(still.run, still.waits, waiting.link(self.request, session_id), refused=True)
        except Exception as error:  # As a tool's error, the cause reaches the model that made the call.
            if (refused := errors.handle(error, self.get_exception_handler_context())) is None:
                raise
            result = tools.refusal(refused.data["error"]["message"])
        else:
            return self._stream(message, run.id)
        return JsonResponse(messages.result(message, result))

    def _stream(self, message: Message, run_id: str, progress: int = 0) -> HttpResponseBase:
        run = access.own(self.caller, Run.objects.select_related("session"), "session__owner").get(id=run_id)
        url = waiting.link(self.request, run.session_id)
        stream = streaming.CallStream(self.viewer, message, run, url, self._key_of(message), progress)
        return streams.respond_with_events(self.caller, stream.events())

    def _hear(self, notification: Message) -> HttpResponseBase:
        request_id = notification.params.get("requestId")
        if notification.method != "notifications/cancelled" or not messages.is_id(request_id):
            return HttpResponse(status=202)
        if not (key := self._key_of(Message(request_id, "tools/call", {}, notification.version))):
            return HttpResponse(status=202)
        if run_id := calls.in_flight(self.caller, key):
            runs.cancel_one(run_id)
            return HttpResponse(status=202)
        return StreamingHttpResponse(_cancel_once_started(self.caller, key), status=202)

    def _key_of(self, request: Message) -> str:
        """Name a request for a later cancel. Revisions without a handshake have no message for one."""
        if not request.has_handshake:
            return ""
        client = self.request.headers.get(SESSION_HEADER) or self.request.auth.digest  # type: ignore[union-attr]
        return "mcp:" + hashlib.sha256(json.dumps([client, request.id]).encode()).hexdigest()

    def _agent_names(self) -> list[str]:
        return list(self.agents().order_by("name").values_list("name", flat=True))


async def _cancel_once_started(caller: access.Caller, key: str) -> AsyncIterator[bytes]:
    """Look again for a call whose cancel came first, as it may on a connection of its own."""
    for seconds in OVERTAKING_PAUSES:
        await asyncio.sleep(seconds)
        if run_id := await threads.read(calls.in_flight, caller, key):
            with suppress(Run.DoesNotExist):
                await asyncio.shield(threads.write(runs.cancel_one, run_id))
            break
    yield b""
