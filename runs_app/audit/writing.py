"""Writing entries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import Permission
from django.db import DatabaseError
from django.db.models import Model
from django.utils import timezone

from runs_app import access, actors, encryption
from runs_app.audit import postponed, redaction
from runs_app.audit.redaction import Hidden
from runs_app.models import AuditEntry, Repository
from sessions_app.changes import writing

LONGEST_NAME = 400
DOUBLE_CLICK = timedelta(seconds=2)
_EMPTY: tuple[object, ...] = (None, "", [], {})


def record(
    action: str, target: object, changes: Mapping[str, Any] | None = None, by: access.Caller | None = None
) -> None:
    """Store an entry. Call it inside the action's transaction, and give it no secret.

    `action` is a noun and a verb, such as "agent.published". `target` is the name or the id of what the noun means.
    In `changes`, a field that changed maps to {"from": ..., "to": ...}. `by` is by default whoever is acting.
    """
    AuditEntry.objects.create(**_entry(action, target, changes or {}, by))


def record_once(action: str, target: object, changes: Mapping[str, Any], by: access.Caller | None = None) -> None:
    """Store an entry, in a transaction of its own, for what changes no row. A double click on it counts as one."""
    entry = _entry(action, target, changes, by)
    with writing():
        recent = AuditEntry.objects.filter(actor=entry["actor"], at__gt=timezone.now() - DOUBLE_CLICK)
        if recent.order_by("-at").values(*entry).first() != entry:
            AuditEntry.objects.create(**entry)


def record_export(noun: str, target: object, /, **details: Any) -> None:
    """Store "NOUN.exported". Call it after the last check and before the first byte.

    People need their data most when the database takes no writes. The export then goes on, and its entry follows.
    """
    action = f"{noun}.exported"
    try:
        record_once(action, target, details)
    except DatabaseError as error:
        postponed.add(AuditEntry(**_entry(action, target, details, None)), error)


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that differ, as `record` takes them. An empty value does not differ from a missing one."""
    return {
        name: {"from": before.get(name), "to": value}
        for name, value in after.items()
        if value != before.get(name) and (name in before or value not in _EMPTY)
    }


@contextmanager
def saving(noun: str, row: Model, target: object = None) -> Iterator[None]:
    """Open a transaction in which to save the row, and record "NOUN.created" or, if anything did, "NOUN.changed".

    It locks the row, and compares its editable and encrypted fields. The target is by default its name, or its key.
    """
    with writing():
        stored = _locked(row)
        before = _fields(stored) if stored else {}
        yield
        changes = differences(before, _fields(type(row)._base_manager.get(pk=row.pk)))
        if changes or not stored:
            record(f"{noun}.{'changed' if stored else 'created'}", target or _target(row), changes)


@contextmanager
def deleting(noun: str, row: Model, target: object = None) -> Iterator[None]:
    """Open a transaction in which to delete the row, and record "NOUN.deleted" unless it was gone already."""
    with writing():
        stored = _locked(row)
        yield
        if stored:
            owner = getattr(stored, "owner", None)
            record(f"{noun}.deleted", target or _target(stored), {"owner": owner.get_username()} if owner else {})


def name_of(caller: access.Caller | None) -> str:
    """Return how the trail names a user, or an owner's end user."""
    if isinstance(caller, access.EndUser):
        return redaction.text(f"{caller.owner.get_username()}/{caller.name}", LONGEST_NAME)
    return caller.get_username() if caller else ""


def name_of_row(row: Model) -> str:
    """Return how an entry names a row that another refers to."""
    return f"{row.content_type.app_label}.{row.codename}" if isinstance(row, Permission) else str(row)


def _entry(action: str, target: object, changes: Mapping[str, Any], by: access.Caller | None) -> dict[str, Any]:
    return {
        "actor": name_of(by or actors.current()),
        "action": action,
        "target": redaction.text(str(target), LONGEST_NAME),
        "changes": redaction.changes(changes),
    }


def _locked(row: Model) -> Model | None:
    return type(row)._base_manager.select_for_update(no_key=True).filter(pk=row.pk).first() if row.pk else None


def _target(row: Model) -> object:
    return getattr(row, "name", row.pk)


def _fields(row: Model) -> dict[str, Any]:
    found: dict[str, Any] = {
        field.name: sorted(map(name_of_row, getattr(row, field.name).all())) for field in row._meta.many_to_many
    }
    for field in row._meta.fields:
        if field.name.startswith("encrypted_"):
            found[field.name.removeprefix("encrypted_")] = _hidden(getattr(row, field.name))
        elif field.editable and not field.primary_key:
            value = getattr(row, field.name)
            if isinstance(value, Model):
                value = name_of_row(value)
            elif field.name.endswith("url") and value and not isinstance(row, Repository):
                value = _host_only(value)
            elif field.name == "command" and " " in value:  # Arguments in the wrong field.
                value = Hidden(value)
            found[field.name] = value
    return found


def _hidden(stored: str | dict[str, str]) -> object:
    """Decrypt, since the same secret is encrypted differently each time."""
    if isinstance(stored, dict):
        return {name: _hidden(value) for name, value in stored.items()}
    try:
        return stored and Hidden(encryption.decrypt(stored))
    except ValueError:
        return Hidden(stored)


def _host_only(url: str) -> Hidden:
    """The path of a webhook or a tool server is often its key."""
    parts = urlsplit(url)
    return Hidden(url, f"{parts.scheme}://{parts.netloc}/…")
