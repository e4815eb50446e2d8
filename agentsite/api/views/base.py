from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.fields import BooleanField
from rest_framework.permissions import BasePermission, IsAuthenticated
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from agentsite.api import errors
from agentsite.api.fields import Query
from agentsite.api.paging import Pages
from agentsite.api.parsing import AnyAccept, JsonParser
from agentsite.api.schema import Schema
from agentsite.auth.credentials import BearerAuthentication, Viewer
from agentsite.auth.rate_limits import RequestRate
from runs_app import access
from sessions_app.models import Session
from sessions_app.users import User

M = TypeVar("M", bound=Model)


class EveryonesQuery(Query):
    all = BooleanField(default=False, help_text="Everyone's, for staff and reviewers.")


class IsAdministrator(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return access.may_administer(request.user)


class Resource(GenericViewSet[M]):
    """The base of every API view. It names its own policies, whatever a project's REST_FRAMEWORK says."""

    authentication_classes = [BearerAuthentication, SessionAuthentication]
    permission_classes: Sequence[Any] = [IsAuthenticated]
    throttle_classes = [RequestRate]
    parser_classes: Sequence[Any] = [JsonParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class: Any = AnyAccept
    pagination_class: Any = Pages
    filter_backends = ()
    versioning_class = None
    schema = Schema()
    lookup_value_regex = r"\w+"

    @classmethod
    def as_view(cls, actions: Any = None, **options: Any) -> Any:
        """Opt out of ATOMIC_REQUESTS: each action is a transaction of its own."""
        return non_atomic_requests(super().as_view(actions, **options))

    def get_exception_handler(self) -> Any:
        return errors.handle

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def viewer(self) -> Viewer:
        digest = getattr(self.request.auth, "digest", "")
        return Viewer(self.user, digest, "" if digest else self.request.session.session_key or "")

    def options(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Response:
        """The header Allow says it all. DRF's own answer needs one serializer for each view."""
        return Response(status=204)

    def body(self, serializer: type[Serializer[Any]], partial: bool = False) -> dict[str, Any]:
        return _validated(serializer(data=self.request.data, partial=partial))

    def query(self, serializer: type[Serializer[Any]]) -> dict[str, Any]:
        return _validated(serializer(data=self.request.query_params.dict()))

    def page(self, rows: QuerySet[Any], serializer: type[Serializer[Any]]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)

    def require(self, rule: Callable[[User, Session], bool], session: Session) -> None:
        if not rule(self.user, session):
            raise PermissionDenied("You may read this session, but not do that to it.")

    def visible(self, rows: QuerySet[M], owner: str, everyones: bool) -> QuerySet[M]:
        """The caller's own rows, by the path to their owner; or with `everyones` all that they may read."""
        return access.readable(self.user, rows, owner) if everyones else rows.filter(**{owner: self.user})

    def wants_all(self, query: dict[str, Any]) -> bool:
        """Take `all` out of the query."""
        if (wanted := bool(query.pop("all"))) and not access.may_review(self.user):
            raise PermissionDenied("Only staff and reviewers may pass all=true.")
        return wanted


class SessionResource(Resource[Session]):
    """Routes under sessions/ID/."""

    queryset = Session.objects.none()

    def get_queryset(self) -> QuerySet[Session]:
        return access.readable_sessions(self.user)

    def session(self, rule: Callable[[User, Session], bool] | None = None) -> Session:
        """The session in the URL, if the caller may read it and passes the rule."""
        session = self.readable(Session.objects.defer("metadata").get(id=self.kwargs["pk"]))
        if rule:
            self.require(rule, session)
        return session

    def readable(self, session: Session) -> Session:
        if not access.may_read(self.user, session):
            raise Session.DoesNotExist
        return session


def _validated(serializer: Serializer[Any]) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
