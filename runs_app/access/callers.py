"""Who asks: a user, or one of a user's end users."""

import copy
from dataclasses import dataclass, field
from typing import Any, NoReturn

from django.core.exceptions import PermissionDenied

from sessions_app.users import User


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
