"""What the site keeps about its own pages and credentials."""

from django.db import models
from django.utils import timezone
from knox.models import AuthToken


class TokenDetails(models.Model):
    """An API token's name and last use, for which Knox has no columns."""

    token = models.OneToOneField(AuthToken, models.CASCADE, primary_key=True, related_name="details")
    name = models.CharField(max_length=100, blank=True)
    last_used_at = models.DateTimeField(null=True, help_text="To the minute.")

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """The key of a form that has created something, so that sending it again creates nothing."""

    key = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.key)
