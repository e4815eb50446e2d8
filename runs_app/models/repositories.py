"""Git repositories, and which of their commits a session's files came from or went to."""

import base64
import binascii
import os
import re
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from runs_app import encryption
from runs_app.conf import app_settings
from runs_app.models import git_names, validators
from sessions_app.models import Project, Snapshot

LONGEST_SECRET = 20_000

_PRIVATE_KEY = re.compile(r"-----BEGIN ([A-Z ]*)PRIVATE KEY-----\n(.+)\n-----END \1PRIVATE KEY-----", re.DOTALL)


class Repository(models.Model):
    """Staff may use it, and so may its project's operators, or without a project the users and groups that it names."""

    name = models.CharField(max_length=100, unique=True, validators=[validators.validate_name])
    project = models.ForeignKey(Project, models.PROTECT, null=True, blank=True, related_name="repositories")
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

    @property
    def has_secret(self) -> bool:
        return bool(self.encrypted_secret)

    def clean(self) -> None:
        address, home = _address(self.url), Path(app_settings.AGENTSITE_HOME).resolve()
        if address.scheme == "file" and Path(os.path.realpath(address.path)).is_relative_to(home):
            raise ValidationError({"url": "That is in the site's own folder, where sessions' files lie."})
        try:
            git_names.check_branch(f"{self.branch_prefix}x")
        except ValueError:
            raise ValidationError({"branch_prefix": "No branch's name can start with that."}) from None

    def set_secret(self, secret: str | None) -> None:
        """Encrypt a secret for the present URL. None keeps the stored one, which never follows to another host."""
        address = _address(self.url)
        if secret is None:
            stored = Repository.objects.filter(pk=self.pk).exclude(encrypted_secret="").first()
            if stored and git_names.parse_url(stored.url)[:3] != address[:3]:
                raise ValidationError({"secret": "The URL names another server. Give the secret again, or remove it."})
            return
        secret = secret.replace("\r\n", "\n").strip()
        if secret and (fault := _secret_fault(secret, address.scheme)):
            raise ValidationError({"secret": fault})
        self.encrypted_secret = encryption.encrypt(secret)


def _address(url: str) -> git_names.Address:
    try:
        return git_names.parse_url(url)
    except ValueError as error:
        raise ValidationError({"url": str(error)}) from None


def _secret_fault(secret: str, scheme: str) -> str:
    if len(secret) > LONGEST_SECRET:
        return f"A secret may have {LONGEST_SECRET:,} characters."
    if scheme == "file":
        return "A file URL takes no secret."
    if scheme != "ssh":
        return "" if secret.isprintable() else "For https, give a token or user:password, on one line."
    if not (key := _PRIVATE_KEY.fullmatch(secret)) or not secret.isascii():
        return "For ssh, give the whole of a private key's file, from its BEGIN line to its END line."
    try:  # OpenSSH's own format starts with the name of its cipher.
        locked = key[1] == "OPENSSH " and base64.b64decode(key[2])[19:23] != b"none"
    except binascii.Error:
        return "That private key is damaged."
    return "Give a key without a passphrase." if locked or "ENCRYPTED" in secret[:100] else ""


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
