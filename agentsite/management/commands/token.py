from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from agentsite.auth import accounts, tokens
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
        try:
            User(username=username).clean_fields(exclude=["password"])
            if not User.objects.filter(username=username).exists():
                accounts.check_username(username)
        except ValidationError as error:
            raise CommandError(f"username: {' '.join(error.messages)}") from None
        if len(name) > 100:
            raise CommandError("--name may have 100 characters.")
        hashed = make_password(password or None)
        with writing():
            user, _ = User.objects.get_or_create(username=username, defaults={"password": hashed})
            if not user.is_active:
                raise CommandError(f"{username} is disabled. Enable the user in the admin first.")
            if staff:
                user.is_staff = True
            if staff and app_settings.AGENTSITE_STANDALONE:
                user.is_superuser = True
            if password:
                user.password = hashed
            user.save()
            token = tokens.create(user, name)
        self.stdout.write(token)
