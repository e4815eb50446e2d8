"""The numbered versions of an agent."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

LISTS = ("subagents", "skills")


class AgentVersion(models.Model):
    """A numbered revision of an agent. It is a draft until it has been published.

    The revision has the names of its time. The columns beside it follow what it names through renames and deletions.
    """

    agent = models.ForeignKey("Agent", models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    revision = models.OneToOneField("Revision", models.PROTECT, related_name="version")
    model = models.ForeignKey("LanguageModel", models.SET_NULL, null=True, related_name="+")
    environment = models.ForeignKey("Environment", models.SET_NULL, null=True, related_name="+")
    subagents = models.JSONField(null=True, help_text="The revision's, as they are named now. A deleted one is null.")
    skills = models.JSONField(null=True, help_text="The revision's, as they are named now. A deleted one is null.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True, help_text="When it last went live.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="version_numbered_once")]

    def __str__(self) -> str:
        return f"{self.agent}, version {self.number}"

    @property
    def is_draft(self) -> bool:
        return self.published_at is None

    @property
    def is_live(self) -> bool:
        return self.number == self.agent.version

    @property
    def definition(self) -> dict[str, Any]:
        """The agent's fields. What they name has its present name, or its name at the time if it is gone."""
        then = self.revision.definition
        defaults = self.agent.defaults()
        found = {name: then.get(name, defaults.get(name)) for name in ("name", *self.agent.defining_fields)}
        found |= {name: row.name for name in ("model", "environment") if (row := getattr(self, name))}
        for name in LISTS:
            if (names := getattr(self, name)) is not None:
                found[name] = [now or before for now, before in zip(names, then[name], strict=True)]
        return found

    def differences(self, earlier: "AgentVersion") -> dict[str, dict[str, Any]]:
        """Return the fields in which this version differs from another, each as {"from": ..., "to": ...}."""
        old, new = earlier.definition, self.definition
        return {name: {"from": old[name], "to": value} for name, value in new.items() if value != old[name]}

    def deleted(self, *fields: str) -> dict[str, str]:
        """Return, for each of these fields that names something that has been deleted, the name that it had."""
        then, found = self.revision.definition, {}
        for name in fields:
            if name in LISTS and None in (names := getattr(self, name) or []):
                found[name] = then[name][names.index(None)]
            elif name not in LISTS and then.get(name) and getattr(self, f"{name}_id") is None:
                found[name] = then[name]
        return found
