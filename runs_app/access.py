"""The access policy: who may do what, and the querysets that match.

Views, templates and the engine ask here, and read none of a user's flags or permissions themselves.
"""

import copy
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

from django.contrib.auth.models import AnonymousUser, Permission
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from sessions_app.models import Membership, Role, Session
from sessions_app.users import User

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class EndUser:
    """A person who has no account here, as their token describes them. They have none of the owner's rights."""

    owner: User
    name: str
    agents: tuple[str, ...]
    context: dict[str, Any] = field(default_factory=dict, compare=False)
    write_state: bool = False

    is_authenticated = True


Caller = User | EndUser


def owner_of(caller: Caller) -> User:
    """Return the user who owns what the caller starts."""
    return caller.owner if isinstance(caller, EndUser) else caller


def identity(caller: Caller) -> tuple[int, str]:
    """Return a key that is the same for all of one caller's tokens."""
    return (caller.owner.pk, caller.name) if isinstance(caller, EndUser) else (caller.pk, "")


def acting_user(owner: User, end_user: str) -> User:
    """Return the user that a session's tools and hooks get. For an end user, that is the owner without any rights."""
    if not end_user:
        return owner
    bare: Any = copy.copy(owner)
    bare.is_staff = bare.is_superuser = False
    bare._perm_cache = bare._user_perm_cache = bare._group_perm_cache = frozenset()  # Django's backend reads these.
    bare.has_perm = bare.has_module_perms = lambda *args, **kwargs: False  # Other backends would not.
    bare.save = bare.delete = _refuse_to_store
    return bare  # type: ignore[no-any-return]


def _refuse_to_store(*args: Any, **kwargs: Any) -> NoReturn:
    raise PermissionDenied("An end user's run cannot change the account of the session's owner.")


# The site


def may_administer(user: Caller | AnonymousUser) -> bool:
    """Change models, agents, tool servers, users and caps, and use the admin."""
    return not isinstance(user, EndUser) and user.is_staff


def may_review(user: Caller) -> bool:
    """Read everyone's sessions and decide their calls."""
    return not isinstance(user, EndUser) and (user.is_staff or user.has_perm("sessions_app.review_session"))


def may_see_tracebacks(user: User | AnonymousUser) -> bool:
    return user.is_staff


def usable_agents(caller: Caller, agents: QuerySet[M]) -> QuerySet[M]:
    return agents.filter(name__in=caller.agents) if isinstance(caller, EndUser) else agents


def review_permission() -> QuerySet[Permission]:
    return Permission.objects.filter(content_type__app_label="sessions_app", codename="review_session")


def has_review_permission() -> Exists:
    """Return an annotation for users: whether they have that permission, of their own or through a group."""
    return Exists(review_permission().filter(Q(user=OuterRef("pk")) | Q(group__user=OuterRef("pk"))))


def administrators() -> QuerySet[User]:
    return User._default_manager.filter(is_staff=True)


# Projects


def has_role(user: Caller, project_id: int | None, least: str) -> bool:
    """Whether they have that role in the project, or one above it. Staff have every role."""
    if isinstance(user, EndUser):
        return False
    return user.is_staff or projects_of(user, least).filter(project=project_id).exists()


def projects_of(user: User, least: str = Role.VIEWER) -> QuerySet[Membership, Any]:
    """Return a subquery of the projects in which they have that role, or one above it."""
    return Membership.objects.filter(user=user, role__in=Role.values[Role.values.index(least) :]).values("project")


def readable_agents(user: Caller, agents: QuerySet[M]) -> QuerySet[M]:
    """Narrow agents to those whose definitions the caller may read."""
    if isinstance(user, EndUser):
        return agents.none()
    return agents if user.is_staff else agents.filter(Q(project=None) | Q(project__in=projects_of(user)))


def may_edit_agents_of(user: Caller, project_id: int | None) -> bool:
    """Make, change, draft and publish the agents of a project, or those of none."""
    return has_role(user, project_id, Role.EDITOR)


def readable_suites(user: User, suites: QuerySet[M]) -> QuerySet[M]:
    """A suite is its project's, or else its owner's. Each of its cases also needs the right to read its run."""
    return suites if may_review(user) else suites.filter(Q(project=None, owner=user) | Q(project__in=projects_of(user)))


def may_edit_suite(user: User, owner_id: int | None, project_id: int | None) -> bool:
    return has_role(user, project_id, Role.EDITOR) or (project_id is None and owner_id == user.pk)


def may_evaluate(user: User, owner_id: int | None, project_id: int | None) -> bool:
    """Start and cancel a suite's evaluations."""
    return has_role(user, project_id, Role.OPERATOR) or (project_id is None and owner_id == user.pk)


# Accounts


