from django.conf import settings
from django.db import models
from django.utils import timezone


class AgentVersion(models.Model):
    """A numbered revision of an agent. It is a draft until it has been published."""

    agent = models.ForeignKey("Agent", models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    revision = models.OneToOneField("Revision", models.PROTECT, related_name="version")
    model = models.ForeignKey("LanguageModel", models.SET_NULL, null=True, related_name="+")
    environment = models.ForeignKey("Environment", models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True, help_text="When it last went live.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="version_numbered_once")]

    def __str__(self) -> str:
        return f"{self.agent}, version {self.number}"
