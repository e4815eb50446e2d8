"""tool-calls/, and sessions/ID/waiting/"""

from django.db.models import QuerySet
from rest_framework.decorators import action
from rest_framework.fields import ChoiceField
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body, Text, Whole
from agentsite.api.schema import extend_schema
from agentsite.api.serializers import ToolCallOut
from agentsite.api.views.base import Resource, ScopeQuery, SessionResource
from runs_app import access, payloads
from runs_app.actions import decisions
from runs_app.models import Decision, ToolCall
from runs_app.streams.waits import waiting_calls
from sessions_app.models import Session


class DecideBody(Body):
    decision = ChoiceField(Decision.Kind.values)
    text = Text(required=False, allow_blank=True, help_text="A note for the model, or the result of `answer`.")
    waiting_for = ChoiceField(ToolCall.Wait.values, required=False, help_text="409 unless the call waits for that.")
    wait_number = Whole(required=False, min_value=0, help_text="409 unless it is the call's, as you read it.")


class CallQuery(ScopeQuery):
    status = ChoiceField(ToolCall.Status.values, required=False)
    session = Text(required=False)
    run = Text(required=False)


class ToolCalls(Resource[ToolCall]):
    queryset = ToolCall.objects.select_related(*payloads.CALL_RELATIONS).prefetch_related("decisions")
    serializer_class = ToolCallOut

    def get_queryset(self) -> QuerySet[ToolCall]:
        return access.readable_calls(self.caller, self.queryset.all())

    @extend_schema(parameters=[CallQuery])
    def list(self, request: Request) -> Response:
        """The caller's calls, or those of a session or run that they may read, oldest first.

        An evaluation's calls show only for their session or run.
        """
        query = self.query(CallQuery)
        named = "session" in query or "run" in query
        if query["shared"] or "project" in query:
            rows = self.listed(self.queryset.all(), "session__owner", query)
        else:
            del query["shared"]
            rows = access.readable_calls(self.caller, self.queryset.all(), self.wants_all(query) or named)
        if not named:
            rows = rows.exclude(session__purpose=Session.Purpose.EVALUATION)
        return self.page(rows.filter(**query).order_by("created_at", "id"), ToolCallOut)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(payloads.call(self.get_object()))

    @extend_schema(request=DecideBody)
    @action(["POST"], detail=True)
    def decide(self, request: Request, pk: str) -> Response:
        """Run a call that waits, refuse it, or give its result."""
        return Response(payloads.call(decisions.decide(self.get_object().id, self.caller, **self.body(DecideBody))))


class SessionCalls(SessionResource):
    @extend_schema(responses=ToolCallOut(many=True))
    @action(["GET"], detail=True)
    def waiting(self, request: Request, pk: str) -> Response:
        """The calls that wait for a person or a client, in the session and in its subagents, oldest first."""
        rows = waiting_calls(self.session().id).select_related(*payloads.CALL_RELATIONS)
        return self.page(rows.prefetch_related("decisions"), ToolCallOut)
