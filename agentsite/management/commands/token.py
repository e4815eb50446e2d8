from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from agentsite.auth import tokens, users
from agentsite.conf import app_settings
from agentsite.ops import schema_updates
from sessions_app.changes import writing
from sessions_app.users import User


class Command(BaseCommand):
    help = "Make the user if needed, and print a new API token as the last line."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--staff", action="store_true", help="Let the user administer the site.")
        parser.add_argument("--password", help="Set the password for the dashboard.")
        parser.add_argument("--name", default="", help="What will use the token, for the list of tokens.")

    def handle(self, *args: Any, username: str, staff: bool, password: str | None, name: str, **options: Any) -> None:
        schema_updates.migrate()
        if len(name) > 100:
            raise CommandError("--name may have 100 characters.")
        wanted: users.Fields = {"password": password} if password else {}
        if staff:
            wanted["is_staff"] = True
        if staff and app_settings.AGENTSITE_STANDALONE:
            wanted["is_superuser"] = True
        try:
            User(username=username).clean_fields(exclude=["password"])
            with writing():
                token, _ = tokens.create(_user(username, wanted), name)
        except ValidationError as error:
            raise CommandError(f"username: {' '.join(error.messages)}") from None
        self.stdout.write(token)


def _user(username: str, wanted: users.Fields) -> User:
    found = User.objects.filter(username=username)
    if not found.exists():
        try:
            return users.create(username, **wanted)
        except ValidationError:
            if not found.exists():  # Or else another command has just made them.
                raise
    if not (user := found.get()).is_active:
        raise CommandError(f"{username} is disabled. Enable the user in the admin first.")
    return users.change(user, **wanted)
