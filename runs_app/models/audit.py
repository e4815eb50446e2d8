from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    """One thing that somebody did. It names its actor and its target in words, and so outlives them."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=400, blank=True, help_text="Empty for the site itself and its commands.")
    action = models.CharField(max_length=50)
    target = models.CharField(max_length=400)
    changes = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["at"], name="audit_by_age"),
            models.Index(fields=["actor", "-id"], name="audit_by_actor"),
            models.Index(fields=["action", "-id"], name="audit_by_action"),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.target}"
