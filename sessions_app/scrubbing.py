"""Getting deleted text out of the database's files."""

import time

from django.db import connection

from sessions_app.changes import writing
from sessions_app.search import index

PAGES = 200
CHECKPOINT_SECONDS = 30


def merge_index(*, first: bool) -> bool:
    """FTS5 keeps deleted words until it merges its segments. Does a little of that, and says if more remains.

    A negative count takes in all segments. After the first step, it would start anew for each that the site adds.
    """
    if connection.vendor != "sqlite":
        return False
    with writing(), connection.cursor() as cursor:
        before, pages = connection.connection.total_changes, -PAGES if first else PAGES
        cursor.execute(f"INSERT INTO {index.TABLE} ({index.TABLE}, rank) VALUES ('merge', %s)", [pages])
        return bool(connection.connection.total_changes - before > 1)


def vacuum() -> None:
    """Write the database anew, without its free space. Nobody else can write meanwhile."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM" if connection.vendor == "sqlite" else "VACUUM FULL")


def empty_log() -> bool:
    """SQLite's log holds earlier versions of pages. False if a long reader, such as a backup, still needs them."""
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 1000")  # Writers wait for as long as this does.
        deadline = time.monotonic() + CHECKPOINT_SECONDS
        while True:
            (busy, pages, _) = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not busy or pages >= 0 or time.monotonic() >= deadline:
                break
            time.sleep(0.05)  # Another connection is in a checkpoint, for which SQLite itself never waits.
        cursor.execute(f"PRAGMA busy_timeout = {patience}")
    return not busy
