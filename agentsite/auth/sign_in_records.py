"""The audit trail's entries about signing in and out, from Django's signals, whichever page sends them."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone

from agentsite.auth.backends import client_address
from runs_app import audit
from runs_app.models import AuditEntry
from sessions_app.changes import writing
from sessions_app.text import clean
from sessions_app.users import User

FAILED = "user.sign_in_failed"
FAILURE_PERIOD = timedelta(minutes=15)
MOST_FAILURES = 20

_METHODS = {"agentsite:login": "password", "agentsite:sign-in-link": "link", "admin:login": "admin"}


def failed(request: HttpRequest | None, user: User | None) -> None:
    """Record a failed sign-in. Anyone can cause these, so a period takes one for each account, and a few in all."""
    name = user.get_username() if user else ""
    if _has_room(name):  # Asked first without the write lock, which a flood would otherwise keep busy.
        with writing():
            if _has_room(name):
                audit.record(FAILED, name, _origin(request))


@receiver(user_logged_in)
def _signed_in(request: HttpRequest | None, user: User, **_: Any) -> None:
    audit.record_once("user.signed_in", user.get_username(), _origin(request), by=user)


@receiver(user_logged_out)
def _signed_out(user: User | None, **_: Any) -> None:
    if user:
        audit.record_once("user.signed_out", user.get_username(), {}, by=user)


@receiver(user_login_failed)
def _refused(credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any) -> None:
    """A name that is no account's is not stored: it may be a password in the wrong field."""
    typed = clean(str(credentials.get("username", "")))
    failed(request, User._base_manager.filter(**{User.USERNAME_FIELD: typed}).first())


def _has_room(name: str) -> bool:
    recent = AuditEntry.objects.filter(action=FAILED, at__gt=timezone.now() - FAILURE_PERIOD)
    names = list(recent.values_list("target", flat=True)[:MOST_FAILURES])
    return name not in names and len(names) < MOST_FAILURES


def _origin(request: HttpRequest | None) -> dict[str, str]:
    page = request.resolver_match.view_name if request and request.resolver_match else ""
    method = _METHODS.get(page, "sso" if "sso" in page or "oidc" in page else "other")
    return {"method": method, "address": client_address(request) if request else ""}
