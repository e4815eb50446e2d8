"""What the site's named resources share: their addresses, and who may change them."""

from typing import Any, TypeVar

from django.db.models import Model
from rest_framework.permissions import SAFE_METHODS, IsAuthenticated
from rest_framework.request import Request

from agentsite.api.views.base import Resource
from runs_app import access

M = TypeVar("M", bound=Model)


class IsAdministratorOrReader(IsAuthenticated):
    """Staff write, and users read."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if request.method in SAFE_METHODS:
            return super().has_permission(request, view)
        return access.may_administer(request.user)


class NamedResource(Resource[M]):
    lookup_field = "name"
    lookup_value_regex = r"[^/\x00]+"
