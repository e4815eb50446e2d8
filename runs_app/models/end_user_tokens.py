from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.session import LONGEST_END_USER


class EndUserToken(models.Model):
    """A short-lived credential for one of a user's end users. Only its digest is stored."""

    digest = models.CharField(max_length=64, unique=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    end_user = models.CharField(max_length=LONGEST_END_USER)
    agents = models.JSONField(help_text="The names of those that it may use.")
    context = models.JSONField(default=dict, blank=True, help_text="For the tools and hooks of its runs.")
    write_state = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        verbose_name = "end-user token"
        indexes = [models.Index(fields=["owner", "end_user"], name="token_by_end_user")]

    def __str__(self) -> str:
        return f"Token of {self.end_user}"
