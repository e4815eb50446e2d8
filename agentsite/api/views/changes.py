"""sessions/ID/diff/ and merge/"""

from typing import Any, NotRequired, TypedDict

from django.core.exceptions import ValidationError
from django.http import HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.decorators import action
from rest_framework.fields import Field
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, Query, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.serializers import SessionOut
from agentsite.api.views.base import SessionResource
from agentsite.http import downloads
from runs_app import access, audit, payloads
from runs_app.actions import merges
from sessions_app import patches, tree
from sessions_app.models import Session, Snapshot

PATCH = "text/x-diff"
MOST_PATHS = 1000


class DiffQuery(Query):
    def get_fields(self) -> dict[str, "Field[Any, Any, Any, Any]"]:
        """`from` cannot be the name of an attribute."""
        return {"from": Text(help_text="A snapshot."), "to": Text(required=False, help_text="By default the head.")}


class MergeBody(Body):
    snapshot = Text(help_text="Of one of the session's branches, or of a session that shares history with it.")
    head = Text(required=False, allow_null=True, help_text="Refuse if the session's head is not this snapshot.")


class MergeProblem(TypedDict):
    code: str
    message: str
    paths: NotRequired[list[str]]


class MergeErrorShape(TypedDict):
    error: MergeProblem


def _conflict(error: merges.MergeConflict) -> MergeErrorShape:
    return {"error": {"code": error.code, "message": error.message, "paths": error.paths[:MOST_PATHS]}}


class Changes(SessionResource):
    @extend_schema(parameters=[DiffQuery], responses={(200, PATCH): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def diff(self, request: Request, pk: str) -> HttpResponseBase:
        """What changed between two snapshots, as a patch for `git apply`, without `.git` and ignored paths."""
        session, query = self.session(), self.query(DiffQuery)
        before = self._snapshot(query, "from")
        after = self._snapshot(query, "to") if "to" in query else session.head
        audit.record_export("workspace", pk, format="patch", snapshot=after.id)
        changed = patches.changed(before.files_id, after.files_id)
        return downloads.inert(StreamingHttpResponse(patches.stream(changed.files)), f"{pk}.patch", PATCH)

    @extend_schema(request=MergeBody, responses={200: SessionOut, 409: serializer_for(_conflict)})
    @action(["POST"], detail=True)
    def merge(self, request: Request, pk: str) -> Response:
        """Merge the files of a branch or a fork, line by line, in a new snapshot. A conflict changes nothing."""
        session, body = self.session(access.may_write), self.body(MergeBody)
        try:
            merges.merge(session.id, self._snapshot(body, "snapshot"), body.get("head"))
        except merges.MergeConflict as error:
            return Response(_conflict(error), 409)
        return Response(payloads.session(Session.objects.select_related(*payloads.SESSION_RELATIONS).get(id=pk)))

    def _snapshot(self, given: dict[str, Any], name: str) -> Snapshot:
        try:
            return tree.find_among(self.get_queryset(), given[name])
        except Snapshot.DoesNotExist:
            raise ValidationError({name: "You have no such snapshot, or its turn has not ended yet."}) from None


router = SimpleRouter()
router.register("sessions", Changes, "session-changes")
