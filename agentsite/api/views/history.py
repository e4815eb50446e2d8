"""Reading a session's record."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api import streams
from agentsite.api.fields import Query, Text
from agentsite.api.schema import extend_schema
from agentsite.api.serializers import FrameOut, MessageOut, SnapshotOut, SnapshotWithStateOut, TurnOut
from agentsite.api.views.base import Resource, SessionResource
from runs_app import access
from runs_app.streams import frames
from runs_app.streams.watch import StartPosition
from sessions_app import tree
from sessions_app.models import Snapshot, Turn


class SnapshotQuery(Query):
    snapshot = Text(required=False, help_text="By default the head, with the open turn.")


class History(SessionResource):
    @extend_schema(parameters=[SnapshotQuery], responses=MessageOut(many=True))
    @action(["GET"], detail=True)
    def messages(self, request: Request, pk: str) -> Response:
        """The messages of one branch, oldest first."""
        session, wanted = self.session(), self.query(SnapshotQuery).get("snapshot")
        return self.page(tree.messages(tree.find(session, wanted).id if wanted else session.tip_id), MessageOut)

    @extend_schema(responses=TurnOut(many=True))
    @action(["GET"], detail=True)
    def turns(self, request: Request, pk: str) -> Response:
        """The turns of the session's own runs, oldest first."""
        return self.page(Turn.objects.filter(snapshot__session=self.session()).order_by("started_at", "index"), TurnOut)

    @extend_schema(responses=SnapshotOut(many=True))
    @action(["GET"], detail=True)
    def snapshots(self, request: Request, pk: str) -> Response:
        """The snapshots of all its branches, inherited ones too, oldest first."""
        rows = tree.snapshots(self.session()).select_related("turn").order_by("created_at", "depth")
        return self.page(rows, SnapshotOut)

    @extend_schema(parameters=[streams.AfterQuery], responses=FrameOut(many=True))
    @action(["GET"], detail=True)
    def events(self, request: Request, pk: str) -> Response:
        """The stored events, oldest first."""
        rows: Any = self.session().events.filter(seq__gt=self.query(streams.AfterQuery)["after"]).order_by("seq")
        return self.get_paginated_response(frames.of(self.paginate_queryset(rows) or []))

    @streams.documented
    @action(["GET"], detail=True)
    def stream(self, request: Request, pk: str) -> HttpResponseBase:
        """The session's events and deltas, from the start by default. It stays open."""
        session, after = self.session(), streams.resume_point(request)
        return streams.respond(self.caller, self.viewer.watch(session.id, after, StartPosition.of(session)))


class Snapshots(Resource[Snapshot]):
    queryset = Snapshot.objects.none()
    serializer_class = SnapshotWithStateOut

    def retrieve(self, request: Request, pk: str) -> Response:
        """One snapshot, with its state."""
        snapshot = tree.find_among(access.readable_sessions(self.user), pk)
        return Response(SnapshotWithStateOut(snapshot).data)
