"""Links that sign a person in once."""

import sys
import time
from pathlib import Path

from django.contrib import auth, messages
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from agentsite.auth import backends
from agentsite.conf import app_settings
from agentsite.models import Identity
from sessions_app.changes import writing
from sessions_app.users import User

RESET_SECONDS = 3600
_RESET_UNTIL = "agentsite_reset_until"


class _Tokens(PasswordResetTokenGenerator):
    """Makes link tokens. Each is bound to the time of the last sign-in, so that using it uses it up."""

    def __init__(self, key_salt: str) -> None:
        super().__init__()
        self.key_salt = key_salt

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        return f"{user.pk} {user.password} {user.last_login} {timestamp}"


_DIRECT, _CONFIRMED = _Tokens("agentsite.sign-in-link"), _Tokens("agentsite.invitation")


def path(user: User, *, direct: bool = False) -> str:
    """Return a link that asks for a click, so that a chat's preview cannot use it up. A `direct` one does not ask."""
    return reverse("agentsite:sign-in-link", args=[user.pk, (_DIRECT if direct else _CONFIRMED).make_token(user)])


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def follow(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    with writing():
        user = User.objects.select_for_update().filter(pk=user_id, is_active=True).first()
        direct = _DIRECT.check_token(user, token)
        if user and (direct or _CONFIRMED.check_token(user, token)):
            if not (request.method == "POST" or (direct and request.method == "GET")):
                return render(request, "agentsite/account/link.html", {"username": user.get_username()})
            auth.login(request, user, backends.for_sessions())
            request.session[_RESET_UNTIL] = time.time() + RESET_SECONDS
        elif not request.user.is_authenticated:
            advice = f"Ask for another, or on the server run: {command(request)}"
            messages.error(request, f"That link was used already or has expired. {advice}")
    return redirect("agentsite:home")


def may_have_password(user: User) -> bool:
    """One who came by single sign-on may not set a password, which would outlast their place with the issuer."""
    if app_settings.AGENTSITE_DISABLE_PASSWORDS:
        return False
    return user.has_usable_password() or not Identity.objects.filter(user=user).exists()


def may_reset_password(request: HttpRequest) -> bool:
    """Return whether this browser came by a link so lately that it need not know the old password."""
    return bool(time.time() < request.session.get(_RESET_UNTIL, 0))


def end_password_reset(request: HttpRequest) -> None:
    request.session.pop(_RESET_UNTIL, None)


def command(request: HttpRequest, username: str = "USERNAME") -> str:
    """Return the command that prints a link, as it is typed in the folder where the site was started."""
    folder = Path(sys.prefix)
    program = f"{folder.name}/bin/agentsite" if folder.parent == Path.cwd() else "agentsite"
    url = "" if app_settings.AGENTSITE_URL else f" --url {request.scheme}://{request.get_host()}"
    return f"{program} link {username}{url}"
