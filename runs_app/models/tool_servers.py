"""The MCP servers that staff have registered."""

import re
from collections.abc import Collection, Mapping
from typing import Any, Literal, cast

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from runs_app import encryption
from runs_app.loop.types import Effect
from runs_app.models import validators
from runs_app.tools import server_names
from runs_app.tools.registry import APPROVAL_RULES, Rule
from sessions_app.text import clean, clean_json

Secrets = Literal["env", "headers"]

EFFECTS = ("unsafe", "repeatable")
READ_ONLY = "read_only"  # The effect of one tool that is repeatable, and that an isolated run may call.
_TERMS = {"effect": (*EFFECTS, READ_ONLY), "approval": APPROVAL_RULES}
_SECRET_FORMS = {
    "env": (r"[A-Za-z_]\w*", r"[^\0]*", "text without NUL"),
    "headers": (r"[\w!#$%&'*+.^`|~-]+", r"([!-~]([ -~]*[!-~])?)?", "one line of ASCII, with no space at either end"),
}


class ToolServer(models.Model):
    class Transport(models.TextChoices):
        STDIO = "stdio", "stdio: a program that each worker starts"
        HTTP = "http", "streamable HTTP"
        SSE = "sse", "SSE: the older transport over HTTP"

    name = models.CharField(
        max_length=30,
        unique=True,
        validators=[
            RegexValidator(
                rf"\A{server_names.SERVER}\Z",
                "Start with a-z, and go on with those, digits, and single - or _ between them.",
            )
        ],
        help_text="Agents name its tools NAME__tool, or NAME__* for all.",
    )
    transport = models.CharField(max_length=10, choices=Transport)
    command = models.CharField(max_length=500, blank=True, help_text="For stdio: the program. No shell reads it.")
    args = models.JSONField("arguments", default=list, blank=True, help_text="For stdio: a list of strings.")
    directory = models.CharField(max_length=500, blank=True, help_text="For stdio: where it runs.")
    url = models.CharField("URL", max_length=500, blank=True, validators=[validators.validate_address])
    encrypted_env = models.JSONField(default=dict, blank=True, editable=False)
    encrypted_headers = models.JSONField(default=dict, blank=True, editable=False)
    oauth = models.BooleanField("OAuth", default=False, help_text="Staff sign in to it once, for the whole site.")
    oauth_scopes = models.CharField(
        "scopes", max_length=1000, blank=True, help_text="Parted by spaces. Empty: those that the server suggests."
    )
    oauth_client_id = models.CharField(
        "client id", max_length=500, blank=True, help_text="Only where clients cannot register themselves."
    )
    oauth_issuer = models.CharField(
        "issuer",
        max_length=500,
        blank=True,
        validators=[validators.validate_address],
        help_text="Where that client is registered. Its secret goes nowhere else.",
    )
    encrypted_oauth_secret = models.TextField(blank=True, editable=False)
    effect = models.CharField(max_length=20, choices={name: name for name in EFFECTS}, default="unsafe")
    approval = models.CharField(max_length=20, choices={name: name for name in APPROVAL_RULES}, default="always")
    overrides = models.JSONField(
        default=dict,
        blank=True,
        help_text='For single tools: {"search": {"effect": "repeatable", "approval": "never"}}',
    )
    timeout = models.PositiveIntegerField(
        default=300, validators=[MinValueValidator(1), MaxValueValidator(86_400)], help_text="Seconds for one call."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.args, self.overrides = self.args or [], self.overrides or {}
        if not isinstance(self.args, list) or not all(isinstance(arg, str) and clean(arg) == arg for arg in self.args):
            raise ValidationError({"args": "Give a list of strings."})
        if not _are_overrides(self.overrides):
            choices = " and/or ".join(f"{term} ({', '.join(values)})" for term, values in _TERMS.items())
            raise ValidationError({"overrides": f"Map each tool's name to an object with {choices}."})
        if self.transport in self.Transport.values:
            stdio = self.transport == self.Transport.STDIO
            needed, foreign = ("command", ["url", "oauth"]) if stdio else ("url", ["command", "args", "directory"])
            faults = {name: f"The transport {self.transport} takes none." for name in foreign if getattr(self, name)}
            if not getattr(self, needed):
                faults[needed] = f"The transport {self.transport} needs one."
            if self.oauth_client_id and not self.oauth_issuer:
                faults["oauth_issuer"] = "A client id needs the issuer at which it is registered."
            if faults:
                raise ValidationError(faults)

    def set_secrets(self, kind: Secrets, changes: Mapping[str, Any]) -> None:
        """Set the values given, remove those given as None, and keep the rest. An error quotes none of them."""
        name_form, value_form, expected = _SECRET_FORMS[kind]
        stored = dict(getattr(self, f"encrypted_{kind}"))
        for name, value in changes.items():
            if not re.fullmatch(name_form, name, re.ASCII):  # It may be a whole line, pasted with its secret.
                raise ValidationError({kind: "A name is empty, or holds a character that it cannot."})
            same = [other for other in stored if other == name or (kind == "headers" and other.lower() == name.lower())]
            for other in same:
                del stored[other]
            if value is None:
                continue
            if not (isinstance(value, str) and re.fullmatch(value_form, value) and clean(value) == value):
                raise ValidationError({kind: f"The value of {name} must be {expected}."})
            if kind != self._secrets_kind and self.transport in self.Transport.values:
                raise ValidationError({kind: f"The transport {self.transport} takes none."})
            stored[name] = encryption.encrypt(value)
        setattr(self, f"encrypted_{kind}", stored)

    def secret_names(self, kind: Secrets) -> list[str]:
        return sorted(getattr(self, f"encrypted_{kind}"))

    def decrypted_secrets(self) -> dict[str, str]:
        """Return its environment, or its headers. Raises ValueError if one cannot be read."""
        stored = getattr(self, f"encrypted_{self._secrets_kind}")
        return {name: encryption.decrypt(token) for name, token in stored.items()}

    def terms(self, tool: str) -> tuple[Effect, Rule]:
        """For a tool under the server's own name for it."""
        own = self._override(tool)
        effect = "repeatable" if self.is_read_only(tool) else own.get("effect", self.effect)
        return cast(Effect, effect), cast(Rule, own.get("approval", self.approval))

    def is_read_only(self, tool: str) -> bool:
        """Whether staff have said that it changes nothing. What a server says of its own tools is only a hint."""
        return self._override(tool).get("effect") == READ_ONLY

    def _override(self, tool: str) -> Mapping[str, str]:
        """An override may also use the name that agents do."""
        return self.overrides.get(tool) or self.overrides.get(server_names.offered(self.name, tool)) or {}

    @property
    def _secrets_kind(self) -> Secrets:
        return "env" if self.transport == self.Transport.STDIO else "headers"


class OAuthRecord(models.Model):
    """One value that the SDK's OAuth client keeps for a server: tokens, a registration, or a sign-in under way."""

    server = models.ForeignKey(ToolServer, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=128)
    encrypted_value = models.TextField()
    expires_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "OAuth record"
        constraints = [models.UniqueConstraint(fields=["server", "key"], name="oauth_key_once")]

    def __str__(self) -> str:
        return self.key


def unserved(tool_names: Collection[str]) -> list[str]:
    """The names that belong to no registered server. Whether it has such a tool shows only once it is reached."""
    servers = set(ToolServer.objects.values_list("name", flat=True)) if tool_names else set()
    return [name for name in tool_names if server_names.server_of(name) not in servers]


def _are_overrides(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and all(isinstance(terms, dict) for terms in value.values())
        and all(choice in _TERMS.get(term, ()) for terms in value.values() for term, choice in terms.items())
        and clean_json(value) == value
    )
