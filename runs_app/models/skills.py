"""The site's library of skills."""

import re
from typing import Self

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from sessions_app.models.base import IdField

LONGEST_NAME = 64
LONGEST_DESCRIPTION = 1024
LONGEST_BODY = 100_000
STOPPED = "The drafting was cancelled, or its session deleted."


class SkillQuerySet(models.QuerySet["Skill"]):
    def written(self) -> Self:
        """Those that an agent may name. The model that drafts one of the others will also choose its name."""
        return self.exclude(status="drafting").filter(error="")


class Skill(models.Model):
    """Instructions for one kind of task, in the site's library. Agents are offered only the active ones."""

    class Status(models.TextChoices):
        DRAFTING = "drafting", "Being drafted"
        DRAFT = "draft"
        ACTIVE = "active"

    name = models.CharField(max_length=LONGEST_NAME, unique=True)
    description = models.TextField(blank=True, help_text="What it does and when to use it. The model always sees it.")
    body = models.TextField(blank=True, help_text="The instructions, which the model loads when it needs them.")
    front_matter = models.TextField(
        blank=True, default="", db_default="", editable=False, help_text="The other keys of its SKILL.md, as YAML."
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    run_id = IdField("run", blank=True, editable=False, help_text="The run that it was drafted from.")
    error = models.TextField(blank=True, editable=False, help_text="Why no draft could be written.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = SkillQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        errors = {}
        if self.name and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", self.name):
            errors["name"] = "Use lowercase letters and digits, with single hyphens between them."
        for field, longest in (("description", LONGEST_DESCRIPTION), ("body", LONGEST_BODY)):
            if len(text := getattr(self, field)) > longest:
                errors[field] = f"The {field} has {len(text):,} characters; it may have {longest:,}."
            elif self.status == self.Status.ACTIVE and not text.strip():
                errors[field] = f"An active skill needs a {field}."
        if errors:
            raise ValidationError(errors)

    @cached_property
    def is_drafting(self) -> bool:
        """Whether a job is still to write it. A cancel removes the job and leaves `status` as it was."""
        if self.status != self.Status.DRAFTING:
            return False
        errands = apps.get_model("runs_app", "Errand").objects  # That table's module imports this one, through agents.
        if errands.filter(kind="skill", session__runs=self.run_id).exists():
            return True
        return not Skill.objects.filter(pk=self.pk, status=self.Status.DRAFTING).exists()  # It has just been written.

    @property
    def state(self) -> str:
        """The status, in which a skill whose drafting has stopped is a draft."""
        return self.Status.DRAFT.value if self.status == self.Status.DRAFTING and not self.is_drafting else self.status

    @property
    def failure(self) -> str:
        """Why no whole draft could be written, if so."""
        return STOPPED if self.status != self.state else self.error
