import asyncio
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from agentsite import schema_updates
from agentsite.management.arguments import add_concurrency
from agentsite.serving import lifetime


class Command(BaseCommand):
    help = "Run a Celery worker that carries runs."
    requires_system_checks = ["models"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_concurrency(parser)

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("A separate worker needs REDIS_URL. Without it, `agentsite serve` runs the worker.")
        schema_updates.migrate()
        connection.close()
        asyncio.run(lifetime.run(concurrency))
