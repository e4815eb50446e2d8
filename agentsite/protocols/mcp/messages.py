"""JSON-RPC messages, read and written as each revision of the protocol has them."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import pydantic
from mcp import types
from mcp.shared import inbound
from mcp.types import methods
from mcp.types import version as versions

from sessions_app.text import clean, clip

Json = dict[str, Any]

SERVER = types.Implementation(name="agentsite", title="Agentsite", version=metadata.version("agentsite"))
WITHOUT_HEADER = "2025-03-26"  # The last revision whose clients name no version in their requests.
LONGEST_ID = 200  # Of a request or a progress token, as text. Both come back in the header Last-Event-ID.


class RpcError(Exception):
    def __init__(self, code: int, message: str, status: int = 200, data: Any = None) -> None:
        super().__init__(message)
        self.code, self.status, self.data = code, status, data


@dataclass(frozen=True)
class Message:
    """A request, or with no `id` a notification. `version` is the revision that it is written in."""

    id: int | str | None
    method: str
    params: Json
    version: str

    @property
    def has_handshake(self) -> bool:
        return self.version in versions.HANDSHAKE_PROTOCOL_VERSIONS

    @property
    def progress_token(self) -> Any:
        return (self.params.get("_meta") or {}).get("progressToken")


def read(body: Json, headers: Mapping[str, str]) -> Message:
    """Check a message's envelope and headers. Raises RpcError."""
    method, params = body.get("method"), {} if body.get("params") is None else body["params"]
    if body.get("jsonrpc") != "2.0" or not isinstance(method, str) or not isinstance(params, dict):
        raise RpcError(types.INVALID_REQUEST, "Send one JSON-RPC 2.0 request or notification.", 400)
    if "id" in body and not is_id(body["id"]):
        raise RpcError(
            types.INVALID_REQUEST, f"An id is an integer, or a string of up to {LONGEST_ID} characters.", 400
        )
    version = versions.LATEST_HANDSHAKE_VERSION if method == "initialize" else version_of(headers)
    message = Message(body.get("id"), method, params, version)
    if message.id is not None and not message.has_handshake:
        verdict = inbound.classify_inbound_request(body, headers=headers)
        if isinstance(verdict, inbound.InboundLadderRejection):
            raise RpcError(verdict.code, verdict.message, 400, verdict.data)
    return message


def version_of(headers: Mapping[str, str]) -> str:
    version = headers.get(inbound.MCP_PROTOCOL_VERSION_HEADER, WITHOUT_HEADER)
    if rejection := inbound.unsupported_protocol_version_rejection(version, versions.KNOWN_PROTOCOL_VERSIONS):
        raise RpcError(rejection.code, rejection.message, 400, rejection.data)
    return version


def validate_params(request: Message) -> None:
    try:
        methods.validate_client_request(request.method, request.version, request.params or None)
    except KeyError:
        raise no_such_method(request) from None
    except pydantic.ValidationError as error:
        causes = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5]]
        raise RpcError(types.INVALID_PARAMS, " ".join(causes)) from None
    if request.progress_token is not None and not is_id(request.progress_token):
        raise RpcError(types.INVALID_PARAMS, f"A progressToken is an integer, or up to {LONGEST_ID} characters.")


def no_such_method(request: Message) -> RpcError:
    """After a handshake, 404 would tell the client that its session is gone."""
    status = 200 if request.has_handshake else 404
    return RpcError(types.METHOD_NOT_FOUND, f"This server has no method {request.method[:100]!r}.", status)


def is_id(value: Any) -> bool:
    fits = type(value) in (int, str) and len(str(value)) <= LONGEST_ID
    return fits and clean(str(value)) == str(value)


def result(request: Message, value: types.Result) -> Json:
    """Return the response, with only the fields that the request's revision knows."""
    if not request.has_handshake:
        value.meta = {types.SERVER_INFO_META_KEY: _dump(SERVER)}
    shaped = methods.serialize_server_result(request.method, request.version, _dump(value))
    return {"jsonrpc": "2.0", "id": request.id, "result": shaped}


def error(request_id: Any, problem: RpcError) -> Json:
    described = {"code": problem.code, "message": clean(clip(str(problem), 2000))}
    data = {} if problem.data is None else {"data": problem.data}
    return {"jsonrpc": "2.0", "id": request_id if is_id(request_id) else None, "error": described | data}


def progress(request: Message, count: int, text: str) -> Json:
    params = {"progressToken": request.progress_token, "progress": count, "message": text}
    return {"jsonrpc": "2.0", "method": "notifications/progress", "params": params}


def _dump(value: pydantic.BaseModel) -> Json:
    return value.model_dump(mode="json", by_alias=True, exclude_none=True)
