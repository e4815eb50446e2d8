"""The exchange with the issuer. Import it only when somebody signs in: Authlib is large."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from joserfc.errors import JoseError
from joserfc.jwk import OctKey

from agentsite.auth.sso.claims import groups_claim, groups_matter
from agentsite.conf import app_settings

logger = logging.getLogger(__name__)

TIMEOUT = 10
_FAILURES = (AuthlibBaseError, JoseError, OSError, RuntimeError, TypeError, ValueError)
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
        signed = dict(token["userinfo"])
        if not re.fullmatch(r"[ -~]{1,255}", str(signed["sub"])):
            raise ValueError("The subject is not 1 to 255 characters of ASCII.")
        more = _userinfo(client, token)
        if more.get("email") != signed.get("email", more.get("email")):
            more.pop("email_verified", None)  # It speaks of another address.
        return more | signed


def _userinfo(client: Any, token: dict[str, Any]) -> dict[str, Any]:
    """Ask for what the ID token lacks. A failure stops the sign-in only if rights depend on the missing groups."""
    signed = token["userinfo"]
    lacks_groups = groups_matter() and groups_claim(signed) is None
    lacks_more = not {"email", "email_verified", "preferred_username"} <= signed.keys()
    if not ((lacks_groups or lacks_more) and client.server_metadata.get("userinfo_endpoint")):
        return {}
    try:
        return dict(client.userinfo(token=token))
    except _FAILURES as error:
        if lacks_groups:
            raise
        logger.warning("The issuer's userinfo failed, so only the ID token counts: %s", ascii(str(error)[:500]))
        return {}


@contextmanager
def _exchange() -> Iterator[Any]:
    """Yield the client. Raises PermissionDenied with words that hold nothing from the address bar."""
    scope = " ".join(dict.fromkeys(["openid", *app_settings.AGENTSITE_OIDC_SCOPES]))
    credentials = app_settings.AGENTSITE_OIDC_CLIENT_ID, app_settings.AGENTSITE_OIDC_CLIENT_SECRET
    try:
        yield _client(app_settings.AGENTSITE_OIDC_ISSUER, *credentials, scope)
    except _FAILURES as error:
        if words := _REFUSALS.get(getattr(error, "error", "")):
            raise PermissionDenied(words) from None
        logger.warning("Single sign-on failed: %s", ascii(str(error)[:500]))
        if isinstance(error, OSError):
            raise PermissionDenied("The identity provider could not be reached. Try again shortly.") from None
        raise PermissionDenied("The identity provider's answer could not be used. The site's log says why.") from None


@lru_cache(1)
def _client(issuer: str, client_id: str, secret: str, scope: str) -> Any:
    """Return a client that keeps the issuer's metadata and keys, and refuses metadata that names another issuer."""
    client = OAuth().register(
        "agentsite",
        client_id=client_id,
        client_secret=secret or None,
        server_metadata_url=f"{issuer.removesuffix('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": scope, "code_challenge_method": "S256", "default_timeout": TIMEOUT},
    )
    metadata = client.load_server_metadata()
    methods = metadata.get("token_endpoint_auth_methods_supported") or []
    if secret and "client_secret_post" in methods and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    if secret and metadata.get("id_token_signing_alg_values_supported") == ["HS256"]:  # Its key is the secret.
        metadata["jwks"] = {"keys": [OctKey.import_key(secret).as_dict()]}
    return client
