"""The sessions that a caller reaches, and their rows. `owner` is always the path from a row to its session's owner."""

from typing import Any, TypeVar, cast

from django.db.models import Exists, F, Model, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from runs_app.access.callers import Caller, EndUser
from runs_app.access.projects import projects_of, readable_projects, roles_from
from runs_app.access.site import administrators, may_review
from sessions_app.models import Membership, Project, Role, Session, Share
from sessions_app.users import User

M = TypeVar("M", bound=Model)

SHARE_DEPTH = 2  # The levels of subagents that a share reaches, which is as deep as they nest.


def readable_sessions(user: Caller) -> QuerySet[Session]:
    return readable(user, Session.objects.all(), "owner")


def readable(user: Caller, rows: QuerySet[M], owner: str) -> QuerySet[M]:
    """Narrow rows to those of sessions that the user may read."""
    if isinstance(user, EndUser):
        return own(user, rows, owner)
    return rows if may_review(user) else rows.filter(_reached(user, owner.removesuffix("owner"), Role.VIEWER))


def operable(user: User, rows: QuerySet[M], owner: str) -> QuerySet[M]:
    """Narrow rows to those of sessions that the user `may_operate`."""
    return rows if user.is_staff else rows.filter(_reached(user, owner.removesuffix("owner"), Role.OPERATOR))


def own(user: Caller, rows: QuerySet[M], owner: str, least: str = Role.VIEWER) -> QuerySet[M]:
    """Narrow rows to those of the user's own sessions, outside projects or where they still have the role."""
    path = owner.removesuffix("owner")
    if isinstance(user, EndUser):
        return rows.filter(_of_end_user(user, path))
    rows = rows.filter(**{owner: user})
    return rows if user.is_staff else rows.filter(_is_member(user, path, least))


def in_project(user: Caller, rows: QuerySet[M], owner: str, project: Project) -> QuerySet[M]:
    """Narrow rows to those of a project's sessions, if the user may read the project."""
    if not readable_projects(user).filter(pk=project.pk).exists():
        return rows.none()
    return rows.filter(**{f"{owner.removesuffix('owner')}project": project})


def shared_with(user: User, rows: QuerySet[M], owner: str, least: str = Role.VIEWER) -> QuerySet[M]:
    """Narrow rows to those of the sessions that are shared with the user, and of their subagents."""
    return rows.filter(_is_shared(user, owner.removesuffix("owner"), least))


def readable_calls(user: Caller, calls: QuerySet[M], everyones: bool = True) -> QuerySet[M]:
    """Narrow tool calls as `readable` or `own` does. An end user also gets the questions of their subagents."""
    if not isinstance(user, EndUser):
        return readable(user, calls, "session__owner") if everyones else own(user, calls, "session__owner")
    below = _of_end_user(user, "session__parent__") | _of_end_user(user, "session__parent__parent__")
    question = Q(session__source=Session.Source.SUBAGENT, waiting_for="answer") & below
    theirs = calls.filter(session__owner=user.owner, session__end_user=user.name)
    return theirs.filter(_of_end_user(user, "session__") | question)


def decidable_calls(user: User, calls: QuerySet[M], everyones: bool = True) -> QuerySet[M]:
    """Narrow tool calls to those of sessions that the user `may_decide_in`.

    Without `everyones`, staff and reviewers get only those that they have as owners, by a role or by a share.
    """
    if everyones and may_review(user):
        return calls
    reached = _reached(user, "session__", Role.OPERATOR)
    return calls.filter(reached | Q(session__owner=user) if may_review(user) else reached)


def readable_spend(user: User, ledger: QuerySet[M]) -> QuerySet[M]:
    """Narrow the ledger to what the user has spent, and what was spent in their projects."""
    return ledger if may_review(user) else ledger.filter(Q(owner=user) | Q(project_id__in=projects_of(user)))


def without_rights(runs: QuerySet[M]) -> QuerySet[M]:
    """Narrow runs to those whose sender is disabled, or may no longer write to the run's session."""
    sender, writers = OuterRef("sender"), roles_from(Role.OPERATOR)
    member = Membership.objects.filter(user=sender, project=OuterRef("session__project"), role__in=writers)
    shares = Share.objects.filter(user=sender, role=Role.OPERATOR)
    allowed = Q(session__project=None, sender=F("session__owner")) | Q(Exists(member))
    allowed |= Q(session__project__isnull=False) & Q(Exists(administrators().filter(pk=sender)))
    below = Q()
    for path in (f"session{'__parent' * level}" for level in range(SHARE_DEPTH + 1)):
        allowed |= below & Q(Exists(shares.filter(session=OuterRef(path))))
        below &= Q(**{f"{path}__source": Session.Source.SUBAGENT})
    allowed &= Q(Exists(User._default_manager.filter(pk=sender, is_active=True)))
    return cast(QuerySet[M], runs.annotate(sender=Coalesce("author", "session__owner")).exclude(allowed))


def _reached(user: User, path: str, least: str) -> Q:
    private = Q(**{f"{path}owner": user, f"{path}project": None})
    return private | Q(**{f"{path}project__in": projects_of(user, least)}) | _is_shared(user, path, least)


def _is_member(user: User, path: str, least: str) -> Q:
    return Q(**{f"{path}project": None}) | Q(**{f"{path}project__in": projects_of(user, least)})


def _is_shared(user: User, path: str, least: str) -> Q:
    levels: list[QuerySet[Any, Any]] = [Share.objects.filter(user=user, role__in=roles_from(least)).values("session")]
    for _ in range(SHARE_DEPTH):
        levels.append(Session.with_imports.filter(parent__in=levels[-1], source=Session.Source.SUBAGENT).values("id"))
    return Q(**{f"{path}id__in": levels[0].union(*levels[1:], all=True)})


def _of_end_user(user: EndUser, path: str) -> Q:
    """Match an end user's sessions. The forks and replays that the owner makes in the dashboard are not among them.

    Whether the owner is staff is read anew, since a stream keeps its token's owner for long.
    """
    wanted = {
        "owner": user.owner,
        "end_user": user.name,
        "end_user__gt": "",  # As `sessions_app.models.session.of_end_user` does, for its index.
        "purpose": Session.Purpose.LIVE,
        "source__in": (Session.Source.API, Session.Source.IMPORT),
        "setup__agent__name__in": user.agents,
    }
    owner_may = _is_member(user.owner, path, Role.OPERATOR) | Q(Exists(administrators().filter(pk=user.owner.pk)))
    return Q(**{path + name: value for name, value in wanted.items()}) & owner_may
