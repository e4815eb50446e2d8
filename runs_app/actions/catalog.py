"""Actions on models and agents."""

import copy
import re
from contextlib import suppress
from itertools import count
from typing import Any, Literal, TypeVar

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import Exists, OuterRef, ProtectedError, QuerySet

from runs_app import actors, audit
from runs_app.actions import agent_rights
from runs_app.models import Agent, AgentVersion, LanguageModel, Run, Setup
from runs_app.presets import PRESETS
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.text import clean

Entry = TypeVar("Entry", LanguageModel, Agent)

DEFAULT_AGENT = "default"
LONGEST_NOTE = 2000
_ADDRESSING = LanguageModel.addressing_fields
DEFAULT_TOOLS = [
    *("list_files", "read_file", "search_files", "write_file", "edit_file"),
    *("shell", "fetch_url", "update_state", "ask_user", "task"),
]
DEFAULT_INSTRUCTIONS = (
    "You are a capable, direct assistant. Answer in Markdown, and use tools only when the task needs them. "
    "Read a file before you edit it, and check your changes by running them where you can."
)


def save_model(model: LanguageModel, api_key: str | None = None) -> LanguageModel:
    """Create or change a model. None leaves its key as it is, and "" removes it.

    The default agent moves to a new model if its own has failed without ever answering, as a mistyped one does.
    """
    if api_key is not None:
        model.set_key(api_key)
    with writing():
        stored = LanguageModel.objects.select_for_update(no_key=True).filter(pk=model.pk).first()
        model.full_clean(exclude=["revision"])
        had_key, has_key = bool(stored and stored.encrypted_key), bool(model.encrypted_key)
        is_same_key = api_key is None or (stored or LanguageModel()).has_key(api_key)
        _store(model, stored, {} if is_same_key else {"api_key": {"from": had_key, "to": has_key}})
        if not stored and not model.retired:
            _replace_failed_default(model)
    return model


def connect_model(api_key: str = "", name: str = "", **fields: Any) -> LanguageModel:
    """Add a model under a free name, unless the same one is there with the same key, or with one that was refused."""
    with writing():
        same = LanguageModel.objects.active().filter(**{key: fields.get(key, "") for key in _ADDRESSING})
        model = next((known for known in same if known.key_refused or known.has_key(api_key)), None)
        model = model or LanguageModel(
            name=_free_name(LanguageModel.objects.all(), name or fields["model_id"]), **fields
        )
        save_model(model, api_key)
        _replace_failed_default(model)
        return model


def save_agent(agent: Agent, note: str = "") -> Agent:
    """Create or change an agent. A changed definition is a new version with this note, and goes live.

    A new name follows it into the lists of subagents. Raises PermissionDenied if whoever is acting may not do this.
    """
    with writing():
        stored = Agent.locked(agent.pk)
        if agent.pk and stored is None:
            raise Conflict("deleted", f"{agent.name} has just been deleted.")
        agent_rights.require_editor(agent, stored)
        old_name = stored.name if stored and stored.name != agent.name else None
        if old_name and isinstance(agent.subagents, list):
            agent.subagents = [agent.name if name == old_name else name for name in agent.subagents]
        agent.full_clean(exclude=["revision"])
        agent_rights.require_change(agent, stored)
        _store(agent, stored, note=checked_note(note))
        if old_name:
            rename_in_lists("subagents", old_name, agent.name)
    return agent


def checked_note(note: str) -> str:
    if len(note := clean(note).strip()) > LONGEST_NOTE:
        raise ValidationError({"note": f"Give at most {LONGEST_NOTE:,} characters."})
    return note


def retire(entry: LanguageModel | Agent, successor: LanguageModel | None = None) -> None:
    """Stop offering it for new work. A model's agents and schedules move to `successor`."""
    with writing():
        if isinstance(entry, LanguageModel) and successor and successor != entry:
            for agent in entry.agents.filter(retired=False).select_for_update(no_key=True):
                agent.model = successor
                save_agent(agent, f"The model {entry.name} was retired.")
            for schedule in entry.schedules.filter(paused=False):
                schedule.model = successor
                schedule.full_clean()
                schedule.save(update_fields=["model"])
        _set_retired(entry, True)


