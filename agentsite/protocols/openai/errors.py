"""Every error as {"error": {"message", "type", "param", "code"}}."""

import logging
from dataclasses import dataclass
from typing import Any

from django.http import JsonResponse
from rest_framework.response import Response

from agentsite.api import errors
from sessions_app.text import clip

logger = logging.getLogger(__name__)

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_CODES = {"authentication_failed": "invalid_api_key", "not_authenticated": "invalid_api_key"}
_CODES["throttled"] = "rate_limit_exceeded"
NO_RETRY = {"x-should-retry": "false"}  # The SDKs would send the request again after a 409, a 429 or a 5xx.


@dataclass
class Failure(Exception):
    status: int
    code: str
    message: str
    param: str | None = None

    def body(self) -> dict[str, Any]:
        kind = _TYPES.get(self.status, "server_error" if self.status >= 500 else "invalid_request_error")
        message = clip(self.message, errors.LONGEST_CAUSE * 2)
        return {
            "error": {"message": message, "type": kind, "param": self.param and self.param[:200], "code": self.code}
        }

    def response(self) -> JsonResponse:
        return JsonResponse(self.body(), status=self.status, headers=NO_RETRY)


def invalid(param: str, cause: str) -> Failure:
    return Failure(400, "invalid_value", f"{param}: {cause}", param)


def unsupported(param: str, cause: str = "This server does not support it.") -> Failure:
    return Failure(400, "unsupported_parameter", f"{param}: {cause}", param)


def gone() -> Failure:
    return Failure(404, "not_found", "The session was deleted, or this token may no longer read it.")


def handle(error: Exception, context: Any) -> Response:
    """Reshape the REST API's errors. The view's `params` give the protocol's own names for the actions' fields."""
    if isinstance(error, Failure):
        return Response(error.body(), error.status, headers=NO_RETRY)
    if (response := errors.handle(error, context)) is None:
        logger.error("A request to OpenAI's protocols failed", exc_info=error)
        return Response(
            Failure(500, "server_error", "Something went wrong. The server's log has the cause.").body(), 500
        )
    problem = response.data["error"]
    failure = Failure(response.status_code, _CODES.get(problem["code"], problem["code"]), problem["message"])
    for name, causes in problem.get("fields", {}).items():
        cause = " ".join(causes)
        param, cause = cause.split(": ", 1) if name == "settings" and ": " in cause else (name, cause)
        failure = invalid(context["view"].params.get(param, param), cause)
    response.data = failure.body()
    if (failure.status == 409 and failure.code != "conflict") or failure.code == "daily_cost":
        response["x-should-retry"] = "false"
    return response
