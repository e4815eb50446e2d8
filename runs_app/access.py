"""The access policy: who may do what, and the querysets that match.

Views, templates and the engine ask here, and read none of a user's flags or permissions themselves.
"""

from typing import TypeVar

from django.contrib.auth.models import AnonymousUser, Permission
from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from sessions_app.models import Session
from sessions_app.users import User

M = TypeVar("M", bound=Model)


# The site


def may_administer(user: User | AnonymousUser) -> bool:
    """Change models, agents, tool servers, users and caps, and use the admin."""
    return user.is_staff


def may_review(user: User) -> bool:
    """Read everyone's sessions and decide their calls."""
    return user.is_staff or user.has_perm("sessions_app.review_session")


def may_see_tracebacks(user: User | AnonymousUser) -> bool:
    return user.is_staff


def review_permission() -> QuerySet[Permission]:
    return Permission.objects.filter(content_type__app_label="sessions_app", codename="review_session")


def has_review_permission() -> Exists:
    """Return an annotation for users: whether they have that permission, of their own or through a group."""
    return Exists(review_permission().filter(Q(user=OuterRef("pk")) | Q(group__user=OuterRef("pk"))))


def administrators() -> QuerySet[User]:
    return User._default_manager.filter(is_staff=True)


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


def may_read(user: User, session: Session) -> bool:
    """Read it and decide its calls. `may_write` and `may_manage` are asked only of those who may."""
    return may_read_sessions_of(user, session.owner_id)


def may_read_sessions_of(user: User, owner_id: int) -> bool:
    return owner_id == user.pk or may_review(user)


def may_write(user: User, session: Session) -> bool:
    """Send, rewind, upload and change its settings: things that speak in the owner's name."""
    return session.owner_id == user.pk


def may_manage(user: User, session: Session) -> bool:
    """Cancel, withdraw, dismiss, retry, replay, fork, end and delete."""
    return user.is_staff or may_write(user, session)


def readable_sessions(user: User) -> QuerySet[Session]:
    return readable(user, Session.objects.all(), "owner")


def readable(user: User, rows: QuerySet[M], owner: str) -> QuerySet[M]:
    """Narrow rows to those of sessions that the user may read. `owner` is the path to the session's owner."""
    return rows if may_review(user) else rows.filter(**{owner: user})


def audience(user: User, owner_id: int) -> tuple[bool, bool]:
    """Return a key that is the same for all readers who see a session's page alike."""
    return user.pk == owner_id, user.is_staff


# Webhooks


def may_subscribe_to_all(user: User) -> bool:
    """Have a webhook that is told of everyone's sessions."""
    return user.is_staff


def webhooks_told_of(owner_id: int) -> Q:
    """Match the webhooks that may be told of a session of this owner."""
    return (Q(owner=owner_id) | Q(all_sessions=True, owner__is_staff=True)) & Q(owner__is_active=True)