def restore(entry: LanguageModel | Agent) -> None:
    """Offer a retired model or agent again."""
    _set_retired(entry, False)


def require_active(*entries: LanguageModel | Agent | None) -> None:
    """Refuses a retired model or agent that is being chosen for new work."""
    for entry in entries:
        if entry and entry.retired:
            field = "agent" if isinstance(entry, Agent) else "model"
            raise ValidationError({field: f"The {field} {entry.name} is retired. Choose another."})


def require_version(agent: Agent, number: int) -> None:
    """Refuse a version that is being pinned and cannot run, or that gives more than whoever is acting may give."""
    try:
        pinned = agent.at_version(number)
    except AgentVersion.DoesNotExist:
        raise ValidationError({"agent_version": f"The agent {agent.name} has no version {number}."}) from None
    if pinned is agent:
        return
    if pinned.unusable:
        raise ValidationError({"agent_version": pinned.unusable})
    if pinned.model.retired:
        cause = f"Version {number} of {agent.name} needs the model {pinned.model.name}, which is retired."
        raise ValidationError({"agent_version": cause})
    agent_rights.require_pin(pinned, agent)


def delete(entry: LanguageModel | Agent) -> None:
    """The turns that ran with it keep its name and its revision."""
    try:
        with writing():
            if isinstance(entry, Agent):
                agent_rights.require_removal(Agent.locked(entry.pk) or entry)
            elif _pinned_to(entry, Setup.objects.all()) or _pinned_to(entry, Run.objects.filter(ended_at=None)):
                cause = f"{entry.name} is in use by: sessions that are pinned to a version. It can be retired instead."
                raise Conflict("in_use", cause)
            if entry.runs.filter(ended_at=None).exists():
                raise Conflict("in_use", f"{entry.name} is in use by a run that has not ended.")
            audit.record(f"{entry._meta.verbose_name}.deleted", entry.name)
            entry.delete()
            if isinstance(entry, Agent):
                rename_in_lists("subagents", entry.name, None)
    except ProtectedError as error:
        users = sorted({"sessions" if isinstance(row, Setup) else str(row) for row in error.protected_objects})
        raise Conflict("in_use", f"{entry.name} is in use by: {', '.join(users)}. It can be retired instead.") from None
    except IntegrityError:
        raise Conflict("in_use", f"{entry.name} has just been put to use.") from None


def rename_in_lists(field: Literal["subagents", "skills"], old: str, new: str | None) -> None:
    """Change a name in the lists of all agents and versions. None removes it, so that no later one inherits it."""

    def renamed(names: list[str | None]) -> list[str | None]:
        return [new if name == old else name for name in names]

    listing = {f"{field}__isnull": False}
    note = f"The {field.removesuffix('s')} {old} was " + (f"renamed to {new}." if new else "deleted.")
    for pk, names in list(Agent.objects.filter(**listing).order_by("pk").values_list("pk", field)):
        if old in names and (agent := Agent.locked(pk)) and getattr(agent, field):
            stored = copy.copy(agent)
            setattr(agent, field, list(filter(None, renamed(getattr(agent, field)))))
            _store(agent, stored, note=note)
    for pk, names in list(AgentVersion.objects.filter(**listing).order_by("pk").values_list("pk", field)):
        if old in names:
            version = AgentVersion.objects.select_for_update(no_key=True).filter(pk=pk)
            version.update(**{field: renamed(version.values_list(field, flat=True).first() or [])})


