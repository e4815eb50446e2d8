"""How to reach a server, with its secrets in the clear."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from runs_app import encryption
from runs_app.mcp.failures import Unreachable
from runs_app.models import ToolServer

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
class ServerEndpoint:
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


def endpoint_of(server: ToolServer) -> ServerEndpoint:
    """Read a server's endpoint from its row. Raises Unreachable if a stored secret cannot be read."""
    try:
        secrets, oauth_secret = server.decrypted_secrets(), encryption.decrypt(server.encrypted_oauth_secret)
    except ValueError as error:
        raise Unreachable(f"has a secret that must be entered again: {error}") from None
    scopes = tuple(server.oauth_scopes.split())
    oauth = (
        OAuth(server.pk, server.oauth_issuer, server.oauth_client_id, oauth_secret, scopes) if server.oauth else None
    )
    command, sse = (server.command, *server.args) if server.command else (), server.transport == server.Transport.SSE
    return ServerEndpoint(command, server.directory, server.url, secrets, sse, oauth)
