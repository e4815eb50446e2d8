from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone

from runs_app import access
from runs_app.models import validators
from sessions_app.models import Event, Project
from sessions_app.models.base import Row

EVENTS = ("run.ended", "run.waiting")


def all_events() -> list[str]:
    return list(EVENTS)


class Webhook(Row):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="webhooks")
    url = models.CharField("URL", max_length=2000, validators=[validators.validate_address])
    events = models.JSONField(default=all_events)
    all_sessions = models.BooleanField(default=False, help_text="Everyone's, while its owner is staff.")
    project = models.ForeignKey(
        Project,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="webhooks",
        help_text="All of this project's sessions and no others, while its owner is a member.",
    )
    active = models.BooleanField(default=True)
    encrypted_secret = models.TextField(editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.url

    def clean(self) -> None:
        if not isinstance(self.events, list) or not self.events or any(name not in EVENTS for name in self.events):
            raise ValidationError({"events": f"Choose from {', '.join(EVENTS)}."})
        if self.all_sessions and self.owner_id and not access.may_subscribe_to_all(self.owner):
            raise ValidationError({"all_sessions": "Only staff may hear of everyone's sessions."})
        if self.project_id and self.all_sessions:
            raise ValidationError({"project": "Choose either a project or everyone's sessions."})


def told_of(owner_id: int, project_id: int | None = None) -> models.QuerySet[Webhook]:
    """Return the webhooks whose owners may hear of a session of this owner and project, and who have asked to."""
    told = access.webhooks_told_of(owner_id, project_id) & Q(project=None)
    if project_id is not None:
        told |= access.webhooks_of_members(project_id) & Q(project=project_id)
    return Webhook.objects.filter(told)


class Delivery(Row):
    """One event on its way to one webhook. Its id is the `webhook-id` of every attempt."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    # A constraint would fail the run that ends just as its webhook is deleted. The worker drops such a delivery.
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False, db_constraint=False)
    session = models.ForeignKey("sessions_app.Session", models.CASCADE, related_name="+")
    seq = models.PositiveBigIntegerField(help_text="The event's.")
    type = models.CharField(max_length=40)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.JSONField(default=list, help_text="For each: at, status and error.")
    due_at = models.DateTimeField(null=True, default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["webhook", "-created_at"], name="delivery_by_webhook"),
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="delivery_due"),
        ]

    def event(self) -> Event:
        return Event.objects.get(session=self.session_id, seq=self.seq)
