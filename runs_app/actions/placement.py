"""Which project new work belongs to, and which agents it may have there."""

from django.core.exceptions import PermissionDenied, ValidationError

from runs_app import access
from runs_app.actions import catalog
from runs_app.models import Agent
from sessions_app.models import Project


def project_for(caller: access.Caller, agent: Agent | None, project: Project | None) -> Project | None:
    """Return the project of a new session or schedule: the one that is named, or else its agent's.

    Raises unless the caller may start work there. What they may not read is refused as if it did not exist.
    """
    user = access.owner_of(caller)
    if project and not access.readable_projects(user).filter(pk=project.pk).exists():
        raise ValidationError({"project": f"There is no project named {project.name!r}."})
    if agent and agent.project_id:
        if not access.readable_agents(user, Agent.objects.filter(pk=agent.pk)).exists():
            raise ValidationError({"agent": f"There is no agent named {agent.name!r}."})
        require_fits(agent, project.pk if project else agent.project_id)
        project = agent.project
    if project and not access.may_start_in(caller, project.pk):
        raise PermissionDenied(f"Only operators and editors start work in the project {project.name}.")
    return project


def default_agent(project: Project | None) -> Agent | None:
    """Return the project's oldest agent, or else the site's default one."""
    agents = Agent.objects.active().select_related("model").order_by("id")
    return (project and agents.filter(project=project).first()) or catalog.default_agent()


def require_fits(agent: Agent | None, project_id: int | None) -> None:
    """Refuse a project's agent for a session that lies outside that project. A session never moves."""
    if agent and agent.project_id not in (None, project_id):
        why = f"The agent {agent.name} belongs to the project {agent.project}, and works only in its sessions."
        raise ValidationError({"agent": why})
