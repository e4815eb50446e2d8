"""The first admin, the rule for user names, and the site's address as its users know it."""

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from sessions_app.changes import writing

FIRST_ADMIN = "admin"
LAST_URL_FILE = "url"


def admin_without_password() -> User | None:
    """Make the first admin if there is no staff. Return them for as long as a link is their only way in."""
    with writing():
        if not User.objects.filter(is_staff=True).exists():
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
    if settings.AGENTSITE_URL:
        return f"{settings.AGENTSITE_URL.scheme}://{settings.AGENTSITE_URL.netloc}{path}"
    return request.build_absolute_uri(path)
