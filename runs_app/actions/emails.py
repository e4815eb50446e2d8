"""Actions on what a user is told by email."""

from runs_app.models import EmailPreference
from sessions_app.changes import writing
from sessions_app.users import User


def preference_of(user: User) -> EmailPreference:
    return EmailPreference.objects.filter(user=user).first() or EmailPreference(user=user)


def choose(user: User, *, waiting: bool, failed: bool) -> None:
    with writing():
        EmailPreference.objects.update_or_create(user=user, defaults={"waiting": waiting, "failed": failed})
