"""The audit trail's entries about accounts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models.signals import post_save, pre_save
from django.dispatch import receiver

from runs_app import audit
from sessions_app.changes import writing
from sessions_app.users import User

COLUMNS = ("username", "email", "is_active", "is_staff", "is_superuser")
_RECORDING, _BEFORE = "_agentsite_recording", "_agentsite_before"

State = dict[str, Any]


@contextmanager
def saving(user: User) -> Iterator[None]:
    """Open a transaction in which to save the user, their groups and their permissions, and record what changed."""
    with writing():
        before = _state(User._base_manager.select_for_update(no_key=True).filter(pk=user.pk).first())
        setattr(user, _RECORDING, True)
        try:
            yield
        finally:
            setattr(user, _RECORDING, False)
        _record(user, before)


@receiver(pre_save, sender=User)
def _before_other_save(instance: User, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    """Watch the saves that no action makes, as by `createsuperuser`, `changepassword` and a project's own pages.

    They are of interest if they make staff, or change an account.
    """
    if raw or getattr(instance, _RECORDING, False) or (update_fields and update_fields.isdisjoint(COLUMNS)):
        return  # Also Django's own saves of the last sign-in, and of a password under a newer hash.
    if instance.pk or _columns(instance)["is_staff"]:
        vars(instance)[_BEFORE] = _state(User._base_manager.filter(pk=instance.pk).first())


@receiver(post_save, sender=User)
def _after_other_save(instance: User, **_: Any) -> None:
    if (before := vars(instance).pop(_BEFORE, None)) is not None:
        _record(instance, before)


def _record(user: User, before: State) -> None:
    after = _state(User._base_manager.get(pk=user.pk))
    name, changes = after["username"], audit.differences(before, after)
    if not before:
        audit.record("user.created", name, {field: change for field, change in changes.items() if change["to"]})
        return
    password = changes.pop("password", None)
    if changes:
        audit.record("user.changed", name, changes)
    if password:
        audit.record("user.password_changed" if password["to"] else "user.password_removed", name)


def _state(user: User | None) -> State:
    if user is None:
        return {}
    return _columns(user) | {
        "groups": sorted(user.groups.values_list("name", flat=True)),
        "permissions": sorted(map(audit.name_of_row, user.user_permissions.all())),
        "password": audit.Hidden(user.password) if user.password and user.has_usable_password() else None,
    }


def _columns(user: User) -> State:
    return {name: getattr(user, name, None) for name in COLUMNS}
