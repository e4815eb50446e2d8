"""Models and agents."""

import copy
import math
from collections.abc import Collection
from contextlib import suppress
from typing import Any, ClassVar, Self, TypeVar

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Max, Q
from django.utils import timezone

from runs_app import access, actors, encryption, presets
from runs_app.local import catalog as local
from runs_app.loop import pricing
from runs_app.loop.endpoints import ModelEndpoint, Prices
from runs_app.loop.failures import AuthError
from runs_app.models import validators
from runs_app.models.environments import Environment
from runs_app.models.skills import Skill
from runs_app.models.tool_servers import unserved
from runs_app.models.versions import LISTS, AgentVersion
from runs_app.tools import registry
from sessions_app.changes import writing
from sessions_app.db.statements import Prepared
from sessions_app.models import Project

PRICE_FIELDS = ("input_price", "output_price", "cached_input_price", "cache_write_price")
_PRICE: dict[str, Any] = {
    "null": True,
    "blank": True,
    "validators": [MinValueValidator(0), MaxValueValidator(1_000_000)],
    "help_text": "USD a million tokens.",
}
_VERSION = Prepared(
    lambda agent_id, number: AgentVersion.objects.filter(agent=agent_id, number=number).select_related(
        "revision", "model", "environment"
    ),
    int,
    int,
)


class Revision(models.Model):
    """A model or an agent as it was defined at one time. Turns name the ones that they ran with."""

    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=100)
    definition = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.name}, revision {self.pk}"


Entry = TypeVar("Entry", bound="Revised")


class CatalogQuerySet(models.QuerySet[Entry]):
    def active(self, *, keep: int | None = None) -> Self:
        """Those that are not retired, and the one whose id is `keep`, which a form has chosen already."""
        return self.filter(Q(retired=False) | Q(pk=keep))


