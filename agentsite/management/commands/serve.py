import logging
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import connection
from django.urls import reverse

from agentsite.auth import accounts, sign_in_links
from agentsite.conf import app_settings
from agentsite.management.arguments import add_concurrency, whole_number
from agentsite.ops import checks, schema_updates
from agentsite.server.web_server import WebServer
from runs_app import links
from runs_app.actions import catalog

logger = logging.getLogger(__name__)

EVERYWHERE = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate, then serve the dashboard, the API and the admin, and run a worker."
    requires_system_checks = ["models", "urls"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=whole_number(65535), default=8000)
        parser.add_argument("--no-worker", action="store_true", help="Serve the web side alone.")
        add_concurrency(parser)

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, concurrency: int, **options: Any) -> None:
        schema_updates.migrate()
        checks.log_findings()
        if no_worker and not app_settings.REDIS_URL:
            logger.warning("Without REDIS_URL no worker can join this server: runs will stay queued.")
        name = f"[{host}]" if ":" in host else host
        if host not in EVERYWHERE:
            settings.ALLOWED_HOSTS.append(name)
        elif not app_settings.AGENTSITE_URL:
            settings.ALLOWED_HOSTS.append("*")
        url = f"http://{'127.0.0.1' if host in EVERYWHERE else name}:{port}"
        with suppress(OSError):  # A site on PostgreSQL need not have a home to write to.
            (app_settings.AGENTSITE_HOME / links.LAST_URL_FILE).write_text(url)
        greeting = _greeting(app_settings.AGENTSITE_URL or url)
        connection.close()
        WebServer(host, port, 0 if no_worker else concurrency, greeting).serve()


def _greeting(url: str) -> str:
    lines = [
        f"Added the model {model.name}, with the key from the environment." for model in catalog.adopt_environment()
    ]
    home = url + reverse("agentsite:home").removesuffix("/")
    if admin := accounts.admin_without_password():
        link = url + sign_in_links.path(admin, direct=True)
        lines.append(f"Sign in as {admin.username} with this link, which works once:\n\n    {link}\n")
    return "\n".join([*lines, f"Agentsite is running at {home} with its data in {app_settings.AGENTSITE_HOME}"])
