"""Actions on users. The limits on who may change whom hold for whoever is acting; a command on the server has none."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, TypedDict, Unpack

from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError
from django.db.models import Q
from knox.models import AuthToken

from agentsite.auth import tokens, user_records
from agentsite.models import Identity
from runs_app import access, actors, audit
from runs_app.models import AgentVersion, Decision, Memory, Run, Schedule, Webhook
from sessions_app.changes import writing
from sessions_app.models import Session
from sessions_app.users import User


class Fields(TypedDict, total=False):
    email: str
    is_active: bool
    is_staff: bool
    is_superuser: bool
    reviewer: bool
    password: str | None  # None leaves links and single sign-on as the only ways in.


class Changes(Fields, total=False):
    username: str


def create(username: str, **given: Unpack[Fields]) -> User:
    """Make an account, by default without a password. Raises ValidationError for a name that is bad or taken."""
    user, fields = User(password=make_password(None)), _hashed(given) | {"username": username}
    with _naming(), user_records.saving(user):
        _apply(user, fields)
    return user


def change(user: User, **given: Unpack[Changes]) -> User:
    """Set these fields of an account, and return it as it then is. Whoever stops being staff is no superuser either."""
    fields = _hashed(given)
    with _naming(), writing():
        stored = User._base_manager.select_for_update(no_key=True).get(pk=user.pk)
        with user_records.saving(stored):
            _apply(stored, fields)
    return stored


def delete(user: User) -> None:
    """Delete an account with its tokens. Raises ProtectedError for one that owns a session or wrote in one."""
    with audit.deleting("user", user, user.get_username()):
        for token in AuthToken.objects.filter(user=user):
            tokens.revoke(token)
        user.delete()


def invite(user: User) -> User:
    """End the earlier sign-in links of an account that is not yet in use. Return it, to make a new link of."""
    with writing():
        user = User._base_manager.select_for_update(no_key=True).get(pk=user.pk)
        if not may_invite(_actor(), user):
            raise PermissionDenied(
                f"This account is in use or disabled, or not yours to change. `agentsite link {user.username}` on the "
                "server makes a link for an active one."
            )
        user.set_unusable_password()  # A new one, which also signs out whoever came in by an earlier link.
        user.save(update_fields=["password"])
        audit.record("user.invited", user.username)
    return user


def may_invite(me: User | None, user: User) -> bool:
    """Whether a new link may be made. A link to an account that is in use would let staff act in another's name."""
    traces = (
        *(model.objects.filter(user=user) for model in (AuthToken, Identity)),
        *(model.objects.filter(owner=user) for model in (Session, Schedule, Memory, Webhook)),
        *(model.objects.filter(author=user) for model in (Run, AgentVersion)),
        Decision.objects.filter(by=user),
    )
    unused = not (user.has_usable_password() or any(trace.exists() for trace in traces))
    return unused and user.is_active and (me is None or access.may_edit_account(me, user))


def fixed_fields(me: User, user: User) -> dict[str, str]:
    """Return the fields of an account that a member of staff may not change, each with the reason."""
    fixed: dict[str, str] = {}
    if not access.may_edit_account(me, user):
        names = ["username", "is_active", "password"] + ["email"] * (me != user)
        fixed |= dict.fromkeys(names, "Only a superuser changes the accounts of staff.")
    if not access.may_appoint_staff(me, user):
        reason = "Only a superuser gives or takes staff rights, and nobody their own."
        fixed |= dict.fromkeys(("is_staff", "is_superuser"), reason)
    if me == user:
        fixed["is_active"] = "Nobody disables their own account."
    return fixed


def reviewer_groups(user: User) -> list[str]:
    """Return the names of the groups that make the user a reviewer."""
    return list(user.groups.filter(permissions__in=access.review_permission()).values_list("name", flat=True))


def is_reviewer(user: User) -> bool:
    return access.review_permission().filter(Q(user=user) | Q(group__user=user)).exists()


@contextmanager
def setting_password(user: User) -> Iterator[None]:
    """Open a transaction in which users save their own new password."""
    with actors.acting_as(user), user_records.saving(user):
        yield


def check_name(name: str, pk: int | None = None) -> None:
    """Raise ValidationError for a new name that differs from another user's only in case."""
    names = dict(User.objects.values_list("pk", "username"))  # SQLite's own comparison knows only ASCII's cases.
    if names.pop(pk or 0, None) == name:
        return
    if taken := next((other for other in names.values() if other.casefold() == name.casefold()), None):
        raise ValidationError({"username": f"There is already a user named {taken}."})


def free_name(wanted: str) -> str:
    """Return a valid name like the wanted one that nobody has, with a number at its end if need be."""
    stem = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted))[:140].strip("-.") or "user"
    taken = {name.casefold() for name in User.objects.values_list("username", flat=True)}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _apply(user: User, given: dict[str, Any]) -> None:
    now = {name: getattr(user, name) for name in given if name != "reviewer"}
    now["reviewer"] = bool(user.pk) and is_reviewer(user)
    changes = {name: value for name, value in given.items() if value != now[name]}
    if me := _actor():
        _require_allowed(me, user, changes)
    reviewer = changes.pop("reviewer", None)
    if changes.get("is_staff") is False:
        changes["is_superuser"] = False  # Which would keep every permission.
    for name, value in changes.items():
        setattr(user, name, value)
    user.full_clean(exclude=[field.name for field in user._meta.fields if field.name not in changes])
    if "username" in changes:
        check_name(user.username, user.pk)
    user.save(update_fields=list(changes) if user.pk else None)
    if reviewer:
        user.user_permissions.add(access.review_permission().get())
    elif reviewer is False:
        if groups := reviewer_groups(user):
            raise ValidationError({"reviewer": f"Given by a group: {groups[0]}. Groups are changed in the admin."})
        user.user_permissions.remove(access.review_permission().get())


def _require_allowed(me: User, user: User, changes: dict[str, Any]) -> None:
    if not access.may_administer(me):
        raise PermissionDenied("Only staff make and change accounts.")
    for name, reason in fixed_fields(me, user).items():
        if name in changes:
            raise PermissionDenied(reason)


def _hashed(given: Fields) -> dict[str, Any]:
    """Hash the password before the transaction, since that takes a while."""
    return dict(given) | ({"password": make_password(given["password"])} if "password" in given else {})


def _actor() -> User | None:
    if isinstance(actor := actors.current(), access.EndUser):
        raise PermissionDenied("An end user's token may not do that.")
    return actor


@contextmanager
def _naming() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise ValidationError({"username": "That name has just been taken."}) from None
