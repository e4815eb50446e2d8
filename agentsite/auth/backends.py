"""Passwords cannot be guessed at speed."""

import hashlib
from ipaddress import ip_address, ip_network
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.module_loading import import_string

from agentsite.conf import app_settings

WINDOW_SECONDS = 300


class ThrottledBackend(ModelBackend):
    """Counts attempts for each name and address, in this process. The sign-in forms show the error that it raises."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **options: Any
    ) -> Any:
        if password is not None:
            require_passwords()
        address = client_address(request) if request else ""
        key = "sign-in:" + hashlib.sha256(ascii((address, username)).encode()).hexdigest()
        cache.add(key, 0, WINDOW_SECONDS)
        if cache.incr(key) > app_settings.AGENTSITE_MAX_SIGN_IN_ATTEMPTS:
            raise ValidationError(f"Too many attempts. Try again in {WINDOW_SECONDS // 60} minutes.", "too_many")
        if user := super().authenticate(request, username, password, **options):
            cache.delete(key)
        return user


def require_passwords() -> None:
    if app_settings.AGENTSITE_DISABLE_PASSWORDS:
        raise ValidationError("Passwords are switched off on this site.", "no_passwords")


def for_sessions() -> str:
    """Return the backend that loads a user who signed in without one. A project may list some that load nobody."""
    paths = settings.AUTHENTICATION_BACKENDS
    return next((path for path in paths if issubclass(import_string(path), ModelBackend)), paths[0])


def client_address(request: HttpRequest) -> str:
    """The nearest sender that is not one of our proxies. What stands before it in the header is its own claim."""
    address: str = request.META.get("REMOTE_ADDR", "")
    for earlier in reversed(request.headers.get("X-Forwarded-For", "").split(",")):
        try:
            if not any(
                ip_address(address) in ip_network(network) for network in app_settings.AGENTSITE_TRUSTED_PROXIES
            ):
                break
            address = str(ip_address(earlier.strip()))
        except ValueError:
            break
    return address
