"""Every error as {"error": {"code", "message", "fields"?}}."""

import logging
from typing import Any, NotRequired, TypedDict

from django.core import exceptions as django
from django.db import IntegrityError, InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions as drf
from rest_framework.response import Response

from runs_app import access
from sessions_app.errors import Conflict, Refusal, TooLarge, TooMany
from sessions_app.text import clean, clip

logger = logging.getLogger(__name__)

STATUSES: dict[type[Refusal], int] = {Conflict: 409, TooLarge: 413, TooMany: 429}
MOST_CAUSES, LONGEST_CAUSE = 20, 1000  # A cause may quote the input, which may be megabytes.
# For end users, in the place of words that give their owner's figures.
_CAPS = {
    "daily_cost": "The limit for today (UTC) has been reached.",
    "concurrent_runs": "Too many runs are under way. Wait, or cancel one.",
}


class Problem(TypedDict):
    code: str
    message: str
    fields: NotRequired[dict[str, list[str]]]


class ErrorShape(TypedDict):
    error: Problem


def handle(error: Exception, context: Any) -> Response | None:
    match error:
        case TooMany(code=code) if code in _CAPS and _is_end_users(context):
            return Response(_body(code, _CAPS[code]), 429)
        case django.ValidationError(error_dict={"model": _} | {"budget": _}) if _is_end_users(context):
            logger.warning("An end user's request was refused: %s", " ".join(error.messages))
            return _invalid(["The agent is not set up to answer. The server's log has the cause."])
        case Refusal():
            return Response(_body(error.code, error.message), STATUSES[type(error)])
        case django.ValidationError():
            return _invalid(error.message_dict if hasattr(error, "error_dict") else error.messages)
        case drf.ValidationError():
            return _invalid(error.detail)
        case Http404() | django.ObjectDoesNotExist():
            return Response(_body("not_found", "There is no such thing, or it is not yours."), 404)
        case django.PermissionDenied():
            return Response(_body("permission_denied", str(error)), 403)
        case django.RequestDataTooBig():
            return Response(_body("body_too_large", "The body is too large."), 413)
        case django.TooManyFieldsSent():
            return _invalid(["The query has too many parameters."])
        case drf.UnsupportedMediaType():
            return Response(_body(error.default_code, f"{error.detail} Send Content-Type: application/json."), 415)
        case drf.APIException():
            headers = {
                "WWW-Authenticate": getattr(error, "auth_header", None),
                "Retry-After": getattr(error, "wait", None),
            }
            sent = {name: str(value) for name, value in headers.items() if value}
            return Response(_body(error.default_code, str(error.detail)), error.status_code, headers=sent)
        case IntegrityError():
            logger.warning("A request lost a race: %s", error)
            return Response(_body("conflict", "Something that the request names changed meanwhile. Try again."), 409)
        case OperationalError() | InterfaceError():
            logger.warning("A request could not use the database: %s", error)
            body = _body("database_unavailable", "The database is unavailable. Try again shortly.")
            return Response(body, 503, headers={"Retry-After": "1"})
    return None


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(_body("not_found", "There is no such route."), status=404)
    return defaults.page_not_found(request, exception, "agentsite/errors/404.html")


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(_body("server_error", "Something went wrong. The server's log has the cause."), status=500)
    return defaults.server_error(request, "agentsite/errors/500.html")


def _is_end_users(context: Any) -> bool:
    return isinstance(context["request"].user, access.EndUser)


def _invalid(detail: Any) -> Response:
    if not isinstance(detail, dict):
        return Response(_body("invalid", " ".join(_messages(detail))), 400)
    fields = {clean(str(name)): _messages(causes) for name, causes in detail.items()}
    body = _body("invalid", " ".join(f"{name}: {' '.join(causes)}" for name, causes in fields.items()))
    body["error"]["fields"] = fields
    return Response(body, 400)


def _messages(detail: Any) -> list[str]:
    if isinstance(detail, dict):
        return [f"{clean(str(place))}: {cause}" for place, inner in detail.items() for cause in _messages(inner)]
    if isinstance(detail, list):
        return [cause for inner in detail[:MOST_CAUSES] for cause in _messages(inner)]
    return [clean(clip(str(detail), LONGEST_CAUSE))]


def _body(code: str, message: str) -> ErrorShape:
    return {"error": {"code": code, "message": clean(message)}}
