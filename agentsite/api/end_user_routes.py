"""The routes that an end user's token may use. Any other route, field or parameter is refused."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request

from runs_app import end_user_view as view
from runs_app.actions.end_users import WRITABLE


@dataclass(frozen=True)
class Route:
    """`shown` makes the end user's JSON of each row in the answer. Streams are filtered by `Viewer.watch`."""

    shown: Callable[[Any], Mapping[str, Any] | None] | None = None
    query: Collection[str] = ()
    body: Collection[str] | None = ()  # None for a body that is no JSON.


_PAGE = ("cursor", "limit")
_SESSION_FILTERS = ("order", "status", "created_after", "created_before")

# By the method and the name of the URL.
ROUTES = {
    ("GET", "session-list"): Route(view.session, (*_PAGE, *_SESSION_FILTERS)),
    ("POST", "session-list"): Route(view.session, body=WRITABLE["session"]),
    ("GET", "session-detail"): Route(view.session),
    ("PATCH", "session-detail"): Route(view.session, body=("agent", "title")),
    ("DELETE", "session-detail"): Route(),
    ("POST", "session-cancel"): Route(view.session),
    ("PUT", "session-state"): Route(view.session, body=("state",)),
    ("GET", "session-history-messages"): Route(view.message, _PAGE),
    ("GET", "session-history-events"): Route(view.frame, (*_PAGE, "after")),
    ("GET", "session-history-stream"): Route(query=("after",)),
    ("GET", "session-runs-runs"): Route(view.run, _PAGE),
    ("POST", "session-runs-runs"): Route(view.run, body=(*WRITABLE["run"], "stream")),
    ("GET", "session-calls-waiting"): Route(view.call, _PAGE),
    ("PUT", "file"): Route(dict, body=None),
    ("GET", "run-list"): Route(view.run, (*_PAGE, "status", "end_reason")),
    ("GET", "run-detail"): Route(view.run, ("wait",)),
    ("GET", "run-stream"): Route(query=("after",)),
    ("POST", "run-cancel"): Route(view.run),
    ("GET", "run-feedback-feedback"): Route(view.feedback, _PAGE),
    ("POST", "run-feedback-feedback"): Route(view.feedback, body=("score", "comment")),
    ("DELETE", "run-feedback-feedback"): Route(),
    ("GET", "tool-call-list"): Route(view.call, (*_PAGE, "status", "session", "run")),
    ("GET", "tool-call-detail"): Route(view.call),
    ("POST", "tool-call-decide"): Route(view.call, body=("decision", "text", "waiting_for", "wait_number")),
}


def require_allowed(request: Request, agents: Collection[str]) -> None:
    """Raise PermissionDenied unless an end user may make this request. `agents` are those of their token."""
    if (route := _route(request)) is None:
        raise PermissionDenied("An end user's token may not do that.")
    body: Any = {} if route.body is None else request.data
    refused = [name for name in request.query_params if name not in route.query]
    if refused := refused + [name for name in body if name not in (route.body or ())]:
        raise PermissionDenied(f"An end user's token may not pass {refused[0][:100]!r} here.")
    if "agent" in body and body["agent"] not in list(agents):  # Before it is looked up, which would tell if it exists.
        raise PermissionDenied("This token is not for that agent.")


def shown(request: Request, data: Any) -> Any:
    """Return what an end user sees of a successful answer."""
    route = _route(request)
    if route is None or route.shown is None:
        return None
    if "results" not in data:
        return route.shown(data)
    return {"results": [seen for row in data["results"] if (seen := route.shown(row))], "next": data["next"]}


def _route(request: Request) -> Route | None:
    return ROUTES.get((str(request.method), str(request.resolver_match and request.resolver_match.url_name)))
