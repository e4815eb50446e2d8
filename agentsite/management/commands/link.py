from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from agentsite import accounts, schema_updates


class Command(BaseCommand):
    help = "Print a link that signs a user in once."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        default = settings.AGENTSITE_URL.geturl() if settings.AGENTSITE_URL else "http://127.0.0.1:8000"
        parser.add_argument("--url", default=default, help="Where the site is served.")

    def handle(self, *args: Any, username: str, url: str, **options: Any) -> None:
        schema_updates.migrate()
        if (user := User.objects.filter(username=username, is_active=True).first()) is None:
            raise CommandError(f"There is no active user named {username!r}.")
        self.stdout.write(url.rstrip("/") + accounts.link_path(user))
