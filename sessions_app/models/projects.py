"""Who works together: projects with their members, and sessions that are shared one by one."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    """Each includes those before it."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    EDITOR = "editor"


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    retention_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36_500)],
        help_text="Sessions without activity for this long are deleted. Empty: they are kept.",
    )
    daily_cost = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0)], help_text="USD, for all of its sessions together."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="agent_memberships", db_index=False)
    role = models.CharField(max_length=10, choices=Role)
    from_sso = models.BooleanField(default=False, help_text="A groups claim gave it, and can take it away.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Share(models.Model):
    session = models.ForeignKey("Session", models.CASCADE, related_name="shares")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="agent_shares", db_index=False)
    role = models.CharField(max_length=10, choices=Role.choices[:2])
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "session"], name="shared_once")]

    def __str__(self) -> str:
        return f"{self.session_id} with {self.user}"