def default_agent() -> Agent | None:
    """Of those in no project, the agent named "default", or else the oldest.

    If none is active one is made, once there is a model for it.
    """
    agents = Agent.objects.active().filter(project=None).select_related("model")
    if agent := agents.filter(name=DEFAULT_AGENT).first() or agents.order_by("id").first():
        return agent
    if (model := LanguageModel.objects.active().order_by("id").first()) is None:
        return None
    with writing(), actors.acting_as(None):  # It is the site's own, whoever happens to need it first.
        fields = {"model": model, "instructions": DEFAULT_INSTRUCTIONS, "tools": DEFAULT_TOOLS}
        taken = Agent.objects.exclude(retired=False, project=None)
        agent, is_new = Agent.objects.get_or_create(name=_free_name(taken, DEFAULT_AGENT), defaults=fields)
        if is_new:
            audit.record("agent.created", agent.name, audit.differences({}, audited(agent)))
        return agent


def adopt_environment() -> list[LanguageModel]:
    """On a site without models, add one for each provider whose key is in the environment, where the key stays."""
    with writing():
        if LanguageModel.objects.exists():
            return []
        adopted = []
        for provider, preset in PRESETS.items():
            if preset.environment_key and preset.usual_model:
                model = LanguageModel(name=preset.usual_model.replace("/", "-"), model_id=preset.usual_model)
                model.provider = provider
                if provider == "openai" and preset.address != preset.url:
                    # It uses Responses where the model needs that and the server has it, and else chat completions.
                    model.provider, model.base_url = "openai-compatible", preset.address
                adopted.append(save_model(model))
        default_agent()
        return adopted


def audited(entry: LanguageModel | Agent) -> dict[str, Any]:
    """Return the fields whose changes the audit trail records."""
    fields = entry.definition() | {"retired": entry.retired}
    if isinstance(entry, Agent):
        return fields | {"project": entry.project.name if entry.project else None, "version": entry.version}
    return fields


def _replace_failed_default(model: LanguageModel) -> None:
    default = Agent.objects.active().filter(name=DEFAULT_AGENT, project=None)
    unproven = default.filter(model__answered=False, model__fallback=None).select_for_update(of=["self"], no_key=True)
    if agent := unproven.exclude(model__last_error="").first():
        agent.model = model
        with suppress(ValidationError):  # Its max_cost needs prices that this model lacks.
            save_agent(agent, "Its model had failed without ever answering.")


def _free_name(taken: QuerySet[Any], wanted: str) -> str:
    stem = re.sub(r"[^\w.:@+-]+", "-", wanted.rstrip("/").rpartition("/")[2]).strip(".:@+-")[:90] or "model"
    names = set(taken.values_list("name", flat=True))
    return next(name for number in count(1) if (name := f"{stem}-{number}" if number > 1 else stem) not in names)


def _pinned_to(model: LanguageModel, rows: QuerySet[Setup] | QuerySet[Run]) -> bool:
    versions = AgentVersion.objects.filter(model=model, agent=OuterRef("agent"), number=OuterRef("agent_version"))
    return rows.filter(Exists(versions), agent_version__isnull=False).exists()


def _set_retired(entry: LanguageModel | Agent, retired: bool) -> None:
    """Change that alone, whatever else was saved since the entry was read."""
    with writing():
        entry.refresh_from_db(from_queryset=type(entry).objects.select_for_update(no_key=True))  # type: ignore[arg-type]
        entry.retired = retired
        if isinstance(entry, Agent):
            save_agent(entry)
        else:
            save_model(entry)


def _store(entry: Entry, stored: Entry | None, also: dict[str, Any] | None = None, **options: Any) -> None:
    """Save a valid entry, and record how it differs from the stored one. `also` are changes that no field shows."""
    try:
        entry.save(**options)
    except IntegrityError:
        raise ValidationError({"name": "That name has just been taken."}) from None
    changes = audit.differences(audited(stored) if stored else {}, audited(entry)) | (also or {})
    if changes:
        audit.record(f"{entry._meta.verbose_name}.{'changed' if stored else 'created'}", entry.name, changes)
