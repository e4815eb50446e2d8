"""What a caller may do with one session. Each verdict but `may_read` assumes that they may read it."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from runs_app.access.callers import Caller, EndUser, identity
from runs_app.access.projects import role_in, roles_from
from runs_app.access.querysets import SHARE_DEPTH, readable_sessions
from runs_app.access.site import has_review_permission, may_review
from sessions_app.models import Membership, Role, Session, Share
from sessions_app.users import User

_WRITERS = roles_from(Role.OPERATOR)


class Rights(NamedTuple):
    """All verdicts on a session at once. The function `may_NAME` says what each allows."""

    read: bool
    decide: bool
    write: bool
    operate: bool
    fork: bool
    configure: bool
    set_secrets: bool
    manage: bool


def rights_in(user: Caller, session: Session) -> Rights:
    """It takes no query for the owner of a session outside projects, and a few for anybody else."""
    if isinstance(user, EndUser):
        mine = identity(user) == (session.owner_id, session.end_user)
        return Rights(mine, mine, mine, mine, fork=mine, configure=mine, set_secrets=False, manage=mine)
    is_owner = session.owner_id == user.pk
    if is_owner and session.project_id is None:
        return Rights(*[True] * len(Rights._fields))
    role = role_in(user, session.project_id)
    operates = role in _WRITERS
    shared = [] if operates else list(_shares(session).filter(user=user.pk).values_list("role", flat=True))
    writes, leads = operates or Role.OPERATOR in shared, (operates and is_owner) or role == Role.EDITOR
    decides = writes or may_review(user)
    return Rights(
        read=decides or bool(role or shared),
        decide=decides,
        write=writes,
        operate=writes or user.is_staff,
        fork=operates or user.is_staff,
        configure=leads,
        set_secrets=operates and is_owner,
        manage=leads or user.is_staff,
    )


def may_read(user: Caller, session: Session) -> bool:
    """Read, stream and export it."""
    if isinstance(user, EndUser):
        return readable_sessions(user).filter(id=session.id).exists()
    return user.is_staff or rights_in(user, session).read


def may_decide_in(user: Caller, session: Session) -> bool:
    """Decide its calls."""
    return rights_in(user, session).decide


def may_write(user: Caller, session: Session) -> bool:
    """Send, compact, rewind, upload, merge, clone, push and set its state."""
    return rights_in(user, session).write


def may_operate(user: Caller, session: Session) -> bool:
    """Cancel, withdraw, dismiss and retry its runs."""
    return rights_in(user, session).operate


def may_fork(user: Caller, session: Session) -> bool:
    """Fork, replay and compare it. A share does not allow that, since the fork would outlast the share."""
    return rights_in(user, session).fork


def may_configure(user: Caller, session: Session) -> bool:
    """Change its title, agent, model, instructions, metadata and rules."""
    return rights_in(user, session).configure


def may_set_secrets(user: Caller, session: Session) -> bool:
    """Change its secrets and its context, by which tools act for its owner."""
    return rights_in(user, session).set_secrets


def may_manage(user: Caller, session: Session) -> bool:
    """End, delete and share it."""
    return rights_in(user, session).manage


def may_write_state(user: Caller) -> bool:
    """Set the state of a session that they `may_write`."""
    return not isinstance(user, EndUser) or user.write_state


def may_decide(user: Caller, waiting_for: str) -> bool:
    """Settle a call of a session that they `may_decide_in`, given what it waits for. An end user approves nothing."""
    return not isinstance(user, EndUser) or waiting_for in ("answer", "client")


def operators_of(session: Session) -> QuerySet[User]:
    """Return the active users who may decide in it as its owner, by a role or by a share."""
    return User._default_manager.filter(_operates(session), is_active=True)


def deciders_of(session: Session) -> QuerySet[User]:
    """Return all active users who may decide in it: its operators, staff and reviewers."""
    reviews = Q(is_staff=True) | Q(is_superuser=True) | Q(has_review_permission())
    return User._default_manager.filter(_operates(session) | reviews, is_active=True)


def audience(user: User, session: Session) -> tuple[Rights, bool, bool]:
    """Return a key that is the same for all who are shown a session alike, while no call waits for a second person."""
    return rights_in(user, session), session.owner_id == user.pk, user.is_staff


def _operates(session: Session) -> Q:
    shared = Q(pk__in=_shares(session).filter(role=Role.OPERATOR).values("user"))
    if session.project_id is None:
        return shared | Q(pk=session.owner_id)
    members = Membership.objects.filter(project=session.project_id, role__in=_WRITERS)
    return shared | Q(pk__in=members.values("user")) | Q(pk=session.owner_id, is_staff=True)


def _shares(session: Session) -> QuerySet[Share]:
    """Return the session's shares, and for a subagent's those of the sessions above it."""
    ids = [session.id]
    while len(ids) <= SHARE_DEPTH and session.source == Session.Source.SUBAGENT and session.parent:
        session = session.parent
        ids.append(session.id)
    return Share.objects.filter(session__in=ids)
