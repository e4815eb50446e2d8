"""A user's schedules."""

from typing import Any, cast

from django import forms
from django.db.models import Q
from django.http import HttpResponse

from agentsite.dashboard.decorators import AuthenticatedRequest, go_to
from agentsite.dashboard.settings_pages import fields
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from agentsite.dashboard.submissions import once
from runs_app import access
from runs_app.actions import repositories, schedules
from runs_app.models import Agent, LanguageModel, Repository, Schedule
from runs_app.models.schedules import time_zones
from sessions_app.models import Project, Role


class ScheduleForm(RowForm):
    time_zone = forms.ChoiceField(choices=lambda: [(name, name) for name in sorted(time_zones())])
    model = forms.ModelChoiceField(LanguageModel.objects.all(), required=False, empty_label="That of the agent")

    columns = ("name", "cron", "time_zone", "project", "agent", "model", "mode", "input", "repository", "ref")
    packed = {"budget": fields.budget}
    layout = (
        Group("When", ("name", "cron", "time_zone")),
        Group(
            "What",
            ("project", "agent", "model", "mode", "input"),
            "A goal goes on until the agent says that it is done.",
        ),
        Group("Repository", ("repository", "ref"), "Each session clones it first.", folded=True),
        Group("Budget", ("budget",), "Narrows that of the agent.", folded=True),
    )

    def prepare(self) -> None:
        self.fields["input"].widget.attrs["rows"] = 4
        user = self.request.user
        cast(Any, self.fields["model"]).queryset = LanguageModel.objects.active(keep=self.row.model_id)
        agents = access.usable_agents(user, Agent.objects.active()) | Agent.objects.filter(pk=self.row.agent_id)
        cast(Any, self.fields["agent"]).queryset = agents
        operated = Project.objects.filter(pk__in=access.projects_of(user, Role.OPERATOR))
        offered = Project.objects.all() if access.may_administer(user) else operated
        self.offer_projects(offered, "Its sessions belong to it. None: that of the agent or the repository, if any.")
        named = Q(pk__in=repositories.usable(user).values("pk")) | Q(pk=self.row.repository_id)
        self.fields["repository"] = forms.ModelChoiceField(
            Repository.objects.filter(named), required=False, empty_label="None"
        )
        self.fields["ref"].label = "Branch, tag or commit"
        self.fields["ref"].help_text = "Empty: the default branch."

    def save(self) -> None:
        schedules.save(self.filled())


def pause(request: AuthenticatedRequest, schedule: Schedule) -> str:
    return f"Paused {schedules.set_paused(schedule.id, True)}."


def resume(request: AuthenticatedRequest, schedule: Schedule) -> str:
    return f"Resumed {schedules.set_paused(schedule.id, False)}."


@once
def run_now(request: AuthenticatedRequest, schedule: Schedule) -> HttpResponse:
    return go_to(schedules.run_now(schedule.id).session)


SECTION = Section(
    slug="schedules",
    title="Schedules",
    noun="schedule",
    purpose="Each tick starts a new session of yours with the same input.",
    rows=lambda user: (
        Schedule.objects.filter(owner=user).select_related("project", "agent", "repository").order_by("name", "id")
    ),
    form=ScheduleForm,
    new=lambda user: Schedule(owner=user),
    verbs={"delete": deleting(schedules.delete), "pause": pause, "resume": resume, "run": run_now},
)
