"""runs/, and sessions/ID/runs/"""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.http import HttpResponseBase, StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.fields import ChoiceField, FloatField
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api import streams
from agentsite.api.fields import (
    AgentName,
    Body,
    BudgetField,
    Flag,
    Many,
    ModelName,
    Object,
    Options,
    Query,
    Text,
    VersionNumber,
    Whole,
)
from agentsite.api.schema import extend_schema
from agentsite.api.serializers import RunOut
from agentsite.api.views.base import Resource, ScopeQuery, SessionResource
from agentsite.auth import rate_limits
from agentsite.auth.credentials import Viewer
from runs_app import access, end_user_view, payloads
from runs_app.actions import client_tools, comparisons, runs
from runs_app.models import Feedback, Run
from runs_app.streams.runs import wait_until_settled
from runs_app.streams.watch import StartPosition
from sessions_app.db import threads
from sessions_app.models import Session


class ClientToolBody(Body):
    name = Text()
    description = Text(allow_blank=True, default="")
    parameters = Options(default=lambda: {"type": "object", "properties": {}}, help_text="A JSON Schema.")


class RunBody(Body):
    input = Text(allow_blank=True, help_text="It may be empty if there are attachments.")
    model = ModelName(required=False, allow_null=True, help_text="For this run only.")
    agent = AgentName(required=False, allow_null=True, help_text="For this run only.")
    agent_version = VersionNumber(required=False, allow_null=True)
    mode = ChoiceField([Run.Mode.CHAT.value, Run.Mode.GOAL.value], required=False)
    budget = BudgetField(required=False, help_text="It can lower the limits that the agent sets, never raise them.")
    on_busy = ChoiceField(["queue", "steer", "interrupt", "reject"], required=False)
    attachments = Many(child=Text(), required=False, max_length=100, help_text="Paths in the workspace.")
    priority = Whole(required=False, min_value=-100, max_value=0, help_text="Below 0, it lets others go first.")
    context = Object(required=False, help_text="For tools and hooks, over the session's.")  # type: ignore[assignment]
    instructions = Text(required=False, allow_blank=True, help_text="They follow the agent's and the session's.")
    output_schema = Options(required=False, allow_null=True, help_text="A JSON Schema that the answer must fit.")
    client_tools = Many(
        child=ClientToolBody(), required=False, max_length=client_tools.MOST, help_text="Tools that you run yourself."
    )
    stream = Flag(required=False, help_text="Answer with the run's stream.")


class RetryBody(Body):
    model = ModelName(required=False, allow_null=True)
    budget = BudgetField(required=False, help_text="Limits that take the place of those that the run was sent with.")
    session = Text(required=False, help_text="A fork from where the run stopped, to go on there.")


class ReplayBody(Body):
    model = ModelName(required=False, allow_null=True)
    agent = AgentName(required=False, allow_null=True)
    agent_version = VersionNumber(required=False, allow_null=True)
    isolated = Flag(required=False, help_text="Treat its calls as an evaluation does, so that none waits for a person.")


class RunQuery(ScopeQuery):
    status = ChoiceField(Run.Status.values, required=False)
    end_reason = ChoiceField(Run.Reason.values, required=False)
    feedback = ChoiceField([1, -1], required=False, help_text="Those to which somebody gave this score.")


class WaitQuery(Query):
    wait = FloatField(min_value=0, max_value=60, default=0, help_text="Seconds to wait for it to end or to wait.")


class SessionRuns(SessionResource):
    @extend_schema(responses=RunOut(many=True))
    @action(["GET"], detail=True)
    def runs(self, request: Request, pk: str) -> Response:
        """The session's runs, oldest first."""
        return self.page(self.session().runs.select_related(*payloads.RUN_RELATIONS).order_by("seq"), RunOut)

    @extend_schema(
        request=RunBody,
        parameters=[OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER)],
        responses={202: RunOut, (200, "text/event-stream"): streams.STREAM},
    )
    @runs.mapping.post
    def send(self, request: Request, pk: str) -> HttpResponseBase:
        """Send an input."""
        session, body = self.session(access.may_write), self.body(RunBody)
        if len(key := request.headers.get("Idempotency-Key", "")) > 255:
            raise ValidationError({"Idempotency-Key": "It may be 255 characters long."})
        if streamed := body.pop("stream", False):
            rate_limits.require_stream_room(self.caller)
        run = runs.send(session.id, runs.RunRequest(**body).sent_by(self.caller), key)
        if not streamed:
            return Response(payloads.run(run), 202)
        return streams.respond(self.caller, self.viewer.watch_run(run, 0, StartPosition()))

    @extend_schema(responses=RunOut(many=True))
    @action(["GET"], detail=True)
    def unsent(self, request: Request, pk: str) -> Response:
        """The runs that were cancelled in the queue and not yet retried or dismissed, as their inputs came."""
        return self.page(runs.unsent(self.session().id), RunOut)

    @extend_schema(request=None, responses={202: RunOut})
    @action(["POST"], detail=True)
    def compact(self, request: Request, pk: str) -> Response:
        """Lay a summary over all but the last four turns, at the most. Every message stays readable."""
        run = runs.compact(self.session(access.may_write).id, self.user, **self.body(Body))
        return Response(payloads.run(run), 202)


