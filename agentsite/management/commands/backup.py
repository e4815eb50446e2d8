from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand
from django.db import DatabaseError, connection
from django.template.defaultfilters import filesizeformat

from agentsite import environment
from agentsite.conf import app_settings
from agentsite.ops.backups import operations
from runs_app import audit
from runs_app.models import AuditEntry


class Command(BaseCommand):
    help = "Copy the database into one new file. The site may be running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="Such as agentsite-2026-01-31.zip.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        operations.back_up(file)
        self._record(file)
        given = environment.text("AGENTSITE_SECRET_KEY")
        key = "AGENTSITE_SECRET_KEY" if given else app_settings.AGENTSITE_HOME / "secret_key"
        self.stdout.write(f"Wrote {file} ({filesizeformat(file.stat().st_size)}).")
        self.stdout.write(f"It does not hold the secret key, which a restore needs. Keep a copy of {key} elsewhere.")

    def _record(self, file: Path) -> None:
        """A database from before an upgrade has no trail yet. One that takes no writes is still worth its backup."""
        try:
            if AuditEntry._meta.db_table in connection.introspection.table_names():
                audit.record_once("site.backed_up", file.name, {})
        except DatabaseError as error:
            self.stderr.write(f"The backup could not be noted in the audit trail: {error}")