class Revised(models.Model):
    defining_fields: ClassVar[tuple[str, ...]]

    name = models.CharField(max_length=100, unique=True, validators=[validators.validate_name])
    revision = models.ForeignKey(Revision, models.PROTECT, editable=False, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    retired = models.BooleanField(
        default=False, db_default=False, help_text="Not offered for new work. What already uses it goes on."
    )

    objects = CatalogQuerySet.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        with writing():
            if changed := self.changed_fields():
                self.revised(changed)
                self.revision = self.new_revision()
            super().save(**options)

    def new_revision(self) -> Revision:
        return Revision.objects.create(kind=str(self._meta.verbose_name), name=self.name, definition=self.definition())

    def revised(self, changed: set[str]) -> None:
        """Called with the names of the changed fields, before they are saved."""

    def changed_fields(self) -> set[str]:
        """The fields that differ from the last revision. One that is newer than that revision had its default."""
        definition = self.definition()
        if self.revision_id is None:
            return set(definition)
        last = self.defaults() | self.revision.definition
        return {name for name, value in definition.items() if value != last[name]}

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Return what a revision is taken to have in the fields that are newer than it."""
        return {field.name: field.get_default() for field in cls._meta.fields if field.name in cls.defining_fields}

    def definition(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in ("name", *self.defining_fields)}
        named = (Revised, Environment)
        return {name: value.name if isinstance(value, named) else value for name, value in values.items()}


class LanguageModel(Revised):
    class Protocol(models.TextChoices):
        RESPONSES = "responses", "Responses"
        CHAT = "chat", "Chat completions"

    addressing_fields = ("provider", "protocol", "model_id", "base_url")
    defining_fields = (*addressing_fields, "context_window", "fallback", "settings", *PRICE_FIELDS)

    provider = models.CharField(max_length=30, choices={name: p.label for name, p in presets.PRESETS.items()})
    protocol = models.CharField(
        max_length=20, choices=Protocol, blank=True, default="", db_default="", help_text="Empty: the provider's usual."
    )
    model_id = models.CharField("model id", max_length=500)
    base_url = models.CharField("base URL", max_length=500, blank=True, validators=[validators.validate_address])
    encrypted_key = models.TextField(blank=True, editable=False)
    key_refused = models.BooleanField(default=False, editable=False)
    answered = models.BooleanField(default=False, db_default=False, editable=False, help_text="It has ever answered.")
    last_error = models.TextField(
        blank=True, default="", db_default="", editable=False, help_text="Why it failed, if it has not answered since."
    )
    reported = models.JSONField(null=True, editable=False, help_text="Its window and abilities, as its server says.")
    failures = models.PositiveIntegerField(
        default=0, editable=False, help_text="Calls in a row that its fallback took."
    )
    probe_at = models.DateTimeField(null=True, editable=False, help_text="With its circuit open, when to try it again.")
    context_window = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(10**9)], help_text="Tokens."
    )
    input_price = models.FloatField(**_PRICE)
    output_price = models.FloatField(**_PRICE)
    cached_input_price = models.FloatField(**_PRICE)
    cache_write_price = models.FloatField(**_PRICE)
    fallback = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="backs_up")
    settings = models.JSONField(default=dict, blank=True, validators=[validators.validate_settings])

    class Meta:
        verbose_name = "model"
        ordering = ["name"]

    def clean(self) -> None:
        self.settings = self.settings or {}
        if self.provider in presets.PRESETS:
            self._check_provider(presets.PRESETS[self.provider])
        if self.retired and self.pk and (users := self.users()):
            raise ValidationError({"retired": f"First choose another model for {', '.join(users)}."})
        for name in PRICE_FIELDS:
            if isinstance(price := getattr(self, name), float) and math.isnan(price):
                raise ValidationError({name: "Give a number."})
        if (self.input_price is None) != (self.output_price is None):
            missing = "input_price" if self.input_price is None else "output_price"
            raise ValidationError({missing: "Give both prices, or neither."})
        if (chain := self.chain())[-1].fallback:
            circle = " → ".join(model.name for model in [*chain, chain[-1].fallback])
            raise ValidationError({"fallback": f"The fallbacks would form a circle: {circle}."})
        if self.pk and not all(link.is_priced for link in chain):
            for agent in Agent.objects.filter(budget__has_key="max_cost"):
                if agent.budget["max_cost"] and self in agent.model.chain():
                    raise ValidationError(
                        {"input_price": f"The agent {agent.name} has a max_cost, which needs prices."}
                    )

    def _check_provider(self, preset: presets.Preset) -> None:
        if self.provider == "local":
            try:
                local.check(self.model_id)
            except ValueError as error:
                raise ValidationError({"model_id": str(error)}) from None
        elif not self.address:
            raise ValidationError({"base_url": "This provider needs the address of its API."})
        if self.protocol and not preset.has_protocols:
            raise ValidationError({"protocol": f"{preset.label} has only one protocol. Leave this empty."})
        if not self.pk and preset.missing_extra:
            raise ValidationError({"provider": preset.missing_extra})

    def revised(self, changed: set[str]) -> None:
        self.failures, self.probe_at = 0, None
        if changed.intersection(self.addressing_fields):
            self.answered, self.last_error, self.reported = False, "", None

    @classmethod
    def record_answer(cls, endpoint: ModelEndpoint) -> None:
        """Marks the model as working, and closes its circuit. It costs no query while all is well."""
        if not endpoint.healthy:
            working = {"answered": True, "last_error": "", "key_refused": False, "failures": 0, "probe_at": None}
            cls.objects.filter(revision=endpoint.revision).update(**working)

    @classmethod
    def record_failure(cls, revision: int | None, detail: str, *, key_refused: bool) -> None:
        """Notes why a call failed, unless the model has been changed since."""
        failed = {"last_error": detail or "The call failed."} | ({"key_refused": True} if key_refused else {})
        cls.objects.filter(revision=revision).update(**failed)

    def set_key(self, key: str) -> None:
        """Raises ValidationError for a key that no HTTP header could carry."""
        try:
            validators.validate_provider_key(self.provider, key := key.strip())
        except ValidationError as error:
            raise ValidationError({"api_key": error.messages}) from None
        self.encrypted_key, self.key_refused = encryption.encrypt(key), False
        self.last_error = ""

    def has_key(self, key: str) -> bool:
        """Whether this is its stored key. An empty one stands for none."""
        try:
            return encryption.decrypt(self.encrypted_key) == key.strip()
        except ValueError:
            return False

    def users(self) -> list[str]:
        """The agents and schedules that would start new sessions with it, in words."""
        agents = [f"the agent {name}" for name in self.agents.filter(retired=False).values_list("name", flat=True)]
        return agents + _running_schedules(self)

    def chain(self) -> list["LanguageModel"]:
        """This model and its fallbacks, in order."""
        chain = [self]
        while (spare := chain[-1].fallback) and spare not in chain:
            chain.append(spare)
        return chain

    def endpoints(self, overrides: dict[str, Any] | None = None) -> list[ModelEndpoint]:
        """This model's, and those of its fallbacks that are not retired and whose keys can be read."""
        found = [self.endpoint(overrides)]
        for spare in self.chain()[1:]:
            if not spare.retired:
                with suppress(AuthError):
                    found.append(spare.endpoint(overrides))
        return found

    def endpoint(self, overrides: dict[str, Any] | None = None) -> ModelEndpoint:
        """Raises AuthError if the stored key cannot be read."""
        try:
            key = encryption.decrypt(self.encrypted_key) or presets.environment_key(self.address)
        except ValueError as error:
            raise AuthError(f"The key of {self.name} cannot be read: {error}. Enter it again.") from None
        settings = {name: value for name, value in (self.settings | (overrides or {})).items() if value is not None}
        return ModelEndpoint(
            self.name,
            self.provider,
            self.model_id,
            self.address,
            key,
            context_window=self.window,
            prices=self.prices,
            settings=settings,
            revision=self.revision_id,
            key_refused=self.key_refused,
            failures=self.failures,
            protocol=self.protocol,
            entered_window=self.context_window,
            healthy=self.answered and not (self.key_refused or self.failures or self.last_error),
        ).with_report(self.reported)

    @property
    def address(self) -> str:
        return presets.address(self.provider, self.base_url)

    @property
    def window(self) -> int | None:
        if windows := list(filter(None, (self.context_window, self.reported and self.reported["context_window"]))):
            return int(min(windows))
        known = pricing.published(self.model_id, self.address)
        return known.model.context_window if known else None

    @property
    def prices(self) -> Prices | None:
        if self.input_price is None or self.output_price is None:
            return Prices(0, 0, 0) if self.provider == "local" else None
        cached = self.input_price if self.cached_input_price is None else self.cached_input_price
        return Prices(self.input_price, self.output_price, cached, self.cache_write_price)

    @property
    def is_priced(self) -> bool:
        return self.prices is not None or pricing.published(self.model_id, self.address) is not None


class Agent(Revised):
    """The row holds the live version's definition, so that a turn reads nothing else unless it is pinned."""

    defining_fields = (
        *("model", "instructions", "tools", "approvals", "budget", "settings", "network", "subagents"),
        *("recall", "output_schema", "environment", "skills"),
    )
    unusable = ""  # Why a copy from `at_version` cannot run.
    forthcoming: Collection[str] = ()  # Agents that this transaction will create, which `subagents` may already name.

    project = models.ForeignKey(
        Project,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="agents",
        help_text="Only its members see the agent, and its editors change it.",
    )
    version = models.PositiveIntegerField(default=1, db_default=1, editable=False, help_text="The live one.")
    model = models.ForeignKey(LanguageModel, models.PROTECT, related_name="agents")
    instructions = models.TextField(blank=True)
    tools = models.JSONField(default=list, blank=True, help_text="A list of tool names.")
    approvals = models.JSONField(
        default=dict, blank=True, help_text='Tool name to "never", "once", "always" or "other".'
    )
    budget = models.JSONField(default=dict, blank=True, validators=[validators.validate_budget])
    settings = models.JSONField(
        default=dict, blank=True, validators=[validators.validate_settings], help_text="Laid over its model's."
    )
    network = models.BooleanField(default=False, help_text="Let its shell reach the network.")
    subagents = models.JSONField(
        null=True, blank=True, help_text="A list of the agents that its task tool may name. Null: all of them."
    )
    recall = models.BooleanField(default=True, db_default=True, help_text="Tell it what is remembered of its user.")
    output_schema = models.JSONField(
        null=True, blank=True, validators=[validators.validate_schema], help_text="A JSON Schema for its answers."
    )
    environment = models.ForeignKey(
        Environment, models.PROTECT, null=True, blank=True, related_name="agents", help_text="For its shell."
    )
    skills = models.JSONField(
        null=True, blank=True, help_text="A list of the library's skills that it is offered. Null: all of them."
    )

    class Meta:
        ordering = ["name"]

    def save(self, *, note: str = "", **options: Any) -> None:
        """Save it, as a new live version if its definition differs from the stored one."""
        with writing():
            stored = Agent.locked(self.pk)
            if stored:
                self.revision_id, self.version = stored.revision_id, stored.version
            if is_changed := bool(self._differing(stored)):
                self.revision, self.version = self.new_revision(), self.next_version() if stored else 1
            models.Model.save(self, **options)
            if is_changed:
                self.add_version(self.version, self.revision, note, live=True)

    @classmethod
    def locked(cls, pk: int | None) -> "Agent | None":
        """Lock and return the stored row. Versions are numbered and published under this lock."""
        return cls.objects.select_for_update(no_key=True).filter(pk=pk).first() if pk else None

    def changed_fields(self) -> set[str]:
        """The fields that differ from the stored row. A model or an environment that was only renamed does not."""
        return self._differing(Agent.objects.filter(pk=self.pk).first())

    def _differing(self, stored: "Agent | None") -> set[str]:
        names = {"name", *self.defining_fields}
        return {n for n in names if self.serializable_value(n) != stored.serializable_value(n)} if stored else names

    def next_version(self) -> int:
        return int(self.versions.aggregate(last=Max("number", default=0))["last"]) + 1

    def add_version(self, number: int, revision: Revision, note: str, *, live: bool) -> AgentVersion:
        """Store this definition as a version by whoever is acting."""
        actor, now = actors.current(), timezone.now()
        named = {name: getattr(self, name) for name in ("model_id", "environment_id", *LISTS)}
        about = {"author": actor and access.owner_of(actor), "note": note, "published_at": now if live else None}
        return AgentVersion.objects.create(
            agent_id=self.pk, number=number, revision=revision, created_at=now, **named, **about
        )

    def at_version(self, number: int | None) -> "Agent":
        """Return the agent as that version defines it, in memory. None, or its own version, costs no query.

        Its name and project stay as they are now. Raises AgentVersion.DoesNotExist.
        """
        return self if number in (None, self.version) else self.as_defined_by(_VERSION.get(self.pk, number or 0))

    def as_defined_by(self, version: AgentVersion) -> "Agent":
        """Return a copy with that version's definition. It is `unusable` if its model or environment is gone."""
        agent, then = copy.copy(self), self.defaults() | version.revision.definition
        for name in set(self.defining_fields) - {"model", "environment", *LISTS}:
            setattr(agent, name, then[name])
        for name in LISTS:
            names = getattr(version, name)
            setattr(agent, name, None if names is None else list(filter(None, names)))
        agent.model, agent.environment = version.model or self.model, version.environment
        agent.revision, agent.version = version.revision, version.number
        agent.unusable = " ".join(
            f"Version {version.number} of {self.name} needs the {kind} {name}, which has been deleted."
            for kind, name in version.deleted("model", "environment").items()
        )
        return agent

    def clean(self) -> None:
        self.tools, self.approvals = self.tools or [], self.approvals or {}
        self.budget, self.settings = self.budget or {}, self.settings or {}
        if not isinstance(self.tools, list) or not all(isinstance(name, str) for name in self.tools):
            raise ValidationError({"tools": "Give a list of tool names."})
        self.tools = list(dict.fromkeys(self.tools))
        rules = registry.APPROVAL_RULES
        if not isinstance(self.approvals, dict) or not all(rule in rules for rule in self.approvals.values()):
            raise ValidationError({"approvals": f"Map each tool's name to one of {', '.join(rules)}."})
        for field, names in (("tools", self.tools), ("approvals", self.approvals)):
            if unknown := unserved([name for name in names if name not in registry.TOOLS]):
                raise ValidationError({field: f"No tool is named {', '.join(map(repr, unknown))}."})
        if isinstance(self.budget, dict) and self.budget.get("max_cost") and self.model_id:
            require_prices(self.model)
        if not self.retired and self.model_id and self.model.retired:
            raise ValidationError({"model": f"The model {self.model.name} is retired. Choose another."})
        if self.retired and self.pk and (users := _running_schedules(self)):
            raise ValidationError({"retired": f"First pause, or choose another agent for, {', '.join(users)}."})
        self._check_subagents()
        self._check_skills()

    def _check_skills(self) -> None:
        if self.skills is None:
            return
        if not isinstance(self.skills, list) or not all(isinstance(name, str) for name in self.skills):
            raise ValidationError({"skills": "Give a list of skills' names, or null for all of them."})
        self.skills = list(dict.fromkeys(self.skills))
        known = set(Skill.objects.written().values_list("name", flat=True))
        if unknown := [repr(name[:100]) for name in self.skills if name not in known]:
            raise ValidationError({"skills": f"The library has no skill named {', '.join(unknown[:20])}."})

    def _check_subagents(self) -> None:
        if self.subagents is None:
            return
        if not isinstance(self.subagents, list) or not all(isinstance(name, str) for name in self.subagents):
            raise ValidationError({"subagents": "Give a list of agents' names, or null for all of them."})
        self.subagents = list(dict.fromkeys(self.subagents))
        within_reach = Q(project=None) | Q(project=self.project_id)
        known = {self.name, *self.forthcoming, *Agent.objects.filter(within_reach).values_list("name", flat=True)}
        if unknown := [repr(name[:100]) for name in self.subagents if name not in known]:
            scope = " A subagent must be of the same project, or of none." if Project.objects.exists() else ""
            raise ValidationError({"subagents": f"No agent is named {', '.join(unknown[:20])}.{scope}"})


def require_prices(model: LanguageModel) -> None:
    if unpriced := [link.name for link in model.chain() if not link.is_priced]:
        raise ValidationError({"budget": f"max_cost needs prices, and those of {unpriced[0]} are unknown."})


def _running_schedules(entry: LanguageModel | Agent) -> list[str]:
    return [f"the schedule {name}" for name in entry.schedules.filter(paused=False).values_list("name", flat=True)]
