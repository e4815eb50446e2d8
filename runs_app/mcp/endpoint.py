"""How to reach a server, with its secrets in the clear."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

SHORTEST_SECRET = 4  # Hiding a value such as "1" would garble every message.


@dataclass(frozen=True)
class OAuth:
    """How to sign in to a server. Without a `client_id`, the site registers itself."""

    server_id: int
    issuer: str = ""
    client_id: str = ""
    secret: str = field(default="", repr=False)
    scopes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Endpoint:
    """A program if it has a `command`, whose environment the `secrets` join; else a `url`, and they are headers."""

    command: tuple[str, ...] = ()
    directory: str = ""
    url: str = ""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    sse: bool = False
    oauth: OAuth | None = None

    def redact(self, text: str) -> str:
        """Hide each value, and also its last word, which is the token in "Bearer TOKEN"."""
        values = [*self.secrets.values(), self.oauth.secret if self.oauth else ""]
        forms = {form for value in values for form in (value, *value.split()[-1:])}
        hidden = sorted((form for form in forms if len(form) >= SHORTEST_SECRET), key=len, reverse=True)
        return re.sub("|".join(map(re.escape, hidden)), "[secret]", text) if hidden else text
