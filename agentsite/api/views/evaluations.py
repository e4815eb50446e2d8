"""suites/NAME/evaluations/, evaluations/ and bisections/"""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.http import HttpResponseBase, StreamingHttpResponse
from rest_framework.decorators import action
from rest_framework.fields import BooleanField, ChoiceField, FloatField
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api import evaluation_payloads as payloads
from agentsite.api.fields import AgentName, Body, ModelName, Number, Query, Text, VersionNumber, Whole
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import Resource
from agentsite.api.views.suites import SuiteResource
from agentsite.auth import rate_limits
from agentsite.auth.credentials import Viewer
from runs_app.actions import bisections, evaluations
from runs_app.evaluations import reports
from runs_app.models import Bisection, Evaluation, Result
from sessions_app.db import threads
from sessions_app.pubsub import hub
from sessions_app.users import User

POLL_SECONDS = 2

EvaluationOut = serializer_for(payloads.evaluation)
ResultOut, BisectionOut = serializer_for(payloads.result), serializer_for(payloads.bisection)


class EvaluationBody(Body):
    agent = AgentName()
    agent_version = VersionNumber(required=False, allow_null=True, help_text="By default the one that is live now.")
    model = ModelName(required=False, allow_null=True, help_text="By default the version's own.")
    repeats = Whole(required=False, min_value=1, max_value=evaluations.MOST_REPEATS, help_text="Tries of each case.")
    max_cost = Number(required=False, allow_null=True, help_text="USD, for all runs, subagents and judges.")
    baseline = Text(required=False, allow_null=True, help_text="An evaluation of the same suite, to compare with.")


class BisectBody(Body):
    case = Text(help_text="One that failed in this evaluation.")
    good_version = VersionNumber(required=False, allow_null=True, help_text="By default the last that it passed on.")


class EndQuery(Query):
    wait = FloatField(min_value=0, max_value=60, default=0, help_text="Seconds to wait for it to end.")


class ResultQuery(Query):
    outcome = ChoiceField(Result.Outcome.values, required=False)
    pending = BooleanField(default=False, help_text="Also those that have not finished, whose outcome is null.")


def _shown(user: User, row: Evaluation) -> payloads.EvaluationShape:
    return payloads.evaluation(reports.report(user, row, brief=True))


class SuiteEvaluations(SuiteResource):
    @extend_schema(responses=EvaluationOut(many=True))
    @action(["GET"], detail=True)
    def evaluations(self, request: Request, name: str) -> Response:
        """Newest first."""
        rows = reports.evaluations(self.user, self.get_object()).select_related("suite", "agent", "owner")
        page: Any = self.paginate_queryset(rows)  # type: ignore[arg-type]
        return self.get_paginated_response(
            list(map(payloads.evaluation, reports.report_each(self.user, page, brief=True)))
        )

    @extend_schema(request=EvaluationBody, responses={202: EvaluationOut})
    @evaluations.mapping.post
    def evaluate(self, request: Request, name: str) -> Response:
        """Run each case that you may read, in isolation."""
        suite, body = self.get_object(), self.body(EvaluationBody)
        if baseline := body.pop("baseline", None):
            body["baseline"] = reports.evaluations(self.user, suite).filter(id=baseline).first()
            if not body["baseline"]:
                raise ValidationError({"baseline": "The suite has no such evaluation."})
        return Response(_shown(self.user, evaluations.start(self.user, suite, **body)), 202)


