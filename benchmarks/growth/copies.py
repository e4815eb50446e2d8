"""Fills a stopped site's SQLite database with copies of the sessions that it made itself, every row of them."""

import os
import sqlite3
import string
from contextlib import closing
from pathlib import Path

from sessions_app.search import words

TABLES = (
    *(f"sessions_app_{name}" for name in ("session", "snapshot", "turn", "message", "event", "title", "label")),
    *(f"runs_app_{name}" for name in ("setup", "run", "toolcall")),
)
NUMBERED = {"id", "prompt_id", "answer_id", "message_id", "result_id"}
ID = "character varying(16)"
STRIDE = 10_000  # More than the originals have rows in any table.
PREFIX = 4  # An id starts with the time, and so many of its characters last for half an hour.

# Each copy has its own number after this word, so that the vocabulary grows with the site and has rare words.
MARK = "ticket"


def keep_originals(path: Path) -> Path:
    """Set the database aside, for `fill`."""
    kept = path.with_name("originals.sqlite3")
    with closing(sqlite3.connect(path)) as database:
        database.execute("VACUUM INTO ?", [str(kept)])
    return kept


def fill(path: Path, originals: Path, copies: int, days: float) -> None:
    """Replace all sessions with so many copies of the originals, evenly spread over the last days."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
        database.execute("ATTACH ? AS original", [str(originals)])
        database.create_function("terms", 1, lambda text: " ".join(sorted(words.terms(text))), deterministic=True)
        with database:
            prefixes = _plan(database, copies, days)
            for table in TABLES:
                columns = database.execute("SELECT name, lower(type) FROM pragma_table_info(?)", [table]).fetchall()
                values = ", ".join(_copied(name, kind, prefixes) for name, kind in columns)
                database.execute(f"DELETE FROM main.{table}")
                database.execute(f"INSERT INTO main.{table} SELECT {values} FROM copy CROSS JOIN original.{table}")
            _index(database)
        database.execute("PRAGMA main.journal_mode = WAL")
    os.sync()  # Or the disk would still be busy with it while pages are timed.


def _plan(database: sqlite3.Connection, copies: int, days: float) -> list[str]:
    """Make the table of copies, oldest first. Returns the prefixes that the originals' ids have."""
    with_ids = (
        "sessions_app_session",
        "sessions_app_snapshot",
        "sessions_app_turn",
        "runs_app_run",
        "runs_app_toolcall",
    )
    starts = " UNION ".join(f"SELECT substr(id, 1, {PREFIX}) FROM original.{table}" for table in with_ids)
    prefixes = sorted(prefix for (prefix,) in database.execute(starts))
    first = int(prefixes[0], 36) - copies
    rows = [(n, _base36(first + n), f"-{86_400 * days * (copies - 1 - n) / copies:.0f} seconds") for n in range(copies)]
    database.execute("CREATE TEMP TABLE copy (copy_number INTEGER PRIMARY KEY, copy_prefix, copy_age)")
    database.executemany("INSERT INTO copy VALUES (?, ?, ?)", rows)
    return prefixes


def _copied(name: str, kind: str, prefixes: list[str]) -> str:
    """The SQL for a column's value in a copy."""
    value = f'"{name}"'
    renumbered = f"{value} + copy_number * {STRIDE}"
    renamed = f"iif({value} = '', '', copy_prefix || substr({value}, {PREFIX + 1}))"
    if kind == ID:
        return renamed
    if name in NUMBERED:
        return renumbered
    if name == "subject":  # An event's message, or its run.
        return f"iif(length({value}) IN (0, 16), {renamed}, {renumbered})"
    if kind == "datetime":
        return f"datetime(substr({value}, 1, 19), copy_age) || substr({value}, 20)"
    if name in ("data", "parts"):
        for prefix in prefixes:
            value = f"""replace({value}, '"{prefix}', '"' || copy_prefix)"""
    return _marked(value) if name in ("text", "end_user", "value") else value


def _index(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TEMP TABLE entry AS SELECT 1 AS sign, id, terms(text) AS terms FROM original.sessions_app_message
           UNION ALL SELECT -1, id, terms(text) FROM original.sessions_app_title"""
    )
    database.execute("INSERT INTO main.sessions_app_index (sessions_app_index) VALUES ('delete-all')")
    database.execute(
        f"""INSERT INTO main.sessions_app_index (rowid, terms)
            SELECT sign * (id + copy_number * {STRIDE}), {_marked("terms")}
            FROM copy CROSS JOIN entry WHERE terms != ''"""
    )


def _marked(text: str) -> str:
    return f"replace({text}, '{MARK}', '{MARK}' || copy_number)"


def _base36(number: int) -> str:
    digits = string.digits + string.ascii_lowercase
    return "".join(digits[number // 36**place % 36] for place in reversed(range(PREFIX)))
