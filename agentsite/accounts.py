"""The first admin, and links that sign a person in once."""

from django.contrib import auth, messages
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from sessions_app.changes import writing

FIRST_ADMIN = "admin"


class LinkTokens(PasswordResetTokenGenerator):
    """A token is bound to the time of the last sign-in, so that using it uses it up."""

    key_salt = "agentsite.sign-in-link"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        return f"{user.pk} {user.password} {user.last_login} {timestamp}"


def admin_without_password() -> User | None:
    """Make the first admin if there is no staff. Return them for as long as a link is their only way in."""
    with writing():
        if not User.objects.filter(is_staff=True).exists():
            fields = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
            User.objects.get_or_create(username=FIRST_ADMIN, defaults=fields)
    admin = User.objects.filter(username=FIRST_ADMIN, is_superuser=True, is_active=True).first()
    return admin if admin and not admin.has_usable_password() else None


def link_path(user: User) -> str:
    return reverse("sign-in-link", args=[user.pk, LinkTokens().make_token(user)])


@require_GET
@never_cache
def follow_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    with writing():
        user = User.objects.select_for_update().filter(pk=user_id, is_active=True).first()
        if user and LinkTokens().check_token(user, token):
            auth.login(request, user)
        elif not request.user.is_authenticated:
            messages.error(
                request, "That link was used already or has expired. `agentsite link USERNAME` makes a new one."
            )
    return redirect("/")
