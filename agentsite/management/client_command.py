import sys
from argparse import ArgumentParser, Namespace
from types import ModuleType
from typing import Any

from django.core.management import BaseCommand


class ClientCommand(BaseCommand):
    """Lists a command of `agentsite.client` in the help, and gives it to a project's manage.py."""

    client: ModuleType
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.client.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if code := self.client.run(Namespace(**options)):
            sys.exit(code)
