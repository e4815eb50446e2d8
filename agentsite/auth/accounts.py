"""The first admin, and the site's address as its users know it."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.http import HttpRequest

from agentsite.auth import users
from agentsite.conf import app_settings
from runs_app import access
from sessions_app.changes import writing
from sessions_app.users import User

FIRST_ADMIN = "admin"


def admin_without_password() -> User | None:
    """Make the first admin if there is no staff. Return them for as long as a link is their only way in.

    A project that mounts the apps has its own accounts, so there is no such admin there.
    """
    if not app_settings.AGENTSITE_STANDALONE:
        return None
    with writing():
        if not (access.administrators().exists() or User.objects.filter(username__iexact=FIRST_ADMIN).exists()):
            with suppress(ValidationError):  # Another process that starts now has made them.
                users.create(FIRST_ADMIN, is_staff=True, is_superuser=True)
    admin = User.objects.filter(username=FIRST_ADMIN, is_superuser=True, is_active=True).first()
    return admin if admin and not admin.has_usable_password() else None


def absolute_url(request: HttpRequest, path: str) -> str:
    if app_settings.AGENTSITE_URL:
        return app_settings.AGENTSITE_URL + path
    return request.build_absolute_uri(path)
