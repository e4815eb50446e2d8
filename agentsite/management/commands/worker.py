import asyncio
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from agentsite.conf import app_settings
from agentsite.management.arguments import add_concurrency, whole_number
from agentsite.ops import checks, schema_updates
from agentsite.server import lifecycle


class Command(BaseCommand):
    help = "Run a Celery worker that executes runs."
    requires_system_checks = ["models"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_concurrency(parser)
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=whole_number(65535), help="Answer /healthz, /readyz and /metrics here.")

    def handle(self, *args: Any, concurrency: int, host: str, port: int | None, **options: Any) -> None:
        if not app_settings.REDIS_URL:
            raise CommandError("A separate worker needs REDIS_URL. Without it, `agentsite serve` runs the worker.")
        schema_updates.migrate()
        checks.log_findings()
        connection.close()
        asyncio.run(_work(concurrency, host, port))


async def _work(concurrency: int, host: str, port: int | None) -> None:
    if port:
        from agentsite.ops.monitoring import worker_port  # noqa: PLC0415 - aiohttp's server, which nothing else loads

        await worker_port.listen(host, port)
    await lifecycle.run(concurrency)
