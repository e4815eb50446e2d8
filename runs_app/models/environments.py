import re
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from runs_app import encryption
from runs_app.models import validators
from runs_app.web import hosts
from sessions_app.text import clean

LONGEST_TEXT = 100_000  # In bytes. Linux takes no argument or variable over 128 KiB.
MOST_ENTRIES = 200
MOST_BYTES = 400_000  # Of the variables, and of the secrets. A program's arguments need room beside them.
# bash refuses to set these, or gives them values of its own.
RESERVED = {"_", "BASH", "BASHOPTS", "BASHPID", "BASH_VERSINFO", "EUID", "PPID", "RANDOM", "SHELLOPTS", "UID"}


class Environment(models.Model):
    """What an agent's commands run in: how a checkout is prepared, its variables, and the hosts that it may reach."""

    name = models.CharField(max_length=100, unique=True, validators=[validators.validate_name])
    setup = models.TextField(blank=True, help_text="Commands that prepare a checkout, such as installing packages.")
    variables = models.JSONField(default=dict, blank=True, help_text="Names to values.")
    encrypted_secrets = models.JSONField(default=dict, blank=True, editable=False)
    allowed_hosts = models.JSONField(default=list, blank=True, help_text="The hosts that commands may reach.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.variables, self.allowed_hosts = self.variables or {}, self.allowed_hosts or []
        self.setup = self.setup.replace("\r\n", "\n")  # Browsers send these, and bash takes \r for part of a word.
        if not _is_text(self.setup):
            raise ValidationError({"setup": f"Give text without NUL, of at most {LONGEST_TEXT:,} bytes."})
        if not isinstance(self.variables, dict):
            raise ValidationError({"variables": "Map each name to its value."})
        _check_variables("variables", self.variables)
        if not isinstance(self.allowed_hosts, list) or len(self.allowed_hosts) > MOST_ENTRIES:
            raise ValidationError({"allowed_hosts": f"Give a list of at most {MOST_ENTRIES} hosts."})
        try:
            for entry in self.allowed_hosts:
                hosts.parse_pattern(entry)
        except ValueError as error:
            raise ValidationError({"allowed_hosts": str(error)}) from None

    def set_secrets(self, changes: Mapping[str, Any]) -> None:
        """Set the values given, remove those given as None, and keep the rest. An error quotes none of them."""
        given = {name: value for name, value in changes.items() if value is not None}
        _check_variables("secrets", given)
        stored = {name: token for name, token in self.encrypted_secrets.items() if name not in changes}
        stored |= {name: encryption.encrypt(value) for name, value in given.items()}
        if len(stored) > MOST_ENTRIES or sum(map(len, stored.values())) > 2 * MOST_BYTES:
            raise _too_many("secrets")
        if both := sorted(stored.keys() & self.variables.keys()):
            raise ValidationError({"secrets": f"{both[0]} cannot be both a variable and a secret."})
        self.encrypted_secrets = stored

    def secret_names(self) -> list[str]:
        return sorted(self.encrypted_secrets)

    def decrypted_secrets(self) -> dict[str, str]:
        """Raises ValueError if one cannot be read."""
        return {name: encryption.decrypt(token) for name, token in self.encrypted_secrets.items()}


def _check_variables(field: str, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if not re.fullmatch(r"[A-Za-z_]\w{0,199}", name, re.ASCII):  # It may be a whole line, pasted with its secret.
            raise ValidationError({field: "A name has up to 200 letters, digits and _, and starts with no digit."})
        if name in RESERVED:
            raise ValidationError({field: f"bash sets {name} itself."})
        if not _is_text(value):
            expected = f"text without NUL, of at most {LONGEST_TEXT:,} bytes"
            raise ValidationError({field: f"The value of {name} must be {expected}."})
    if len(values) > MOST_ENTRIES or sum(len(value.encode()) for value in values.values()) > MOST_BYTES:
        raise _too_many(field)


def _too_many(field: str) -> ValidationError:
    return ValidationError({field: f"There may be {MOST_ENTRIES}, with {MOST_BYTES:,} bytes in all."})


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and clean(value) == value and len(value.encode()) <= LONGEST_TEXT
