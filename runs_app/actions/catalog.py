"""Actions on models and agents."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import ProtectedError

from runs_app.models import Agent, LanguageModel, Setup
from runs_app.providers.presets import PRESETS
from sessions_app.changes import writing
from sessions_app.errors import Conflict

DEFAULT_AGENT = "default"
DEFAULT_TOOLS = [
    *("list_files", "read_file", "search_files", "write_file", "edit_file"),
    *("shell", "fetch_url", "update_state", "ask_user", "task"),
]
DEFAULT_INSTRUCTIONS = (
    "You are a capable, direct assistant. Answer in Markdown, and use tools only when the task needs them. "
    "Read a file before you edit it, and check your changes by running them where you can."
)


def save_model(model: LanguageModel, api_key: str | None = None) -> LanguageModel:
    """Create or change a model. None leaves its key as it is, and "" removes it."""
    if api_key is not None:
        model.set_key(api_key)
    _save(model)
    return model


def save_agent(agent: Agent) -> Agent:
    _save(agent)
    return agent


def require_active(*entries: LanguageModel | Agent | None) -> None:
    """Refuses a retired model or agent that is being chosen for new work."""
    for entry in entries:
        if entry and entry.retired:
            field = "agent" if isinstance(entry, Agent) else "model"
            raise ValidationError({field: f"The {field} {entry.name} is retired. Choose another."})


def delete(entry: LanguageModel | Agent) -> None:
    """The turns that ran with it keep its name and its revision."""
    try:
        with writing():
            if entry.runs.filter(ended_at=None).exists():
                raise Conflict("in_use", f"{entry.name} is in use by a run that has not ended.")
            entry.delete()
    except ProtectedError as error:
        users = sorted({"sessions" if isinstance(row, Setup) else str(row) for row in error.protected_objects})
        raise Conflict("in_use", f"{entry.name} is in use by: {', '.join(users)}.") from None
    except IntegrityError:
        raise Conflict("in_use", f"{entry.name} has just been put to use.") from None


def default_agent() -> Agent | None:
    """The agent named "default", or else the oldest. The first is made here, once there is a model for it."""
    agents = Agent.objects.select_related("model")
    if agent := agents.filter(name=DEFAULT_AGENT).first() or agents.order_by("id").first():
        return agent
    if (model := LanguageModel.objects.order_by("id").first()) is None:
        return None
    with writing():
        fields = {"model": model, "instructions": DEFAULT_INSTRUCTIONS, "tools": DEFAULT_TOOLS}
        return Agent.objects.get_or_create(name=DEFAULT_AGENT, defaults=fields)[0]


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
                if provider == "openai" and preset.address != preset.url:  # Few imitations have the Responses API.
                    model.provider, model.base_url = "openai-compatible", preset.address
                adopted.append(save_model(model))
        default_agent()
        return adopted


def _save(entry: LanguageModel | Agent) -> None:
    entry.full_clean(exclude=["revision"])
    try:
        entry.save()
    except IntegrityError:
        raise ValidationError({"name": "That name has just been taken."}) from None
