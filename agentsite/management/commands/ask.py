import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from agentsite.client import ask


class Command(BaseCommand):
    """Lists `ask` in the help, and gives it to a project's manage.py. `agentsite ask` itself does not come here."""

    help = ask.HELP
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        ask.add_arguments(parser)

    def handle(self, *args: Any, agent: str, text: str, session: str | None, **options: Any) -> None:
        if code := ask.ask(agent, text, session):
            sys.exit(code)
