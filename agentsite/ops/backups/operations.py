"""Backup and restore, whichever the database."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from django.utils.crypto import salted_hmac

from agentsite.conf import app_settings
from agentsite.ops import schema_updates
from agentsite.ops.backups import archive, postgres, sqlite
from sessions_app.db import threads

engine = sqlite if connection.vendor == "sqlite" else postgres


def back_up(path: Path) -> None:
    """It does not migrate: a backup before an upgrade must suit the release that is still running."""
    if path.exists():
        raise CommandError(f"{path} exists already. Give the name of a new file.")
    with _scratch(path.parent) as database:
        if not (migrations := sorted(MigrationRecorder(connection).applied_migrations())):
            raise CommandError("There is no site in this database. Check AGENTSITE_HOME and DATABASE_URL.")
        manifest = archive.Manifest(
            format="agentsite.backup",
            version=1,
            release=version("agentsite"),
            taken_at=timezone.now(),
            engine=connection.vendor,
            migrations=migrations,
            key_fingerprint=_key_fingerprint(),
        )
        engine.dump(database)
        archive.write(path, manifest, database)


def restore(path: Path, *, replace: bool, resume: bool, other_key: bool) -> archive.Manifest:
    """Put the backup in the database's place, or change nothing. `schema_updates.migrate` does what remains."""
    with _scratch(app_settings.AGENTSITE_HOME) as database:
        manifest = archive.read(path, database)
        _require_fit(manifest, other_key)
        threads.leave_pool()  # With one connection here, any other is someone else's.
        with schema_updates.migration_lock():
            engine.require_unused()
            if not replace and engine.holds_data():
                raise CommandError("The site has data, which would be lost. Back it up, and pass --replace.")
            engine.load(database, [] if resume else [schema_updates.MARK_AS_RESTORED])
    return manifest


def _require_fit(manifest: archive.Manifest, other_key: bool) -> None:
    if manifest.engine != connection.vendor:
        raise CommandError(f"The backup is of a database in {manifest.engine}; this site uses {connection.vendor}.")
    if schema_updates.unknown(manifest.migrations):
        raise CommandError(f"The backup is from a newer Agentsite ({manifest.release}). Upgrade first.")
    if manifest.key_fingerprint != _key_fingerprint() and not other_key:
        raise CommandError(
            "The backup was made under another secret key, so its stored keys could not be read. Set "
            f"AGENTSITE_SECRET_KEY to that key, or put it in {app_settings.AGENTSITE_HOME / 'secret_key'}. "
            "If it is lost, pass --other-key."
        )


def _key_fingerprint() -> str:
    return salted_hmac("agentsite.backup", "", algorithm="sha256").hexdigest()[:16]


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A place for the bare database that only this user can enter. The system's own may be small, or in memory."""
    if not folder.is_dir():
        raise CommandError(f"There is no folder {folder}.")
    try:
        with TemporaryDirectory(prefix=".agentsite-", dir=folder.resolve()) as scratch:
            yield Path(scratch, archive.DATABASE)
    except (DatabaseError, sqlite3.Error) as error:
        raise CommandError(f"The database cannot be used: {error}") from None
    except OSError as error:
        raise CommandError(str(error)) from None