class Evaluations(Resource[Evaluation]):
    """Every figure counts only the cases that the caller may read."""

    queryset = Evaluation.objects.none()
    serializer_class = EvaluationOut

    def get_queryset(self) -> QuerySet[Evaluation]:
        return reports.evaluations(self.user, with_steps=True).select_related("suite", "agent", "owner")

    @extend_schema(parameters=[EndQuery])
    def retrieve(self, request: Request, pk: str) -> HttpResponseBase:
        return _once_ended(self, lambda user: _shown(user, reports.evaluations(user, with_steps=True).get(id=pk)))

    def destroy(self, request: Request, pk: str) -> Response:
        """Stop it, and delete it with its sessions."""
        evaluations.delete(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(parameters=[ResultQuery], responses=ResultOut(many=True))
    @action(["GET"], detail=True)
    def results(self, request: Request, pk: str) -> Response:
        """One for each case and repeat that has an outcome, in the suite's order."""
        rows, query = reports.results(self.user, self.get_object()), self.query(ResultQuery)
        if not query.pop("pending"):
            rows = rows.exclude(outcome="")
        return self.page(rows.filter(**query).select_related("case__run__prompt"), ResultOut)

    @extend_schema(request=None, responses={202: EvaluationOut})
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Its results so far stay. Harmless on one that has ended."""
        return Response(_shown(self.user, evaluations.cancel(self.user, self.get_object(), **self.body(Body))), 202)

    @extend_schema(request=BisectBody, responses={202: BisectionOut})
    @action(["POST"], detail=True)
    def bisect(self, request: Request, pk: str) -> Response:
        """Find the version that broke a case."""
        evaluation, body = self.get_object(), self.body(BisectBody)
        case = reports.cases(self.user, evaluation.suite).get(id=body.pop("case"))
        return Response(payloads.bisection(bisections.start(self.user, evaluation, case, **body)), 202)


class Bisections(Resource[Bisection]):
    queryset = Bisection.objects.none()
    serializer_class = BisectionOut

    def get_queryset(self) -> QuerySet[Bisection]:
        return reports.bisections(self.user)

    @extend_schema(parameters=[EndQuery])
    def retrieve(self, request: Request, pk: str) -> HttpResponseBase:
        return _once_ended(self, lambda user: payloads.bisection(reports.bisections(user).get(id=pk)))

    @extend_schema(request=None, responses={202: BisectionOut})
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Harmless on one that has ended."""
        return Response(payloads.bisection(bisections.cancel(self.user, self.get_object(), **self.body(Body))), 202)


def _once_ended(view: Resource[Any], show: Callable[[User], Mapping[str, Any]]) -> HttpResponseBase:
    now, seconds = show(view.user), view.query(EndQuery)["wait"]
    if not seconds > 0 or now["ended_at"]:
        return Response(now)
    rate_limits.require_stream_room(view.caller)
    unended = view.get_queryset().filter(id=now["id"], ended_at=None)
    body = _after_waiting(view.viewer, unended, now, show, seconds)
    return StreamingHttpResponse(body, content_type="application/json")


async def _after_waiting(
    viewer: Viewer, unended: QuerySet[Any], before: Mapping[str, Any], show: Callable[[User], Any], seconds: float
) -> AsyncIterator[bytes]:
    """As a streamed body, the wait holds no thread and no database connection."""
    ended, latest = asyncio.Event(), before
    # It is too late for another status, and what was read before the wait is still true.
    with suppress(OperationalError, InterfaceError, ObjectDoesNotExist):
        with rate_limits.open_stream(viewer.caller), suppress(TimeoutError):
            async with asyncio.timeout(seconds), hub.listening(evaluations.group(before["id"]), lambda _: ended.set()):
                while await threads.read(unended.exists):
                    with suppress(TimeoutError):
                        await asyncio.wait_for(ended.wait(), POLL_SECONDS)
                    ended.clear()
        latest = await threads.read(_if_allowed, viewer, show) or before
    yield JSONRenderer().render(latest)


def _if_allowed(viewer: Viewer, show: Callable[[User], Any]) -> Any:
    return show(User.objects.get(pk=viewer.user.pk)) if viewer.is_signed_in() else None


router = SimpleRouter()
router.register("suites", SuiteEvaluations, "suite-evaluations")
router.register("evaluations", Evaluations, "evaluation")
router.register("bisections", Bisections, "bisection")
