"""Between the SDK's client and its transport, where it shows what became of a request.

The client drops a reply that it cannot read and waits on, and gives most HTTP failures one error code. Here each of
these becomes an error reply that carries a Failure as its data, which no server can forge.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2
import mcp_types as types
import pydantic
from mcp.shared.message import SessionMessage

from runs_app.mcp.describing import shape
from runs_app.mcp.failures import Broken, Declined, Failure, Lost, Unreachable

STRAY_GRACE_SECONDS = 2

# The protocol asks for a 404, but servers built on the SDKs' examples answer 400 with these words.
_NO_SESSION = re.compile(r"no valid session id|server not initialized", re.IGNORECASE)


@dataclass
class _Request:
    method: str
    response: httpx2.Response | None = None


class Wire:
    def __init__(self, on_close: Callable[[], None]) -> None:
        self._on_close = on_close
        self._open: dict[str, _Request] = {}
        self._last_id = 0

    @asynccontextmanager
    async def around(self, transport: Any) -> AsyncIterator[Any]:
        self._to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](float("inf"))
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
        with self._to_client, incoming, outgoing, from_client:
            async with transport as (from_server, to_server), anyio.create_task_group() as pumps:
                pumps.start_soon(self._send, from_client, to_server)
                pumps.start_soon(self._receive, from_server)
                yield incoming, outgoing
                pumps.cancel_scope.cancel()

    async def note_response(self, response: httpx2.Response) -> None:
        """An event hook for the HTTP client."""
        posted = response.request.method == "POST" and not response.is_redirect
        sent = json.loads(await response.request.aread()) if posted else {}
        if "method" in sent and (request := self._open.get(str(sent.get("id")))):
            request.response = response

    async def _send(self, from_client: Any, to_server: Any) -> None:
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for item in from_client:
                match item.message:
                    case types.JSONRPCRequest(id=int(number), method=method):
                        self._open[str(number)], self._last_id = _Request(method), max(number, self._last_id)
                    case types.JSONRPCNotification(method="notifications/cancelled", params={"requestId": number}):
                        self._open.pop(str(number), None)
                await to_server.send(item)

    async def _receive(self, from_server: Any) -> None:
        with self._to_client, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            try:
                async for item in from_server:
                    self._sort(item)
            finally:
                self._on_close()

    def _sort(self, item: SessionMessage | Exception) -> None:
        if isinstance(item, Exception):
            self._unreadable(item)
            return
        if isinstance(reply := item.message, types.JSONRPCResponse | types.JSONRPCError):
            key = str(reply.id)
            if request := self._open.get(key):
                if isinstance(reply, types.JSONRPCError) and (failure := _failure(reply.error, request.response)):
                    self._fail(key, failure)
                    return
                del self._open[key]
            elif not (key.isdecimal() and len(key) < 20 and 0 < int(key) <= self._last_id):  # Else it is only late.
                self._stray(f"a reply to no request, {shape(reply.model_dump(exclude_unset=True))}")
        self._to_client.send_nowait(item)

    def _unreadable(self, error: Exception) -> None:
        causes = error.errors() if isinstance(error, pydantic.ValidationError) else []
        if not causes or causes[0]["type"] == "json_invalid":
            self._stray("a line that is not JSON")
            return
        # An error holds the whole message if it is about the message itself, or a field that the message lacks.
        whole = next((c["input"] for c in causes if len(c["loc"]) == 1 + (c["type"] == "missing")), None)
        if isinstance(whole, dict) and "method" not in whole and str(whole.get("id")) in self._open:
            self._fail(str(whole["id"]), _broken(shape(whole)))
        else:
            self._stray(shape(whole))

    def _stray(self, what: str) -> None:
        """It may be a careless print, so the calls in flight get a moment. Among several, none can be blamed."""
        suspects = [key for key, request in self._open.items() if request.method == "tools/call"]

        def give_up() -> None:
            unanswered = [key for key in suspects if key in self._open]
            for key in unanswered:
                self._fail(key, _broken(what) if len(unanswered) == 1 else Lost(f"sent {what}"))

        if suspects:
            asyncio.get_running_loop().call_later(STRAY_GRACE_SECONDS, give_up)

    def _fail(self, key: str, failure: Failure) -> None:
        del self._open[key]
        error = types.ErrorData(code=types.INTERNAL_ERROR, message=str(failure), data=failure)
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            self._to_client.send_nowait(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=int(key), error=error)))


def http_failure(status: int) -> Failure:
    """Return what an error status without a JSON-RPC body stands for."""
    advice = ": it needs a key in its headers, or OAuth" if status == 401 else ""
    return (Lost if status >= 500 else Declined)(f"answered with HTTP {status}{advice}")


def _failure(error: types.ErrorData, response: httpx2.Response | None) -> Failure | None:
    """What an error reply stands for, if the transport made it up."""
    if response is None:
        return _broken("text that is not UTF-8") if "undecodable text" in error.message else None
    status, kind = response.status_code, response.headers.get("content-type", "no content type").partition(";")[0]
    forgotten = status == 404 or (status == 400 and _NO_SESSION.search(error.message))
    if forgotten and "mcp-session-id" in response.request.headers:
        return Unreachable("has forgotten the session")
    if status >= 400 and error.message in ("Server returned an error response", "Not Found"):
        return http_failure(status)
    if error.code == types.PARSE_ERROR and error.message.startswith("Failed to parse"):
        try:
            return _broken(shape(json.loads(response.content)))
        except httpx2.StreamError:
            return _broken("an event that is not JSON-RPC")
        except (ValueError, RecursionError):
            return _broken("a body that is not JSON")
    if status == 202 or (status < 300 and kind.lower() not in ("application/json", "text/event-stream")):
        return _broken(f"HTTP {status} with {kind}")
    return None


def _broken(what: str) -> Broken:
    return Broken(f"broke the protocol: it sent {what}")
