from typing import TypedDict

from django.db.models import QuerySet
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body, Number, Whole
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import Resource
from runs_app import access
from runs_app.actions import allowances
from runs_app.models import Allowance
from sessions_app.users import User


class AllowanceBody(Body):
    table = Allowance
    daily_cost = Number(required=False, allow_null=True, max_value=10**9, help_text="USD a UTC day.")
    concurrent_runs = Whole(required=False, allow_null=True, min_value=0, max_value=10**6)


class AllowanceShape(TypedDict):
    user: str
    daily_cost: float | None
    concurrent_runs: int | None
    spent_today: float


def _allowance(user: User) -> AllowanceShape:
    row = user.allowance if hasattr(user, "allowance") else Allowance(user=user)
    caps = row.daily_cost, row.concurrent_runs
    return {"user": user.username, "daily_cost": caps[0], "concurrent_runs": caps[1], "spent_today": row.spent_today()}


class Allowances(Resource[User]):
    """A user's caps, by user name. Everyone reads their own; staff read and set anyone's."""

    queryset = User.objects.none()
    serializer_class = serializer_for(_allowance)
    lookup_field = "username"
    lookup_value_regex = r"[\w.@+-]+"

    def get_queryset(self) -> QuerySet[User]:
        return access.readable_accounts(self.user).select_related("allowance")

    def retrieve(self, request: Request, username: str) -> Response:
        return Response(_allowance(self.get_object()))

    @extend_schema(request=AllowanceBody)
    def partial_update(self, request: Request, username: str) -> Response:
        if not access.may_administer(self.user):
            raise PermissionDenied("Only staff set caps.")
        allowances.change(self.get_object(), **self.body(AllowanceBody))
        return Response(_allowance(self.get_object()))
