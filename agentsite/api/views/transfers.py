"""sessions/ID/export/ and sessions/import/"""

from django.http import HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.decorators import action
from rest_framework.fields import ChoiceField
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import ProjectName, Query
from agentsite.api.parsing import body_file
from agentsite.api.schema import extend_schema
from agentsite.api.serializers import SessionOut
from agentsite.api.views.base import SessionResource
from agentsite.conf import app_settings
from agentsite.http import downloads
from runs_app import audit, payloads
from runs_app.actions import imports
from runs_app.trajectories.exporting import as_lines
from runs_app.trajectories.markdown import as_markdown
from sessions_app.models import Session

JSON_LINES = "application/jsonl"


class ExportQuery(Query):
    format = ChoiceField(["jsonl", "markdown"], default="jsonl")


class ImportQuery(Query):
    project = ProjectName(required=False, help_text="The project to put the session in.")


class Transfers(SessionResource):
    @extend_schema(
        parameters=[ExportQuery],
        responses={(200, JSON_LINES): OpenApiTypes.STR, (200, "text/markdown"): OpenApiTypes.STR},
    )
    @action(["GET"], detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """The branch up to the head, with its state and files."""
        session, kind = self.session(), self.query(ExportQuery)["format"]
        audit.record_export("session", session.id, format=kind)
        if kind == "markdown":
            return downloads.inert(
                StreamingHttpResponse(as_markdown(session)), f"{pk}.md", "text/markdown; charset=utf-8"
            )
        return downloads.inert(StreamingHttpResponse(as_lines(session)), f"{pk}.jsonl", JSON_LINES)

    @extend_schema(
        parameters=[ImportQuery], request={"application/octet-stream": OpenApiTypes.BINARY}, responses={201: SessionOut}
    )
    @action(["POST"], detail=False, url_path="import")
    def restore(self, request: Request) -> Response:
        """Make a session of an export. A bad or cut-off file is refused by its line, and nothing is stored."""
        project = self.query(ImportQuery).get("project")
        with body_file(request._request, app_settings.AGENTSITE_MAX_IMPORT_BYTES) as (file, _):
            session = imports.restore(self.user, file, project)
        return Response(
            payloads.session(Session.objects.select_related(*payloads.SESSION_RELATIONS).get(id=session.id)), 201
        )
