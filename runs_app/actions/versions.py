"""Actions on an agent's versions: drafting one, and making one live."""

import copy
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import audit
from runs_app.actions import agent_rights, catalog
from runs_app.models import Agent, AgentVersion
from sessions_app.changes import writing
from sessions_app.errors import Conflict

_KINDS = {"model": "model", "environment": "environment", "subagents": "subagent", "skills": "skill"}


def history(agent: Agent) -> QuerySet[AgentVersion]:
    """Return the agent's versions, oldest first, with all that their definitions need."""
    return agent.versions.select_related("revision", "model", "environment", "author").order_by("number")


def draft(agent: Agent, changes: Mapping[str, Any], note: str = "", *, reuse: bool = True) -> AgentVersion:
    """Store the live definition, with these fields changed, as a version that does not go live.

    `model` and `environment` are given as rows. With `reuse`, the live version or a draft that has that very
    definition is returned instead, and nothing is stored.
    """
    with writing():
        live = _locked(agent)
        drafted = copy.copy(live)
        for name, value in changes.items():
            if name in Agent.defining_fields:
                setattr(drafted, name, value)
            elif value != getattr(live, name):
                raise ValidationError({name: "This is not part of a version. Change it on the agent itself."})
        _validate(drafted, live)
        note = catalog.checked_note(note)
        if reuse and (known := matching(drafted)):
            return known
        version = drafted.add_version(live.next_version(), drafted.new_revision(), note, live=False)
        differences = audit.differences(live.definition(), drafted.definition())
        audit.record("agent.drafted", live.name, {"version": version.number} | differences)
        return history(live).get(pk=version.pk)


def matching(changed: Agent) -> AgentVersion | None:
    """Return the live version, or else the draft, that is defined as this agent is with its unsaved changes."""
    candidates = history(changed).filter(models.Q(published_at=None) | models.Q(number=changed.version))
    for version in sorted(candidates, key=lambda each: each.is_draft):
        if not version.deleted(*_KINDS) and changed.as_defined_by(version).definition() == changed.definition():
            return version
    return None


def publish(agent: Agent, number: int, replacing: int | None = None) -> Agent:
    """Make a version live, be it a draft or an earlier one, and return the agent as it then is.

    `replacing` is the version that the caller saw live. Raises Conflict if a third is live by now.
    """
    with writing():
        live = _locked(agent)
        if number == live.version:
            return live
        if replacing not in (None, live.version):
            raise Conflict("version_changed", f"Version {live.version} has gone live meanwhile. Compare with it first.")
        published = publishable(live, number)
        models.Model.save(published)  # Its own `save` would make a further version.
        live.versions.filter(number=number).update(published_at=timezone.now())
        audit.record("agent.published", live.name, audit.differences(catalog.audited(live), catalog.audited(published)))
        return published


def publishable(live: Agent, number: int) -> Agent:
    """Return the agent at that version. Raises ValidationError or PermissionDenied if that cannot go live."""
    if (version := history(live).filter(number=number).first()) is None:
        raise ValidationError({"version": f"The agent {live.name} has no version {number}."})
    agent = live.as_defined_by(version)
    try:
        if gone := version.deleted(*_KINDS):
            raise ValidationError([f"The {_KINDS[field]} {name} has been deleted." for field, name in gone.items()])
        newly_listed = set(agent.subagents or []) - {live.name, *(live.subagents or [])}
        if retired := Agent.objects.filter(name__in=newly_listed, retired=True).first():
            raise ValidationError(f"The subagent {retired.name} is retired.")
        _validate(agent, live)
    except ValidationError as error:
        raise ValidationError({"version": f"Version {number} cannot go live. {' '.join(error.messages)}"}) from None
    return agent


def _locked(agent: Agent) -> Agent:
    if (live := Agent.locked(agent.pk)) is None:
        raise Conflict("deleted", f"{agent.name} has just been deleted.")
    agent_rights.require_editor(live)
    return live


def _validate(agent: Agent, live: Agent) -> None:
    agent.full_clean(exclude=["revision"])
    agent_rights.require_change(agent, live)
