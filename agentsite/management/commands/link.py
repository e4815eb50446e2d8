from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from agentsite.auth import accounts, sign_in_links
from agentsite.conf import app_settings
from agentsite.ops import schema_updates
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
        self.stdout.write((url or _site_url()).rstrip("/") + sign_in_links.path(user))


def _site_url() -> str:
    if app_settings.AGENTSITE_URL:
        return app_settings.AGENTSITE_URL
    last = app_settings.AGENTSITE_HOME / accounts.LAST_URL_FILE
    return str(last.read_text()) if last.exists() else "http://127.0.0.1:8000"
