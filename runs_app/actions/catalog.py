"""Actions on models and agents."""

import re
from contextlib import suppress
from itertools import count
from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import ProtectedError, QuerySet

from runs_app.models import Agent, LanguageModel, Setup
from runs_app.presets import PRESETS
from sessions_app.changes import writing
from sessions_app.errors import Conflict

DEFAULT_AGENT = "default"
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
        is_new = model.pk is None
        _save(model)
        if is_new and not model.retired:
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


def save_agent(agent: Agent) -> Agent:
    """Create or change an agent. A new name follows it into the lists of subagents."""
    with writing():
        before = Agent.objects.filter(pk=agent.pk).values_list("name", flat=True).first()
        if before and before != agent.name and isinstance(agent.subagents, list):
            agent.subagents = [agent.name if name == before else name for name in agent.subagents]
        _save(agent)
        if before and before != agent.name:
            rename_in_lists("subagents", before, agent.name)
    return agent


def retire(entry: LanguageModel | Agent, successor: LanguageModel | None = None) -> None:
    """Stop offering it for new work. A model's agents and schedules move to `successor`."""
    with writing():
        if isinstance(entry, LanguageModel) and successor and successor != entry:
            for agent in entry.agents.filter(retired=False):
                agent.model = successor
                save_agent(agent)
            for schedule in entry.schedules.filter(paused=False):
                schedule.model = successor
                schedule.full_clean()
                schedule.save(update_fields=["model"])
        entry.retired = True
        _save(entry)


def restore(entry: LanguageModel | Agent) -> None:
    """Offer a retired model or agent again."""
    entry.retired = False
    _save(entry)


def require_active(*entries: LanguageModel | Agent | None) -> None:
    """Refuses a retired model or agent that is being chosen for new work."""
    for entry in entries:
        if entry and entry.retired:
            field = "agent" if isinstance(entry, Agent) else "model"
            raise ValidationError({field: f"The {field} {entry.name} is retired. Choose another."})


def require_version(agent: Agent, number: int) -> None:
    """Refuse a version that is being pinned and cannot run."""
    if not agent.versions.filter(number=number).exists():
        raise ValidationError({"agent_version": f"The agent {agent.name} has no version {number}."})


def delete(entry: LanguageModel | Agent) -> None:
    """The turns that ran with it keep its name and its revision."""
    try:
        with writing():
            if entry.runs.filter(ended_at=None).exists():
                raise Conflict("in_use", f"{entry.name} is in use by a run that has not ended.")
            entry.delete()
            if isinstance(entry, Agent):
                rename_in_lists("subagents", entry.name, None)
    except ProtectedError as error:
        users = sorted({"sessions" if isinstance(row, Setup) else str(row) for row in error.protected_objects})
        raise Conflict("in_use", f"{entry.name} is in use by: {', '.join(users)}. It can be retired instead.") from None
    except IntegrityError:
        raise Conflict("in_use", f"{entry.name} has just been put to use.") from None


def rename_in_lists(field: Literal["subagents", "skills"], old: str, new: str | None) -> None:
    """Change a name in all agents' lists. None removes it, since a later agent or skill could inherit it."""
    for agent in Agent.objects.exclude(**{f"{field}__isnull": True}).select_related("model", "revision"):
        if old in (names := getattr(agent, field) or []):
            setattr(agent, field, list(filter(None, (new if name == old else name for name in names))))
            agent.save()


def default_agent() -> Agent | None:
    """The agent named "default", or else the oldest. If none is active one is made, once there is a model for it."""
    agents = Agent.objects.active().select_related("model")
    if agent := agents.filter(name=DEFAULT_AGENT).first() or agents.order_by("id").first():
        return agent
    if (model := LanguageModel.objects.active().order_by("id").first()) is None:
        return None
    with writing():
        fields = {"model": model, "instructions": DEFAULT_INSTRUCTIONS, "tools": DEFAULT_TOOLS}
        taken = Agent.objects.filter(retired=True)
        return Agent.objects.get_or_create(name=_free_name(taken, DEFAULT_AGENT), defaults=fields)[0]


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


def _replace_failed_default(model: LanguageModel) -> None:
    unproven = Agent.objects.active().filter(name=DEFAULT_AGENT, model__answered=False, model__fallback=None)
    if agent := unproven.exclude(model__last_error="").first():
        agent.model = model
        with suppress(ValidationError):  # Its max_cost needs prices that this model lacks.
            save_agent(agent)


def _free_name(taken: QuerySet[Any], wanted: str) -> str:
    stem = re.sub(r"[^\w.:@+-]+", "-", wanted.rstrip("/").rpartition("/")[2]).strip(".:@+-")[:90] or "model"
    names = set(taken.values_list("name", flat=True))
    return next(name for number in count(1) if (name := f"{stem}-{number}" if number > 1 else stem) not in names)


def _save(entry: LanguageModel | Agent) -> None:
    entry.full_clean(exclude=["revision"])
    try:
        entry.save()
    except IntegrityError:
        raise ValidationError({"name": "That name has just been taken."}) from None
