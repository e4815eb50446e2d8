from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError as BadValue
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.fields import IntegerField
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response


class Pages(CursorPagination):
    """In the order that the queryset already has."""

    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        self.ordering = queryset.query.order_by
        with _blaming_cursor():
            return super().paginate_queryset(queryset, request, view)

    def ahead(self, rows: Any, request: Request, by: str = "created_at") -> tuple[Any, int]:
        """Of rows that come newest first: those from the cursor on, and how many of them this page will read."""
        with _blaming_cursor():
            cursor = self.decode_cursor(request)
            if cursor and cursor.position is not None:
                rows = rows.filter(**{f"{by}__lt": cursor.position})
        return rows, (cursor.offset if cursor else 0) + self.get_page_size(request) + 1

    def get_page_size(self, request: Request) -> int:
        try:
            asked = IntegerField(min_value=1).run_validation(request.query_params.get("limit", self.page_size))
        except ValidationError as error:
            raise ValidationError({"limit": error.detail}) from None
        return int(min(asked, self.max_page_size))

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        cursor = {"name": "cursor", "schema": {"type": "string"}, "description": "From the `next` of the page before."}
        size = {"type": "integer", "minimum": 1, "default": self.page_size}
        limit = {"name": "limit", "schema": size, "description": f"Rows a page; {self.max_page_size} at the most."}
        return [parameter | {"in": "query"} for parameter in (cursor, limit)]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"results": schema, "next": {"type": ["string", "null"], "format": "uri"}}
        return {"type": "object", "required": list(properties), "properties": properties}


@contextmanager
def _blaming_cursor() -> Iterator[None]:
    try:
        yield
    except (NotFound, BadValue, ValueError, OverflowError):
        raise ValidationError({"cursor": "Take the cursor from the `next` of the page before."}) from None
