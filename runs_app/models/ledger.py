"""The ledger: one row for each model call that was billed."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from sessions_app.models.base import IdField
from sessions_app.models.session import Session, end_user_field

_ANCESTORS = ("parent_session_id", "parent_run_id", "root_session_id", "root_run_id")


class ModelCall(models.Model):
    """What one call of a model used and cost. It names its session and run by id, and so outlives them.

    A subagent's call also names the run that started the subagent, and the run at the top. Subagents nest two deep,
    so those are all the runs and sessions that it counts for.
    """

    class Purpose(models.TextChoices):
        TURN = "turn"
        SUMMARY = "summary"
        TITLE = "title"
        MEMORY = "memory"
        SKILL = "skill"
        JUDGE = "judge"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False)
    end_user = end_user_field()
    project_id = models.PositiveBigIntegerField("project", null=True)
    session_id = IdField("session", blank=True)
    session_purpose = models.CharField(max_length=10, choices=Session.Purpose, default="live", db_default="live")
    run_id = IdField("run", blank=True, help_text="Empty for a title and for memories.")
    turn_id = IdField("turn", blank=True)
    parent_session_id = IdField("parent session", null=True)
    parent_run_id = IdField("parent run", null=True)
    root_session_id = IdField("root session", null=True)
    root_run_id = IdField("root run", null=True)
    model = models.CharField(max_length=100)
    agent = models.CharField(max_length=100)
    agent_version = models.PositiveIntegerField(null=True)
    purpose = models.CharField(max_length=10, choices=Purpose)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0, help_text="Those of the input that came from a cache.")
    cost = models.FloatField(null=True, help_text="USD; empty if the model had no prices.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["at"], name="ledger_by_age"),
            models.Index(fields=["owner", "at"], name="ledger_by_owner"),
            models.Index(fields=["end_user", "owner", "at"], name="ledger_by_end_user"),
            models.Index(fields=["session_id"], name="ledger_by_session"),
            models.Index(fields=["project_id", "at"], condition=Q(project_id__isnull=False), name="ledger_by_project"),
            *(
                models.Index(fields=[name], condition=Q(**{f"{name}__isnull": False}), name=f"ledger_{name}")
                for name in _ANCESTORS
            ),
        ]

    def __str__(self) -> str:
        return f"{self.purpose} by {self.model}"
