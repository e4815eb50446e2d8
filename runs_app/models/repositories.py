"""Git repositories, and which of their commits a session's files came from or went to."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from runs_app.models import validators
from sessions_app.models import Snapshot


class Repository(models.Model):
    """Staff may use it, and so may the users and groups that it names."""

    name = models.CharField(max_length=100, unique=True, validators=[validators.validate_name])
    url = models.CharField("URL", max_length=1000, help_text="https, ssh or file.")
    encrypted_secret = models.TextField(blank=True, editable=False)
    known_hosts = models.TextField(blank=True, help_text="For ssh: the server's keys, as ssh-keyscan prints them.")
    branch_prefix = models.CharField(
        max_length=100, blank=True, default="agent/", help_text="Only branches that start with it take pushes."
    )
    users = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="+")
    groups = models.ManyToManyField("auth.Group", blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name_plural = "repositories"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Commit(models.Model):
    """Says that a snapshot's files were cloned from a commit, or pushed as one. It rewinds and forks with them."""

    class Kind(models.TextChoices):
        CLONED = "cloned"
        PUSHED = "pushed"

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="commits")
    repository = models.ForeignKey(Repository, models.SET_NULL, null=True, related_name="commits")
    kind = models.CharField(max_length=10, choices=Kind)
    sha = models.CharField(max_length=64)
    ref = models.CharField(max_length=255, help_text="What was asked for, or the branch that was pushed.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.sha[:12]} {self.kind}"
