"""The first admin, the rule for user names, and the site's address as its users know it."""

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from agentsite.conf import app_settings
from runs_app import access
from sessions_app.changes import writing
from sessions_app.users import User

FIRST_ADMIN = "admin"
LAST_URL_FILE = "url"


def admin_without_password() -> User | None:
    """Make the first admin if there is no staff. Return them for as long as a link is their only way in.

    A project that mounts the apps has its own accounts, so there is no such admin there.
    """
    if not app_settings.AGENTSITE_STANDALONE:
        return None
    with writing():
        if not access.administrators().exists():
            fields = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
            User.objects.get_or_create(username=FIRST_ADMIN, defaults=fields)
    admin = User.objects.filter(username=FIRST_ADMIN, is_superuser=True, is_active=True).first()
    return admin if admin and not admin.has_usable_password() else None


def check_username(name: str, pk: int | None = None) -> None:
    """Raise ValidationError for a new name that differs from another user's only in case."""
    names = dict(User.objects.values_list("pk", "username"))  # SQLite's own comparison knows only ASCII's cases.
    if names.pop(pk or 0, None) == name:
        return
    if taken := next((other for other in names.values() if other.casefold() == name.casefold()), None):
        raise ValidationError({"username": f"There is already a user named {taken}."})


def absolute_url(request: HttpRequest, path: str) -> str:
    if app_settings.AGENTSITE_URL:
        return app_settings.AGENTSITE_URL + path
    return request.build_absolute_uri(path)
