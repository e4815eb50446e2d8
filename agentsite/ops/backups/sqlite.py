"""SQLite's backup API copies one moment of a database, and writes its copy in one transaction."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.core.management import CommandError
from django.db import connection

from agentsite.ops import schema_updates


def dump(target: Path) -> None:
    with closing(sqlite3.connect(_live())) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)  # In one step: with several, each write of the site would start it anew.
    _check(target, "The site's database")


def require_unused() -> None:
    if schema_updates.sqlite_is_shared():
        raise CommandError("The site is running. Stop all its processes first.")


def holds_data() -> bool:
    return _live().exists() and (_is_damaged(_live()) or bool(connection.introspection.table_names()))


def load(source: Path, also: list[str]) -> None:
    """Replace the site's database. The statements of `also` take effect with it."""
    _check(source, "The backup's database")
    connection.close()
    if _live().exists() and _is_damaged(_live()):  # SQLite would refuse to write over it.
        for suffix in ("-shm", "-wal", ""):
            if (part := Path(f"{_live()}{suffix}")).exists():
                part.rename(f"{_live()}.damaged{suffix}")
    _live().touch(mode=0o600)
    with closing(sqlite3.connect(source)) as copy, closing(sqlite3.connect(_live())) as live:
        copy.executescript(";".join(also))
        live.executescript("BEGIN IMMEDIATE; ROLLBACK")  # Fails on a lock, for which the copy would wait without end.
        copy.backup(live)


def _live() -> Path:
    return Path(connection.settings_dict["NAME"])


def _check(path: Path, name: str) -> None:
    if _is_damaged(path):
        raise CommandError(f"{name} is damaged: it fails SQLite's quick_check.")


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as database:
            return database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.OperationalError:  # Locked or unreadable, which says nothing of its content.
        raise
    except sqlite3.DatabaseError:
        return True
