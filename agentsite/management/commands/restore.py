from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from agentsite.ops import schema_updates
from agentsite.ops.backups import operations
from runs_app import audit


class Command(BaseCommand):
    help = "Put a backup in the place of the database. The site must be stopped."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="From `agentsite backup`.")
        parser.add_argument("--replace", action="store_true", help="Discard the data that the site has now.")
        parser.add_argument(
            "--resume",
            action="store_true",
            help="Let unended runs go on. Only for a site that was stopped before the backup and has not run since.",
        )
        parser.add_argument(
            "--other-key",
            action="store_true",
            help="Go on without the backup's secret key. Stored keys and secrets must then be entered again.",
        )

    def handle(self, *args: Any, file: Path, replace: bool, resume: bool, other_key: bool, **options: Any) -> None:
        manifest = operations.restore(file, replace=replace, resume=resume, other_key=other_key)
        self.stdout.write(f"Restored the site as it was at {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
        ended = schema_updates.migrate()
        audit.record_once("site.restored", file.name, {"taken_at": manifest.taken_at})
        if ended:
            self.stdout.write(
                f"Ended {ended:,} run(s) that may have gone on after the backup. Their owners can check and retry them."
            )
