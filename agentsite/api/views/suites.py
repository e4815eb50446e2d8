"""suites/ and cases/"""

from collections import Counter
from typing import Any, TypedDict

from django.db.models import Count, QuerySet
from drf_spectacular.types import OpenApiTypes
from rest_framework.decorators import action
from rest_framework.fields import ChoiceField, DateTimeField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import AgentName, Body, Flag, Many, Options, ProjectName, Text
from agentsite.api.parsing import read_at_most
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import Resource
from agentsite.api.views.named import NamedResource
from runs_app import access
from runs_app.actions import suites
from runs_app.evaluations import case_files, checks, reports
from runs_app.models import Case, Feedback, Run, Suite
from sessions_app.models import Session
from sessions_app.payloads import timestamp


class Checks(Many):
    def __init__(self) -> None:
        kinds = "; ".join(f"{kind} ({', '.join(fields)})" if fields else kind for kind, fields in checks.FIELDS.items())
        about = f"Objects with a `type` and its fields: {kinds}. A case from a run has same_calls by default."
        super().__init__(child=Options(), max_length=checks.MOST, required=False, help_text=about)


class SuiteBody(Body):
    table = Suite
    name = Text()
    project = ProjectName(required=False, allow_null=True)


class CaseChangesBody(Body):
    table = Case
    name = Text(required=False, allow_blank=True)
    input = Text(required=False, help_text="For a typed case.")
    checks = Checks()


class CaseBody(CaseChangesBody):
    run = Text(required=False, help_text="One that has ended, in the place of an input.")


class RunFilterBody(Body):
    """Matches the runs of live sessions, without their subagents'."""

    status = ChoiceField(Run.Status.values, required=False)
    end_reason = ChoiceField(Run.Reason.values, required=False)
    feedback = ChoiceField([1, -1], required=False, help_text="Those to which somebody gave this score.")
    agent = AgentName(required=False, help_text="The one that took the run's last turn.")
    project = ProjectName(required=False, help_text="All of its runs, and not only your own.")
    created_after = DateTimeField(required=False)
    created_before = DateTimeField(required=False)
    all = Flag(default=False, help_text="Everyone's, for staff and reviewers.")
    checks = Checks()


class SuiteShape(TypedDict):
    name: str
    project: str | None
    owner: str | None
    cases: int
    created_at: str


class CaseShape(TypedDict):
    id: str
    suite: str
    name: str
    run: str | None
    input: str
    checks: list[dict[str, Any]]
    created_at: str


class AddedCasesShape(TypedDict):
    added: int
    present: int
    skipped: int


def _suite(counted: tuple[Suite, int]) -> SuiteShape:
    row, cases = counted
    return {
        "name": row.name,
        "project": row.project.name if row.project else None,
        "owner": row.owner.get_username() if row.owner else None,
        "cases": cases,
        "created_at": timestamp(row.created_at),
    }


def _case(row: Case) -> CaseShape:
    return {
        "id": row.id,
        "suite": row.suite.name,
        "name": row.name,
        "run": row.run_id,
        "input": row.text,
        "checks": row.checks,
        "created_at": timestamp(row.created_at),
    }


def _added(counts: suites.Added) -> AddedCasesShape:
    return {"added": counts.added, "present": counts.present, "skipped": counts.skipped}


SuiteOut, CaseOut, AddedOut = serializer_for(_suite), serializer_for(_case), serializer_for(_added)


class SuiteResource(NamedResource[Suite]):
    """Routes under suites/NAME/."""

    queryset = Suite.objects.none()

    def get_queryset(self) -> QuerySet[Suite]:
        return reports.suites(self.user).select_related("project", "owner").order_by("name")


