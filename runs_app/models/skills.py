from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.base import IdField


class Skill(models.Model):
    """Instructions for one kind of task, in the site's library. Agents are offered only the active ones."""

    class Status(models.TextChoices):
        DRAFTING = "drafting", "Being drafted"
        DRAFT = "draft"
        ACTIVE = "active"

    name = models.CharField(max_length=64, unique=True)
    description = models.TextField(blank=True, help_text="What it does and when to use it. The model always sees it.")
    body = models.TextField(blank=True, help_text="The instructions, which the model loads when it needs them.")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    run_id = IdField("run", blank=True, editable=False, help_text="The run that it was drafted from.")
    error = models.TextField(blank=True, editable=False, help_text="Why no draft could be written.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