def may_edit_account(user: User, account: User) -> bool:
    """Rename, disable or invite it. It is asked of those who `may_administer`."""
    return user.is_superuser or not (account.is_staff or account.is_superuser)


def may_appoint_staff(user: User, account: User) -> bool:
    """Give or take its staff rights. Nobody changes their own."""
    return user.is_superuser and user != account


def readable_accounts(user: User) -> QuerySet[User]:
    """Those whose caps and spend the user may read."""
    accounts = User._default_manager.all()
    return accounts if may_administer(user) else accounts.filter(pk=user.pk)


def role(account: User, has_review: bool) -> str:
    """Name an account's rights, given its `has_review_permission`."""
    return "Staff" if account.is_staff else "Reviewer" if has_review or account.is_superuser else "Member"


# Sessions


def may_read(user: Caller, session: Session) -> bool:
    """Read it and decide its calls. `may_write` and `may_manage` are asked only of those who may."""
    if isinstance(user, EndUser):
        return readable_sessions(user).filter(id=session.id).exists()
    return may_read_sessions_of(user, session.owner_id)


def may_read_sessions_of(user: User, owner_id: int) -> bool:
    return owner_id == user.pk or may_review(user)


def may_write(user: Caller, session: Session) -> bool:
    """Send, rewind, upload and change its settings: things that speak in the owner's name."""
    if isinstance(user, EndUser):
        return identity(user) == (session.owner_id, session.end_user)
    return session.owner_id == user.pk


def may_manage(user: Caller, session: Session) -> bool:
    """Cancel, withdraw, dismiss, retry, replay, fork, end and delete."""
    return may_administer(user) or may_write(user, session)


def may_write_state(user: Caller) -> bool:
    """Set the state of a session that they `may_write`."""
    return not isinstance(user, EndUser) or user.write_state


def may_decide(user: Caller, waiting_for: str) -> bool:
    """Settle a call that they may read, given what it waits for. An end user approves nothing."""
    return not isinstance(user, EndUser) or waiting_for in ("answer", "client")


def readable_sessions(user: Caller) -> QuerySet[Session]:
    return readable(user, Session.objects.all(), "owner")


def readable(user: Caller, rows: QuerySet[M], owner: str) -> QuerySet[M]:
    """Narrow rows to those of sessions that the user may read. `owner` is the path to the session's owner."""
    return rows if may_review(user) else own(user, rows, owner)


def own(user: Caller, rows: QuerySet[M], owner: str) -> QuerySet[M]:
    """Narrow rows to those of the user's own sessions. `owner` is the path to the session's owner."""
    if isinstance(user, EndUser):
        return rows.filter(_of_end_user(user, owner.removesuffix("owner")))
    return rows.filter(**{owner: user})


def readable_calls(user: Caller, calls: QuerySet[M], everyones: bool = True) -> QuerySet[M]:
    """Narrow tool calls as `readable` or `own` does. An end user also gets the questions of their subagents."""
    if not isinstance(user, EndUser):
        return (readable if everyones else own)(user, calls, "session__owner")
    below = _of_end_user(user, "session__parent__") | _of_end_user(user, "session__parent__parent__")
    question = Q(session__source=Session.Source.SUBAGENT, waiting_for="answer") & below
    theirs = calls.filter(session__owner=user.owner, session__end_user=user.name)
    return theirs.filter(_of_end_user(user, "session__") | question)


def _of_end_user(user: EndUser, path: str) -> Q:
    """Match an end user's sessions. The forks and replays that the owner makes in the dashboard are not among them."""
    wanted = {
        "owner": user.owner,
        "end_user": user.name,
        "end_user__gt": "",  # As `sessions_app.models.session.of_end_user` does, for its index.
        "purpose": Session.Purpose.LIVE,
        "source__in": (Session.Source.API, Session.Source.IMPORT),
        "setup__agent__name__in": user.agents,
    }
    return Q(**{path + name: value for name, value in wanted.items()})


def audience(user: User, owner_id: int) -> tuple[bool, bool]:
    """Return a key that is the same for all readers who see a session's page alike."""
    return user.pk == owner_id, user.is_staff


# Repositories


def usable_repositories(user: User, repositories: QuerySet[M]) -> QuerySet[M]:
    """Narrow repositories to those that the user may clone and push to."""
    if may_administer(user):
        return repositories
    return repositories.filter(pk__in=repositories.filter(Q(users=user) | Q(groups__user=user)).values("pk"))


# Webhooks


def may_subscribe_to_all(user: User) -> bool:
    """Have a webhook that is told of everyone's sessions."""
    return user.is_staff


def webhooks_told_of(owner_id: int) -> Q:
    """Match the webhooks that may be told of a session of this owner."""
    return (Q(owner=owner_id) | Q(all_sessions=True, owner__is_staff=True)) & Q(owner__is_active=True)
