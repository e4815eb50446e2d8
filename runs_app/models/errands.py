from django.db import models
from django.utils import timezone

from runs_app.models.runs import Worker
from sessions_app.models import Session
from sessions_app.models.base import POINTER, Row


class Errand(Row):
    """Work that follows a run and that nothing waits for. The row exists until the work is done or cancelled."""

    class Kind(models.TextChoices):
        TITLE = "title", "Writing a title"
        MEMORY = "memory", "Noting what to remember"
        SKILL = "skill", "Drafting a skill"

    session = models.ForeignKey(Session, models.CASCADE, related_name="errands", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    worker = models.ForeignKey(Worker, models.DO_NOTHING, null=True, **POINTER)
    claim = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, help_text="From when any worker may take it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "kind"], name="one_errand_of_a_kind")]
