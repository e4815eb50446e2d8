"""audit/"""

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.decorators import action
from rest_framework.fields import ChoiceField, DateTimeField
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Query, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import IsAdministrator, Resource
from agentsite.http import downloads
from runs_app.audit import reading
from runs_app.models import AuditEntry


class AuditQuery(Query):
    actor = Text(required=False, help_text="A user's name at the time, or OWNER/END_USER.")
    action = Text(required=False, help_text="Such as agent.published.")
    target = Text(required=False)
    created_after = DateTimeField(required=False)
    created_before = DateTimeField(required=False)


class AuditExportQuery(AuditQuery):
    format = ChoiceField(list(reading.CONTENT_TYPES), default="jsonl")


class Audit(Resource[AuditEntry]):
    queryset = AuditEntry.objects.none()
    serializer_class = serializer_for(reading.payload)
    permission_classes = [IsAuthenticated, IsAdministrator]

    @extend_schema(parameters=[AuditQuery])
    def list(self, request: Request) -> Response:
        """Who did what, newest first. For staff."""
        return self.page(reading.entries(**self.query(AuditQuery)), self.serializer_class)

    @extend_schema(
        parameters=[AuditExportQuery],
        responses={(200, "application/jsonl"): OpenApiTypes.STR, (200, "text/csv"): OpenApiTypes.STR},
    )
    @action(["GET"], detail=False)
    def export(self, request: Request) -> StreamingHttpResponse:
        """All the entries that match, as one file."""
        filters = self.query(AuditExportQuery)
        kind = filters.pop("format")
        response = StreamingHttpResponse(reading.export(kind, **filters))
        return downloads.inert(response, f"audit.{kind}", reading.CONTENT_TYPES[kind])


router = SimpleRouter()
router.register("audit", Audit, "audit")
