"""Who sent these headers, for what is decided before Django has made a request of them."""

from contextlib import suppress
from importlib import import_module

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, parse_cookie
from rest_framework.exceptions import AuthenticationFailed

from agentsite.auth.credentials import BearerAuthentication, Viewer
from sessions_app.users import User


def from_headers(headers: dict[str, str]) -> Viewer | None:
    """Identify the caller from headers with lower-case names. Call it on a database thread."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        with suppress(AuthenticationFailed):
            return Viewer.of(*BearerAuthentication().authenticate_credentials(token.strip().encode("latin-1")))
        return None
    key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    found = auth.get_user(request)
    return Viewer(found, session_key=key) if isinstance(found, User) else None
