"""The exchange with the issuer. Import it only when somebody signs in: Authlib is large."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from joserfc.errors import JoseError

from agentsite.conf import app_settings

logger = logging.getLogger(__name__)

TIMEOUT = 10
_REFUSALS = {
    "access_denied": "The sign-in was cancelled, or the identity provider refused it.",
    "mismatching_state": "That sign-in was used already, has expired, or began in another browser. Try again.",
}


def begin(request: HttpRequest, redirect_uri: str) -> tuple[str, str]:
    """Return the issuer's address for this sign-in, and the state that it will send back."""
    with _exchange() as client:
        started = client.create_authorization_url(redirect_uri)
        client.save_authorize_data(request, redirect_uri=redirect_uri, **started)
        return started["url"], started["state"]


def claims(request: HttpRequest) -> dict[str, Any]:
    """Return what the issuer says of the person whom it sent back. Some issuers put little into the ID token."""
    with _exchange() as client:
        token = client.authorize_access_token(request)
        if "userinfo" not in token:
            raise ValueError("It sent no ID token.")
        return dict(client.userinfo(token=token) if _needs_userinfo(client, token) else {}) | dict(token["userinfo"])


def _needs_userinfo(client: Any, token: dict[str, Any]) -> bool:
    wanted = {"email", "email_verified", "preferred_username", app_settings.AGENTSITE_OIDC_GROUPS_CLAIM}
    return "userinfo_endpoint" in client.load_server_metadata() and not wanted <= token["userinfo"].keys()


@contextmanager
def _exchange() -> Iterator[Any]:
    """Yield the client. Raises PermissionDenied with words that hold nothing from the address bar."""
    scope = " ".join(dict.fromkeys(["openid", *app_settings.AGENTSITE_OIDC_SCOPES]))
    credentials = app_settings.AGENTSITE_OIDC_CLIENT_ID, app_settings.AGENTSITE_OIDC_CLIENT_SECRET
    try:
        yield _client(app_settings.AGENTSITE_OIDC_ISSUER, *credentials, scope)
    except (AuthlibBaseError, JoseError, OSError, RuntimeError, ValueError) as error:
        if words := _REFUSALS.get(getattr(error, "error", "")):
            raise PermissionDenied(words) from None
        logger.warning("Single sign-on failed: %s", ascii(str(error)[:500]))
        if isinstance(error, OSError):
            raise PermissionDenied("The identity provider could not be reached. Try again shortly.") from None
        raise PermissionDenied("The identity provider's answer could not be used. The site's log says why.") from None


@lru_cache(1)
def _client(issuer: str, client_id: str, secret: str, scope: str) -> Any:
    """Return a client that keeps the issuer's metadata and keys, and refuses metadata that names another issuer."""
    return OAuth().register(
        "agentsite",
        client_id=client_id,
        client_secret=secret or None,
        server_metadata_url=f"{issuer.removesuffix('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": scope, "code_challenge_method": "S256", "default_timeout": TIMEOUT},
    )
