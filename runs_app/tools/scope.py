"""Whom a run serves, as its tools and hooks are told."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from runs_app import encryption
from runs_app.tools.redaction import HIDDEN

SHORTEST_SECRET = 4  # A shorter one would be found in any text.


@dataclass(frozen=True)
class RunScope:
    end_user: str | None = None
    context: Mapping[str, Any] = field(default_factory=dict)
    metadata: Mapping[str, Any] = field(default_factory=dict)
    encrypted_secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    isolated: bool = False
    taken_over: bool = False  # Whether somebody other than the session's owner sent the run.

    def for_hook(self) -> dict[str, Any]:
        """Return the fields that every hook's event has. They are copies, so that no hook changes a tool's."""
        return copy.deepcopy({"end_user": self.end_user, "context": self.context, "metadata": self.metadata})

    def secrets(self) -> dict[str, str]:
        """Raises ValueError if they cannot be decrypted."""
        try:
            return {name: encryption.decrypt(value) for name, value in self.encrypted_secrets.items()}
        except ValueError as error:
            raise ValueError(f"The session's secret cannot be read: {error}.") from None

    def redact(self, text: str) -> str:
        """Hide the secrets in a text, such as an exception's."""
        try:
            values = sorted(self.secrets().values(), key=len, reverse=True)
        except ValueError:  # Then no tool has read them either.
            return text
        for value in values:
            text = text.replace(value, HIDDEN) if len(value) >= SHORTEST_SECRET else text
        return text
