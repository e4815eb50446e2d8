"""What the views of all protocols share."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, HttpResponseBase
from django.utils.module_loading import import_string
from django.views.decorators.csrf import csrf_exempt

from agentsite.api.endpoint import Endpoint
from runs_app import access
from runs_app.models import Agent


class ProtocolView(Endpoint):
    """A view for users and end users alike. It takes no cookie, and is no part of the OpenAPI schema."""

    schema = None

    def agents(self) -> QuerySet[Agent]:
        """Those with which the caller may start a session."""
        return access.usable_agents(self.caller, Agent.objects.active())


def lazy(dotted_path: str) -> Callable[..., HttpResponseBase]:
    """Return a view that imports its class at the first request, so that an unused protocol costs no memory."""
    load = cache(lambda: import_string(dotted_path).as_view())

    @csrf_exempt
    @non_atomic_requests
    def view(request: HttpRequest, **route: Any) -> HttpResponseBase:
        response: HttpResponseBase = load()(request, **route)
        return response

    return view
