from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand
from django.utils import timezone
from tqdm import tqdm

from agentsite.management.arguments import whole_number
from agentsite.ops import schema_updates
from runs_app import audit
from runs_app.actions import pruning
from sessions_app import scrubbing
from sessions_app.changes import yielding_to_writers
from sessions_app.search import index


class Command(BaseCommand):
    help = "Delete old sessions, and what nothing reaches any longer. The site may be running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--older-than",
            type=whole_number(36_500),
            metavar="DAYS",
            help="Delete the sessions in which nothing has happened for this long, but for those that suites need. "
            "Without it, none is deleted.",
        )
        parser.add_argument("--dry-run", action="store_true", help="Count, and delete nothing. -v 2 lists the ids.")
        parser.add_argument(
            "--vacuum", action="store_true", help="Then give free space back to the disk. This holds up the site."
        )

    def handle(self, *args: Any, older_than: int | None, dry_run: bool, vacuum: bool, **options: Any) -> None:
        schema_updates.migrate()
        before = timezone.now() - timedelta(days=older_than) if older_than else None
        counts: dict[str, int] = {}
        for heap in pruning.categories(before):
            batches = heap.find()
            if options["verbosity"] > 1 and heap.name == pruning.SESSIONS:
                self.stdout.writelines(f"{key}\n" for batch in batches for key in batch)
            count = sum(map(len, batches)) if dry_run else _clear(heap, batches, quiet=not options["verbosity"])
            self.stdout.write(f"{heap.name}: {count:,} {'to delete' if dry_run else 'deleted'}")
            counts |= {heap.name: count} if count else {}
        if not dry_run:
            if counts:
                audit.record("site.pruned", "site", counts)
            self._scrub(vacuum)

    def _scrub(self, vacuum: bool) -> None:
        index.catch_up()
        more = scrubbing.merge_index(first=True)
        while more:
            with yielding_to_writers():
                more = scrubbing.merge_index(first=False)
        if vacuum:
            scrubbing.vacuum()
        if not scrubbing.empty_log():
            self.stderr.write("SQLite's log is in use, so deleted text may stay in it until it is written over.")


def _clear(heap: pruning.Category, batches: pruning.Batches, *, quiet: bool) -> int:
    deleted = 0
    with tqdm(desc=heap.name, total=sum(map(len, batches)), leave=False, disable=quiet or None) as progress:
        for batch in batches:
            deleted += heap.clear(batch)
            progress.update(len(batch))
    return deleted
