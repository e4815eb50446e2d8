"""Bringing the database up to date, safely when several processes start at once."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any, cast

from django.core.management import CommandError, call_command
from django.db import DEFAULT_DB_ALIAS, Error, OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from agentsite import memory
from agentsite.conf import app_settings
from runs_app.actions import restores

ADVISORY_LOCK = 0x6167656E74
OWN_APPS = ("agentsite", "runs_app", "sessions_app")

# This table arrives in the same transaction as a backup's data. If the restore dies right after, the next
# process to start finds it, and no worker takes up the backup's runs.
RESTORED = "agentsite_restored"
MARK_AS_RESTORED = f"CREATE TABLE IF NOT EXISTS {RESTORED} (mark integer)"


def migrate() -> int:
    """Returns the number of runs that it ended because they came from a backup."""
    try:
        with _pooled_migration_lock() if hasattr(connection, "limit_idling") else migration_lock():
            if connection.vendor == "sqlite":
                fcntl.flock(_users_lock(), fcntl.LOCK_SH)
            executor = MigrationExecutor(connection)
            if later := unknown(executor.loader.applied_migrations):
                raise CommandError(
                    f"The database is from a newer Agentsite: it has the migration {later[0]}. "
                    "Upgrade, or restore a backup that this release made."
                )
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                _apply_migrations()
            return _finish_restore() if RESTORED in connection.introspection.table_names() else 0
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from None


def _apply_migrations() -> None:
    """Migrate, in a child process where that is safe. If the child fails, the error is met again here.

    Django builds every model anew for each step. That takes 40 MB on a first start, of which 5 are never given back.
    """
    apply = partial(call_command, "migrate", verbosity=0, interactive=False, skip_checks=True)
    if connection.vendor == "sqlite":  # PostgreSQL's lock belongs to this process's connection.
        connections.close_all()
        if memory.succeeds_in_fork(apply):
            return
    with memory.released():
        apply()


def unknown(migrations: Iterable[tuple[str, str]]) -> list[str]:
    """Those of Agentsite's own migrations that this release has never heard of."""
    on_disk = MigrationLoader(None).disk_migrations
    known = {*on_disk, *(replaced for migration in on_disk.values() for replaced in migration.replaces)}
    return sorted(f"{app}.{name}" for app, name in migrations if app in OWN_APPS and (app, name) not in known)


def sqlite_is_shared() -> bool:
    """Whether another process that has called `migrate` is still alive. Ask under `migration_lock`."""
    try:
        fcntl.flock(_users_lock(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(_users_lock(), fcntl.LOCK_UN)  # Or a process that starts next would wait for it under that lock.
    return False


@contextmanager
def migration_lock() -> Iterator[None]:
    """Keep other processes from migrating. Those that start meanwhile wait."""
    if connection.vendor == "sqlite":
        app_settings.AGENTSITE_HOME.mkdir(parents=True, exist_ok=True)  # A project's database may lie elsewhere.
        with (app_settings.AGENTSITE_HOME / "migrate.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


@contextmanager
def _pooled_migration_lock() -> Iterator[None]:
    """Hold the migration lock in a second connection's transaction, since PgBouncer may change a session."""
    holder, migrating = (cast(Any, each) for each in (connections.create_connection(DEFAULT_DB_ALIAS), connection))
    limit, holder.idle_seconds, migrating.idle_seconds = migrating.idle_seconds, 0, 0
    try:
        holder.set_autocommit(False)
        holder.limit_idling(0)
        with holder.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
        yield
    finally:
        migrating.idle_seconds = limit
        with suppress(Error):
            if holder.connection:
                holder.rollback()
        holder.close()


def _finish_restore() -> int:
    ended = restores.halt()
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE {RESTORED}")
    return ended


@cache
def _users_lock() -> int:
    """It stays open, and so locked, until the process ends."""
    return os.open(f"{connection.settings_dict['NAME']}.lock", os.O_RDWR | os.O_CREAT, 0o600)
