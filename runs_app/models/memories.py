from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models import Session
from sessions_app.models.base import Row
from sessions_app.models.session import end_user_field

LONGEST = 1000


class Memory(Row):
    """A lasting fact about one user, or one of their end users, which their later sessions are told."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memories", db_index=False)
    end_user = end_user_field("Whom it is about. Empty: the owner.")
    text = models.CharField(max_length=LONGEST)
    session = models.ForeignKey(Session, models.SET_NULL, null=True, blank=True, related_name="+", editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name_plural = "memories"
        indexes = [models.Index(fields=["owner", "end_user", "-created_at"], name="memory_by_person")]

    def __str__(self) -> str:
        return self.text[:60]
