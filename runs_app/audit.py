"""Writing the audit trail."""

from collections.abc import Mapping
from typing import Any

from runs_app import access, actors
from runs_app.models import AuditEntry


def record(
    action: str, target: object, changes: Mapping[str, Any] | None = None, by: access.Caller | None = None
) -> None:
    """Store an entry. Call it inside the action's transaction, and give it no secret.

    `action` is a noun and a verb, such as "agent.published". `target` is the name or the id of what the noun means.
    In `changes`, a field that changed maps to {"from": ..., "to": ...}. `by` is by default whoever is acting.
    """
    actor = by or actors.current()
    if isinstance(actor, access.EndUser):
        name = f"{actor.owner.get_username()}/{actor.name}"
    else:
        name = actor.get_username() if actor else ""
    AuditEntry.objects.create(actor=name, action=action, target=str(target), changes=dict(changes or {}))


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that differ, as `record` takes them."""
    return {name: {"from": before.get(name), "to": value} for name, value in after.items() if value != before.get(name)}
