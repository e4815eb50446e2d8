"""Roles in projects, and what they give of agents, suites and repositories."""

from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from runs_app.access.callers import Caller, EndUser, owner_of
from runs_app.access.site import may_review
from sessions_app.models import Membership, Project, Role
from sessions_app.users import User

M = TypeVar("M", bound=Model)


def roles_from(least: str) -> list[str]:
    """Return that role and those above it."""
    return Role.values[Role.values.index(least) :]


def role_in(user: User, project_id: int | None) -> str | None:
    """Return their role in the project. Staff count as editors of each."""
    if project_id is None:
        return None
    if user.is_staff:
        return Role.EDITOR
    return Membership.objects.filter(user=user.pk, project=project_id).values_list("role", flat=True).first()


def has_role(user: Caller, project_id: int | None, least: str) -> bool:
    """Whether they have that role in the project, or one above it. Staff have every role."""
    return not isinstance(user, EndUser) and (user.is_staff or role_in(user, project_id) in roles_from(least))


def projects_of(user: User, least: str = Role.VIEWER) -> QuerySet[Membership, Any]:
    """Return a subquery of the projects in which they have that role, or one above it."""
    return Membership.objects.filter(user=user, role__in=roles_from(least)).values("project")


def readable_projects(user: Caller) -> QuerySet[Project]:
    """Return those whose sessions, settings and members they may read."""
    if isinstance(user, EndUser):
        return Project.objects.none()
    return Project.objects.all() if may_review(user) else Project.objects.filter(pk__in=projects_of(user))


def may_start_in(caller: Caller, project_id: int | None) -> bool:
    """Start sessions and schedules in a project, or in none. An end user may where their owner may."""
    return project_id is None or has_role(owner_of(caller), project_id, Role.OPERATOR)


def _open_to(user: User, rows: QuerySet[M], least: str) -> QuerySet[M]:
    return rows if user.is_staff else rows.filter(Q(project=None) | Q(project__in=projects_of(user, least)))


# Agents


def readable_agents(user: Caller, agents: QuerySet[M]) -> QuerySet[M]:
    """Narrow agents to those whose definitions the caller may read."""
    return agents.none() if isinstance(user, EndUser) else _open_to(user, agents, Role.VIEWER)


def usable_agents(caller: Caller, agents: QuerySet[M]) -> QuerySet[M]:
    """Narrow agents to those with which the caller may start a session."""
    usable = _open_to(owner_of(caller), agents, Role.OPERATOR)
    return usable.filter(name__in=caller.agents) if isinstance(caller, EndUser) else usable


def agents_for(caller: Caller, project_id: int | None, agents: QuerySet[M]) -> QuerySet[M]:
    """Narrow agents to those that the caller may choose in a session of that project, or of none."""
    return usable_agents(caller, agents).filter(Q(project=None) | Q(project=project_id))


def may_edit_agents_of(user: Caller, project_id: int | None) -> bool:
    """Make, change, draft and publish the agents of a project, or those of none."""
    return has_role(user, project_id, Role.EDITOR)


# Suites


def readable_suites(user: User, suites: QuerySet[M]) -> QuerySet[M]:
    """A suite is its project's, or else its owner's. Each of its cases also needs the right to read its run."""
    return suites if may_review(user) else suites.filter(Q(project=None, owner=user) | Q(project__in=projects_of(user)))


def may_edit_suite(user: User, owner_id: int | None, project_id: int | None) -> bool:
    return has_role(user, project_id, Role.EDITOR) or (project_id is None and owner_id == user.pk)


def may_evaluate(user: User, owner_id: int | None, project_id: int | None) -> bool:
    """Start and cancel a suite's evaluations."""
    return has_role(user, project_id, Role.OPERATOR) or (project_id is None and owner_id == user.pk)


# Repositories


def usable_repositories(user: User, repositories: QuerySet[M]) -> QuerySet[M]:
    """Narrow repositories to those that the user may clone and push to. A project's are for its operators."""
    if user.is_staff:
        return repositories
    named = repositories.filter(Q(users=user) | Q(groups__user=user), project=None).values("pk")
    return repositories.filter(Q(pk__in=named) | Q(project__in=projects_of(user, Role.OPERATOR)))


def repositories_for(user: User, project_id: int | None, repositories: QuerySet[M]) -> QuerySet[M]:
    """Narrow repositories to those that the user may use in a session of that project, or of none."""
    return usable_repositories(user, repositories).filter(Q(project=None) | Q(project=project_id))
