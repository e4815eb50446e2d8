"""Agents."""

import copy
from collections.abc import Collection
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Max, Q
from django.utils import timezone

from runs_app import access, actors
from runs_app.models import validators
from runs_app.models.catalog.language_models import LanguageModel, require_prices
from runs_app.models.catalog.revisions import Revised, Revision
from runs_app.models.environments import Environment
from runs_app.models.skills import Skill
from runs_app.models.tool_servers import unserved
from runs_app.models.versions import LISTS, AgentVersion
from runs_app.tools import registry
from sessions_app.changes import writing
from sessions_app.models import Project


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
            if changed := self._differing(stored):
                self.revision, self.version = self.new_revision(), self.next_version() if stored else 1
                if options.get("update_fields") is not None:
                    options["update_fields"] = {*options["update_fields"], *changed, "revision", "version"}
            models.Model.save(self, **options)
            if changed:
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
        if number is None or number == self.version:
            return self
        return self.as_defined_by(self.versions.select_related("revision", "model", "environment").get(number=number))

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
        if self.retired and self.pk and (users := self.running_schedules()):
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
