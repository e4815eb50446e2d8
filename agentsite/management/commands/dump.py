import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from django.core.management import BaseCommand

from agentsite.client.dump import HELP, add_arguments, run


class Command(BaseCommand):
    """Lists `dump` in the help, and gives it to a project's manage.py."""

    help = HELP
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if code := run(Namespace(**options)):
            sys.exit(code)