class Suites(SuiteResource):
    """Sets of cases on which to evaluate agents. A suite is its project's, or else its owner's."""

    serializer_class = SuiteOut

    def list(self, request: Request) -> Response:
        return self.get_paginated_response(self._shown(self.paginate_queryset(self.get_queryset()) or []))

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(self._shown([self.get_object()])[0])

    @extend_schema(request=SuiteBody, responses={201: SuiteOut})
    def create(self, request: Request) -> Response:
        return Response(_suite((suites.save(self.user, Suite(**self.body(SuiteBody))), 0)), 201)

    @extend_schema(request=SuiteBody)
    def partial_update(self, request: Request, name: str) -> Response:
        suite = self.get_object()
        for field, value in self.body(SuiteBody, partial=True).items():
            setattr(suite, field, value)
        return Response(self._shown([suites.save(self.user, suite)])[0])

    def destroy(self, request: Request, name: str) -> Response:
        """Delete it with its cases and evaluations. The sessions that the cases point at stay."""
        suites.delete(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(responses=CaseOut(many=True))
    @action(["GET"], detail=True)
    def cases(self, request: Request, name: str) -> Response:
        """Those that you may read, oldest first."""
        return self.page(reports.cases(self.user, self.get_object()).select_related("suite", "run__prompt"), CaseOut)

    @extend_schema(request=CaseBody, responses={201: CaseOut, 200: CaseOut})
    @cases.mapping.post
    def add_case(self, request: Request, name: str) -> Response:
        """Add a past run or a typed input. A run that is in the suite already answers 200 with its case."""
        suite, body = self.get_object(), self.body(CaseBody)
        if "run" in body:
            body["run"] = Run.objects.select_related("session", "prompt").get(id=body["run"])
        case, created = suites.add_case(self.user, suite, **body)
        return Response(_case(case), 201 if created else 200)

    @extend_schema(request=RunFilterBody, responses=AddedOut)
    @action(["POST"], detail=True, url_path="runs")
    def add_runs(self, request: Request, name: str) -> Response:
        """Add all runs that match, of live sessions. Those that cannot be cases are counted as `skipped`."""
        suite, body = self.get_object(), self.body(RunFilterBody)
        given = body.pop("checks", None)
        return Response(_added(suites.add_runs(self.user, suite, self._matching(body), given)))

    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY}, responses={201: AddedOut})
    @action(["POST"], detail=True, url_path="import")
    def import_cases(self, request: Request, name: str) -> Response:
        """Add typed cases from CSV or JSON Lines. A bad file is refused by its line, and nothing is stored."""
        added = suites.import_cases(self.user, self.get_object(), read_at_most(request._request, case_files.MOST_BYTES))
        return Response(_added(suites.Added(len(added), 0, 0)), 201)

    def _shown(self, rows: Any) -> Any:
        readable = reports.cases(self.user).filter(suite__in=rows).order_by()
        counts = Counter(dict(readable.values_list("suite").annotate(Count("id"))))
        return [_suite((row, counts[row.pk])) for row in rows]

    def _matching(self, wanted: dict[str, Any]) -> QuerySet[Run]:
        rows, everyones = Run.objects.filter(session__purpose=Session.Purpose.LIVE, depth=0), self.wants_all(wanted)
        if project := wanted.pop("project", None):
            rows = access.in_project(self.user, rows, "session__owner", project)
        else:
            rows = (access.readable if everyones else access.own)(self.user, rows, "session__owner")
        if score := wanted.pop("feedback", None):
            rows = rows.filter(id__in=Feedback.objects.filter(score=score).values("run"))
        if agent := wanted.pop("agent", None):
            rows = rows.filter(turn__agent=agent.name)
        lookups = {"created_after": "created_at__gte", "created_before": "created_at__lt"}
        return rows.filter(**{lookups.get(field, field): value for field, value in wanted.items()})


class Cases(Resource[Case]):
    queryset = Case.objects.none()
    serializer_class = CaseOut

    def get_queryset(self) -> QuerySet[Case]:
        return reports.cases(self.user).select_related("suite", "run__prompt")

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(_case(self.get_object()))

    @extend_schema(request=CaseChangesBody)
    def partial_update(self, request: Request, pk: str) -> Response:
        """After a change of input or checks, its earlier results are no longer a baseline."""
        return Response(_case(suites.update_case(self.user, self.get_object(), **self.body(CaseChangesBody))))

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete it with its results in every evaluation."""
        suites.delete_case(self.user, self.get_object())
        return Response(status=204)


router = SimpleRouter()
router.register("suites", Suites, "suite")
router.register("cases", Cases, "case")