class Runs(Resource[Run]):
    queryset = Run.objects.none()
    serializer_class = RunOut

    def get_queryset(self) -> QuerySet[Run]:
        return self.visible(Run.objects.select_related("session").defer("session__metadata"), "session__owner", True)

    @extend_schema(parameters=[RunQuery])
    def list(self, request: Request) -> Response:
        """The caller's runs, newest first."""
        query = self.query(RunQuery)
        rows = self.listed(Run.objects.all(), "session__owner", query)
        if score := query.pop("feedback", None):
            rows = rows.filter(id__in=Feedback.objects.filter(score=score).values("run"))
        rows = rows.filter(**query).exclude(session__purpose=Session.Purpose.EVALUATION)
        return self.page(rows.select_related(*payloads.RUN_RELATIONS).order_by("-created_at", "-seq"), RunOut)

    @extend_schema(parameters=[WaitQuery])
    def retrieve(self, request: Request, pk: str) -> HttpResponseBase:
        run = self.get_queryset().select_related(*payloads.RUN_RELATIONS).get(id=pk)
        seconds = self.query(WaitQuery)["wait"]
        if not seconds > 0 or run.has_ended or run.status == Run.Status.WAITING:
            return Response(payloads.run(run))
        rate_limits.require_stream_room(self.caller)
        return StreamingHttpResponse(_after_waiting(self.viewer, run, seconds), content_type="application/json")

    @extend_schema(request=None, responses={202: RunOut})
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the run, and those queued behind it. Harmless on one that has ended."""
        return Response(payloads.run(runs.cancel(self._run().id, **self.body(Body))), 202)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Cancel a queued run and leave those behind it in line. 409 once it has started."""
        return Response(payloads.run(runs.withdraw(self._run().id, **self.body(Body))))

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def dismiss(self, request: Request, pk: str) -> Response:
        """Take a run that never started off its session's unsent inputs. Harmless on any other."""
        return Response(payloads.run(runs.dismiss(self._run().id, **self.body(Body))))

    @extend_schema(request=RetryBody, responses={202: RunOut})
    @action(["POST"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Go on, in a new run, where a failed or cancelled one stopped."""
        run, body = self._run(), self.body(RetryBody)
        if fork_id := body.pop("session", None):
            self.require(access.may_operate, access.readable_sessions(self.user).get(id=fork_id))
        return Response(payloads.run(runs.retry(run.id, in_session=fork_id, by=self.user, **body)), 202)

    @extend_schema(request=ReplayBody, responses={202: RunOut})
    @action(["POST"], detail=True)
    def replay(self, request: Request, pk: str) -> Response:
        """Run it again in a fork. Calls that could have side effects get their recorded results."""
        run = comparisons.replay(self._run(access.may_fork).id, self.user, Session.Source.API, **self.body(ReplayBody))
        return Response(payloads.run(run), 202)

    @streams.documented
    @action(["GET"], detail=True)
    def stream(self, request: Request, pk: str) -> HttpResponseBase:
        """The run's events and deltas. It closes after `run.ended`."""
        run, after = self.get_object(), streams.resume_point(request)
        return streams.respond(self.caller, self.viewer.watch_run(run, after, StartPosition.of(run.session)))

    def _run(self, rule: Callable[[access.Caller, Session], bool] = access.may_operate) -> Run:
        run = self.get_object()
        self.require(rule, run.session)
        return run


async def _after_waiting(viewer: Viewer, run: Run, seconds: float) -> AsyncIterator[bytes]:
    """As a streamed body, the wait holds no thread and no database connection."""
    with rate_limits.open_stream(viewer.caller):
        await wait_until_settled(run, run.session.last_seq, seconds)
    latest = None
    with suppress(OperationalError, InterfaceError):  # Too late for a 503: the run as it was is still true.
        if await threads.read(viewer.may_read, run.session_id):
            latest = await threads.read(Run.objects.select_related(*payloads.RUN_RELATIONS).filter(id=run.id).first)
    whole = payloads.run(latest or run)
    yield JSONRenderer().render(end_user_view.run(whole) if isinstance(viewer.caller, access.EndUser) else whole)
