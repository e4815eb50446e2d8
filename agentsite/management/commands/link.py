from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from agentsite.auth import sign_in_links
from agentsite.ops import schema_updates
from runs_app import audit, links
from sessions_app.users import User


class Command(BaseCommand):
    help = "Print a link that signs a user in once."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--url", help="Where the site is served; by default AGENTSITE_URL, or where it last was.")

    def handle(self, *args: Any, username: str, url: str | None, **options: Any) -> None:
        schema_updates.migrate()
        if (user := User.objects.filter(username=username, is_active=True).first()) is None:
            raise CommandError(f"There is no active user named {username!r}.")
        audit.record_once("user.invited", user.username, {})
        self.stdout.write((url or links.site()).rstrip("/") + sign_in_links.path(user))
