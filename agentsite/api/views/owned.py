"""Resources that each belong to one user, who alone sees them."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.utils import extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body
from agentsite.api.schema import PayloadSerializer, extend_schema
from agentsite.api.views.base import Resource

M = TypeVar("M", bound=Model)


class Owned(Resource[M]):
    """Subclasses give `save` and `remove`, which call their actions."""

    queryset: QuerySet[M]
    serializer_class: type[PayloadSerializer]
    body_class: type[Body]

    def get_queryset(self) -> QuerySet[M]:
        return self.queryset.filter(owner=self.user.pk).order_by("-created_at", "-id")

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), self.serializer_class)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.serializer_class(self.get_object()).data)

    def create(self, request: Request) -> Response:
        return Response(self._change(self.queryset.model(owner=self.user), self.body(self.body_class)), 201)

    def partial_update(self, request: Request, pk: str) -> Response:
        return Response(self._change(self.get_object(), self.body(self.body_class, partial=True)))

    def destroy(self, request: Request, pk: str) -> Response:
        self.remove(self.get_object())
        return Response(status=204)

    def save(self, row: M) -> Any:
        """Returns the answer."""
        raise NotImplementedError

    def remove(self, row: M) -> None:
        raise NotImplementedError

    def _change(self, row: M, fields: dict[str, Any]) -> Any:
        for name, value in fields.items():
            setattr(row, name, value)
        return self.save(row)


def documented(body: type[Body], out: type[PayloadSerializer]) -> Any:
    return extend_schema_view(
        create=extend_schema(request=body, responses={201: out}), partial_update=extend_schema(request=body)
    )
