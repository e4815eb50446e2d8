from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand
from django.template.defaultfilters import filesizeformat

from agentsite import environment
from agentsite.conf import app_settings
from agentsite.ops.backups import operations


class Command(BaseCommand):
    help = "Copy the database into one new file. The site may be running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="Such as agentsite-2026-01-31.zip.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        operations.back_up(file)
        given = environment.text("AGENTSITE_SECRET_KEY")
        key = "AGENTSITE_SECRET_KEY" if given else app_settings.AGENTSITE_HOME / "secret_key"
        self.stdout.write(f"Wrote {file} ({filesizeformat(file.stat().st_size)}).")
        self.stdout.write(f"It does not hold the secret key, which a restore needs. Keep a copy of {key} elsewhere.")
