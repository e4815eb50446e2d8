"""Sign in to a tool server with OAuth. The SDK runs the flow, and its tokens lie encrypted in the database."""

from datetime import timedelta

from django.db import IntegrityError
from django.db.models import Q, QuerySet
from django.utils import timezone
from mcp.client.oauth import OAuthApp, RegisteredClient, ServerSettings, StoreKey, UserAuth

from runs_app import encryption
from runs_app.mcp.endpoint import ServerEndpoint
from runs_app.models.tool_servers import OAuthRecord
from sessions_app.changes import writing
from sessions_app.db import threads

# Staff sign in once for the whole site, as they would enter one key.
ACCOUNT = "site"


def app(endpoint: ServerEndpoint, redirect_uri: str | None = None) -> OAuthApp:
    """Return the OAuth client for one server. Only signing in needs the `redirect_uri`."""
    assert endpoint.oauth
    given, client = endpoint.oauth, None
    if given.client_id:
        client = RegisteredClient(issuer=given.issuer, client_id=given.client_id, client_secret=given.secret or None)
    server_settings = {endpoint.url: ServerSettings(client=client, scopes=given.scopes or None)}
    return OAuthApp(
        "Agentsite", store=Store(given.server_id), redirect_uri=redirect_uri, server_settings=server_settings
    )


def auth(endpoint: ServerEndpoint, redirect_uri: str | None = None) -> UserAuth:
    """Return what sends the server's token with each request, and refreshes it."""
    return app(endpoint, redirect_uri).auth(endpoint.url, user_id=ACCOUNT)


class Store:
    """The SDK's OAuthStore, shared by all processes, so that only one of them uses each refresh token."""

    def __init__(self, server_id: int) -> None:
        self._server_id = server_id

    async def get(self, key: StoreKey, /) -> str | None:
        return await threads.read(lambda: _value(self._current().filter(key=str(key)).first()))

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        try:
            return await threads.write(self._replace, str(key), expected, value, ttl)
        except IntegrityError:  # Another process stored the first value, or the server was deleted.
            return False

    def _replace(self, key: str, expected: str | None, value: str | None, ttl: int | None) -> bool:
        now = timezone.now()
        with writing():
            OAuthRecord.objects.filter(server=self._server_id, expires_at__lte=now).delete()
            row = self._current().select_for_update().filter(key=key).first()
            if _value(row) != expected:
                return False
            row = row or OAuthRecord(server_id=self._server_id, key=key)
            if value is None:
                row.delete()
            else:
                row.encrypted_value = encryption.encrypt(value)
                row.expires_at = None if ttl is None else now + timedelta(seconds=ttl)
                row.save()
            return True

    def _current(self) -> QuerySet[OAuthRecord]:
        return OAuthRecord.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), server=self._server_id)


def _value(row: OAuthRecord | None) -> str | None:
    """What was stored under another secret key counts as missing, so that signing in again replaces it."""
    try:
        return encryption.decrypt(row.encrypted_value) if row else None
    except ValueError:
        return None
