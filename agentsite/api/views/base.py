from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.fields import BooleanField
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from agentsite.api import end_user_routes
from agentsite.api.endpoint import Endpoint
from agentsite.api.fields import ProjectName, Query
from agentsite.api.paging import Pages
from agentsite.api.schema import Schema
from agentsite.auth.credentials import BearerAuthentication
from runs_app import access
from sessions_app.models import Session
from sessions_app.users import User

M = TypeVar("M", bound=Model)


class EveryonesQuery(Query):
    all = BooleanField(default=False, help_text="Everyone's, for staff and reviewers.")


class ScopeQuery(EveryonesQuery):
    project = ProjectName(required=False, help_text="All of that project's, whoever owns them.")
    shared = BooleanField(default=False, help_text="Those that others have shared with the caller.")


class IsAdministrator(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return access.may_administer(request.user)


class Resource(Endpoint, GenericViewSet[M]):
    """The base of the REST API's views. An end user gets only what `end_user_routes` names."""

    authentication_classes = [BearerAuthentication, SessionAuthentication]
    pagination_class: Any = Pages
    filter_backends = ()
    schema = Schema()
    lookup_value_regex = r"\w+"

    @classmethod
    def as_view(cls, actions: Any = None, **options: Any) -> Any:
        """Opt out of ATOMIC_REQUESTS: each action is a transaction of its own."""
        return non_atomic_requests(super().as_view(actions, **options))

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if isinstance(caller := self.caller, access.EndUser):
            end_user_routes.require_allowed(request, caller.agents)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(response, Response) and not response.exception and isinstance(self.caller, access.EndUser):
            response.data = end_user_routes.shown(request, response.data)
        return super().finalize_response(request, response, *args, **kwargs)

    @property
    def user(self) -> User:
        """The caller, on the routes that are for users alone."""
        if isinstance(caller := self.caller, access.EndUser):
            raise PermissionDenied("An end user's token may not do that.")
        return caller

    def options(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Response:
        """The header Allow says it all. DRF's own answer needs one serializer for each view."""
        return Response(status=204)

    def body(self, serializer: type[Serializer[Any]], partial: bool = False) -> dict[str, Any]:
        return _validated(serializer(data=self.request.data, partial=partial, context={"caller": self.caller}))

    def query(self, serializer: type[Serializer[Any]]) -> dict[str, Any]:
        return _validated(serializer(data=self.request.query_params.dict(), context={"caller": self.caller}))

    def page(self, rows: QuerySet[Any], serializer: type[Serializer[Any]]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)

    def require(self, rule: Callable[[access.Caller, Session], bool], session: Session) -> None:
        if not rule(self.caller, session):
            raise PermissionDenied("You may read this session, but not do that to it.")

    def visible(self, rows: QuerySet[M], owner: str, everyones: bool) -> QuerySet[M]:
        """The caller's own rows, by the path to their owner; or with `everyones` all that they may read."""
        return (access.readable if everyones else access.own)(self.caller, rows, owner)

    def listed(self, rows: QuerySet[M], owner: str, query: dict[str, Any], everyones: bool = False) -> QuerySet[M]:
        """Take the fields of `ScopeQuery` out of the query, and return the rows that they ask for."""
        everyones, project = self.wants_all(query) or everyones, query.pop("project", None)
        if query.pop("shared"):
            rows, everyones = access.shared_with(self.user, rows, owner), True
        if project:
            return access.in_project(self.caller, rows, owner, project)
        return self.visible(rows, owner, everyones)

    def wants_all(self, query: dict[str, Any]) -> bool:
        """Take `all` out of the query."""
        if (wanted := bool(query.pop("all"))) and not access.may_review(self.caller):
            raise PermissionDenied("Only staff and reviewers may pass all=true.")
        return wanted


class SessionResource(Resource[Session]):
    """Routes under sessions/ID/."""

    queryset = Session.objects.none()

    def get_queryset(self) -> QuerySet[Session]:
        return access.readable_sessions(self.caller)

    def session(self, rule: Callable[[access.Caller, Session], bool] | None = None) -> Session:
        """The session in the URL, if the caller may read it and passes the rule."""
        session = self.readable(Session.objects.defer("metadata").get(id=self.kwargs["pk"]))
        if rule:
            self.require(rule, session)
        return session

    def readable(self, session: Session) -> Session:
        if not access.may_read(self.caller, session):
            raise Session.DoesNotExist
        return session


def _validated(serializer: Serializer[Any]) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
