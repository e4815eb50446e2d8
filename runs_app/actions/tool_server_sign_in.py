"""Signing the site in to an MCP server that asks for OAuth. The SDK is imported only here, as it takes seconds."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from runs_app import audit
from runs_app.mcp.endpoint import ServerEndpoint, endpoint_of
from runs_app.mcp.failures import Failure
from runs_app.models import ToolServer
from runs_app.models.tool_servers import OAuthRecord
from sessions_app.errors import Conflict
from sessions_app.text import clean, clip


def start(server: ToolServer, redirect_uri: str, browser_session: str) -> str:
    """Return the address at which a person grants access. The path of `redirect_uri` holds `{issuer_hash}`."""
    from runs_app.mcp import oauth  # noqa: PLC0415

    with _explaining(server) as endpoint:
        return asyncio.run(oauth.auth(endpoint, redirect_uri).start_authorization(session_id=browser_session)).url


def finish(server: ToolServer, callback_url: str, browser_session: str) -> None:
    """Exchange the code in `callback_url` for tokens. Only the browser session that started may finish."""
    from runs_app.mcp import oauth  # noqa: PLC0415

    with _explaining(server) as endpoint:
        client = oauth.app(endpoint)
        asyncio.run(client.finish_authorization(callback_url, user_id=oauth.ACCOUNT, session_id=browser_session))
    audit.record_once("tool_server.signed_in", server.name, {})


def sign_out(server: ToolServer) -> None:
    """Forget the server's tokens, and ask it to revoke them."""
    from runs_app.mcp import oauth  # noqa: PLC0415

    with _explaining(server) as endpoint:
        asyncio.run(oauth.auth(endpoint).delete_tokens())
    audit.record_once("tool_server.signed_out", server.name, {})


def forget(record: OAuthRecord) -> None:
    """Delete one value of the OAuth client's, without a word to the server."""
    with audit.deleting("oauth_record", record, record.server.name):
        record.delete()


@contextmanager
def _explaining(server: ToolServer) -> Iterator[ServerEndpoint]:
    from mcp.client.oauth import OAuthError, PreRegistrationRequiredError  # noqa: PLC0415

    if not server.oauth:
        raise Conflict("no_oauth", f"The tool server {server.name} is not set to use OAuth.")
    try:
        yield (endpoint := endpoint_of(server))
    except Failure as failure:
        raise Conflict("unreachable", f"The tool server {server.name} {failure}.") from None
    except PreRegistrationRequiredError as error:
        advice = f"Register a client at {error.issuer} with the redirect URI {error.redirect_uri}, and enter it here."
        raise Conflict("client_needed", clean(f"{server.name} takes only known clients. {advice}")) from None
    except (OAuthError, ValueError) as error:
        cause = clean(clip(endpoint.redact(str(error)), 1000))
        raise Conflict("sign_in_failed", f"The sign-in to {server.name} failed: {cause}") from None
