"""projects/, with their members; and the routes of shares."""

from typing import TypedDict

from django.db.models import QuerySet
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.fields import ChoiceField, IntegerField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, Number, Query, Text, Whole
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.named import NamedResource
from agentsite.api.views.shares import USER, Shares, user_named
from runs_app import access
from runs_app.actions import projects, retention
from runs_app.models import allowances
from sessions_app.changes import writing
from sessions_app.models import Membership, Project, Role
from sessions_app.payloads import timestamp

LONGEST_RETENTION = 36_500


class ProjectBody(Body):
    table = Project
    name = Text()
    retention_days = Whole(
        required=False,
        allow_null=True,
        max_value=LONGEST_RETENTION,
        help_text="Sessions without activity for this long are deleted.",
    )
    daily_cost = Number(required=False, allow_null=True, max_value=10**9, help_text="USD a UTC day, for all together.")


class MemberBody(Body):
    role = ChoiceField(Role.values)


class RetentionQuery(Query):
    days = IntegerField(required=False, min_value=1, max_value=LONGEST_RETENTION, help_text="By default its own.")


class ProjectShape(TypedDict):
    name: str
    retention_days: int | None
    daily_cost: float | None
    spent_today: float
    created_at: str


class SavedProjectShape(ProjectShape):
    sessions_to_delete: int


class MemberShape(TypedDict):
    user: str
    role: str
    from_sso: bool


class ForecastShape(TypedDict):
    sessions: int
    cases: int


def _project(row: Project) -> ProjectShape:
    return {
        "name": row.name,
        "retention_days": row.retention_days,
        "daily_cost": row.daily_cost,
        "spent_today": vars(row)["spent_today"],  # From `allowances.with_spent_today`.
        "created_at": timestamp(row.created_at),
    }


def _saved_project(row: Project) -> SavedProjectShape:
    doomed = retention.forecast(row, row.retention_days).sessions if row.retention_days else 0
    row = allowances.with_spent_today(Project.objects.all()).get(pk=row.pk)
    return {**_project(row), "sessions_to_delete": doomed}


def _member(row: Membership) -> MemberShape:
    return {"user": row.user.get_username(), "role": row.role, "from_sso": row.from_sso}


def _forecast(found: retention.Forecast) -> ForecastShape:
    return {"sessions": found.sessions, "cases": found.cases}


ProjectOut = serializer_for(_project)
SavedProjectOut = serializer_for(_saved_project)
MemberOut = serializer_for(_member)


class Projects(NamedResource[Project]):
    """Staff change projects and their members. Members read theirs."""

    queryset = Project.objects.none()
    serializer_class = ProjectOut

    def get_queryset(self) -> QuerySet[Project]:
        return allowances.with_spent_today(access.readable_projects(self.user)).order_by("name")

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), ProjectOut)

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(_project(self.get_object()))

    @extend_schema(request=ProjectBody, responses={201: SavedProjectOut})
    def create(self, request: Request) -> Response:
        self._require_staff()
        return Response(_saved_project(projects.save(Project(**self.body(ProjectBody)))), 201)

    @extend_schema(request=ProjectBody, responses=SavedProjectOut)
    def partial_update(self, request: Request, name: str) -> Response:
        """`sessions_to_delete` says how many sessions its retention is about to delete."""
        key, fields = self._administered().pk, self.body(ProjectBody, partial=True)
        with writing():
            project = Project.objects.select_for_update(no_key=True).get(pk=key)
            for field, value in fields.items():
                setattr(project, field, value)
            projects.save(project)
        return Response(_saved_project(project))

    def destroy(self, request: Request, name: str) -> Response:
        """409 while sessions, agents, suites, repositories or schedules belong to it."""
        projects.delete(self._administered())
        return Response(status=204)

    @extend_schema(parameters=[RetentionQuery], responses=serializer_for(_forecast))
    @action(["GET"], detail=True, url_path="retention", url_name="retention")
    def forecast(self, request: Request, name: str) -> Response:
        """What a retention of so many days would delete now. It deletes nothing."""
        project = self._administered()
        if (days := self.query(RetentionQuery).get("days", project.retention_days)) is None:
            raise ValidationError({"days": "The project keeps its sessions. Give the days to try."})
        return Response(_forecast(retention.forecast(project, days)))

    @extend_schema(responses=MemberOut(many=True))
    @action(["GET"], detail=True)
    def members(self, request: Request, name: str) -> Response:
        return self.page(projects.members_of(self.get_object()), MemberOut)

    @extend_schema(request=MemberBody, responses=MemberOut)
    @action(["PUT"], detail=True, url_path=f"members/{USER}")
    def member(self, request: Request, name: str, username: str) -> Response:
        """Give a user a role, or another one."""
        project = self._administered()
        return Response(_member(projects.set_member(project, user_named(username), self.body(MemberBody)["role"])))

    @extend_schema(responses={204: None})
    @member.mapping.delete
    def remove_member(self, request: Request, name: str, username: str) -> Response:
        """Take away their role and their shares in it. Their streams close, and their runs are cancelled."""
        projects.remove_member(self._administered(), user_named(username))
        return Response(status=204)

    def _administered(self) -> Project:
        project = self.get_object()
        self._require_staff()
        return project

    def _require_staff(self) -> None:
        if not access.may_administer(self.user):
            raise PermissionDenied("Only staff change projects and their members.")


router = SimpleRouter()
router.register("projects", Projects, "project")
router.register("sessions", Shares, "session-shares")
