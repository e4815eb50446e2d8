"""Projects, with their members, daily caps and retention."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count
from django.template.defaultfilters import pluralize

from agentsite.dashboard.decorators import AuthenticatedRequest, read
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from agentsite.dashboard.teams.forms import PersonForm
from runs_app import access
from runs_app.actions import projects, retention
from sessions_app.models import Project, Role
from sessions_app.users import User

MOST_SUGGESTED = 1000


class ProjectForm(RowForm):
    columns = ("name", "daily_cost", "retention_days")
    layout = (
        Group("Project", ("name", "daily_cost")),
        Group(
            "Retention",
            ("retention_days",),
            "Old sessions go for good, also those that a suite has as cases.",
            template="agentsite/settings/retention.html",
        ),
    )

    loss: retention.Forecast | None = None
    loss_key = ""

    def prepare(self) -> None:
        self.fields["daily_cost"].label = "Daily cap"
        self.fields["retention_days"].label = "Days to keep a session"

    def clean(self) -> None:
        """Refuse a retention that would delete sessions now, until the count that the page then shows is confirmed."""
        days = self.cleaned_data.get("retention_days")
        if days == self.row.retention_days or not (loss := retention.forecast(self.row, days)).sessions:
            return
        self.loss, self.loss_key = loss, f"{days}-{loss.sessions}-{loss.cases}"
        if self.data.get("confirmed") != self.loss_key:
            raise ValidationError(
                f"It would delete {loss.sessions:,} session{pluralize(loss.sessions)}. Confirm that below."
            )

    def save(self) -> None:
        projects.save(self.filled())


def about(request: AuthenticatedRequest, project: Project) -> dict[str, Any]:
    others = access.readable_accounts(request.user).filter(is_active=True).exclude(agent_memberships__project=project)
    names = others.order_by(User.USERNAME_FIELD).values_list(User.USERNAME_FIELD, flat=True)
    return {"members": projects.members_of(project), "roles": Role.values, "usernames": names[:MOST_SUGGESTED]}


def set_member(request: AuthenticatedRequest, project: Project) -> str:
    member = projects.set_member(project, **read(PersonForm, request))
    return f"{member.user.get_username()} now has the role {member.role}."


def remove_member(request: AuthenticatedRequest, project: Project) -> str:
    projects.remove_member(project, user := read(PersonForm, request)["user"])
    return f"{user.get_username()} is no longer a member."


SECTION = Section(
    slug="projects",
    title="Projects",
    noun="project",
    purpose="The members of a project share its sessions, agents, suites and repositories, each by their role.",
    rows=lambda user: Project.objects.annotate(member_count=Count("memberships")).order_by("name"),
    form=ProjectForm,
    new=lambda user: Project(),
    verbs={"delete": deleting(projects.delete), "member": set_member, "remove": remove_member},
    staff_only=True,
    detail="agentsite/settings/project.html",
    about=about,
)
