from typing import Any, TypedDict

from rest_framework.decorators import action
from rest_framework.fields import ChoiceField
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import AgentName, Body, BudgetField, Flag, ModelName, ProjectName, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.serializers import RunOut
from agentsite.api.views.owned import Owned, documented
from agentsite.api.views.repositories import usable_by
from runs_app import payloads
from runs_app.actions import schedules
from runs_app.models import Schedule
from sessions_app.payloads import timestamp


class ScheduleBody(Body):
    table = Schedule
    name = Text()
    project = ProjectName(required=False, allow_null=True, help_text="By default its agent's or its repository's.")
    cron = Text(help_text="Minute, hour, day, month and weekday.")
    time_zone = Text(required=False, help_text="By default UTC.")
    agent = AgentName()
    model = ModelName(required=False, allow_null=True)
    repository = Text(required=False, allow_null=True, help_text="It is cloned before the input runs.")
    ref = Text(required=False, allow_blank=True, allow_null=True, help_text="By default its default branch.")
    input = Text()
    mode = ChoiceField(["chat", "goal"], required=False)
    budget = BudgetField(required=False)
    paused = Flag(required=False)


class ScheduleShape(TypedDict):
    id: str
    name: str
    project: str | None
    cron: str
    time_zone: str
    agent: str
    model: str | None
    repository: str | None
    ref: str | None
    input: str
    mode: str
    budget: dict[str, Any]
    paused: bool
    next_at: str | None
    last_at: str | None
    last_session: str | None
    last_error: str | None
    created_at: str


def _schedule(row: Schedule) -> ScheduleShape:
    return {
        "id": row.id,
        "name": row.name,
        "project": row.project.name if row.project else None,
        "cron": row.cron,
        "time_zone": row.time_zone,
        "agent": row.agent.name,
        "model": row.model.name if row.model else None,
        "repository": row.repository.name if row.repository else None,
        "ref": row.ref or None,
        "input": row.input,
        "mode": row.mode,
        "budget": row.budget,
        "paused": row.paused,
        "next_at": payloads.moment(row.next_at),
        "last_at": payloads.moment(row.last_at),
        "last_session": row.last_session_id,
        "last_error": row.last_error or None,
        "created_at": timestamp(row.created_at),
    }


ScheduleOut = serializer_for(_schedule)


@documented(ScheduleBody, ScheduleOut)
class Schedules(Owned[Schedule]):
    """Each tick starts a new session with the same input."""

    queryset = Schedule.objects.select_related("project", "agent", "model", "repository")
    serializer_class, body_class = ScheduleOut, ScheduleBody

    @extend_schema(request=None, responses={202: RunOut})
    @action(["POST"], detail=True)
    def run(self, request: Request, pk: str) -> Response:
        """Start a session now, also while paused."""
        return Response(payloads.run(schedules.run_now(self.get_object().id, **self.body(Body))), 202)

    def save(self, row: Schedule) -> ScheduleShape:
        return _schedule(schedules.save(row))

    def remove(self, row: Schedule) -> None:
        schedules.delete(row)

    def _change(self, row: Schedule, fields: dict[str, Any]) -> Any:
        if name := fields.get("repository"):
            kept = row.repository and row.repository.name == name
            fields["repository"] = row.repository if kept else usable_by(self.user, name)
        elif "repository" in fields:
            fields.setdefault("ref", "")
        return super()._change(row, fields | ({"ref": fields["ref"] or ""} if "ref" in fields else {}))
