from typing import Any, NoReturn

from django.db import IntegrityError, models
from django.utils import timezone


def _refuse() -> NoReturn:
    raise IntegrityError("An audit entry cannot be changed or deleted.")


class Entries(models.QuerySet["AuditEntry"]):
    def update(self, **fields: Any) -> NoReturn:
        _refuse()

    def delete(self) -> NoReturn:
        _refuse()


class AuditEntry(models.Model):
    """One thing that somebody did. It names its actor and its target in words, and so outlives them.

    Triggers guard the table too. A migration that makes SQLite rebuild it must create them again.
    """

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=400, blank=True, help_text="Empty for the site itself and its commands.")
    action = models.CharField(max_length=50)
    target = models.CharField(max_length=400)
    changes = models.JSONField(default=dict)

    objects = Entries.as_manager()

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["at"], name="audit_by_age"),
            models.Index(fields=["actor", "at"], name="audit_by_actor"),
            models.Index(fields=["action", "at"], name="audit_by_action"),
            models.Index(fields=["target", "at"], name="audit_by_target"),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.target}"

    def save(self, *args: Any, **options: Any) -> None:
        if self.pk is not None:
            _refuse()
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        _refuse()
