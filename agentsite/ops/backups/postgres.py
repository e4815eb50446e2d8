"""PostgreSQL's own programs. They learn of the database from their environment, since anyone can read arguments."""

import os
import subprocess
from pathlib import Path

from django.core.management import CommandError
from django.db import connection


def dump(target: Path) -> None:
    _run(target.parent, "pg_dump", "--no-password", "--format=custom", "--compress=0", f"--file={target}")


def require_unused() -> None:
    """Each of the site's processes keeps a connection open."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT DISTINCT coalesce(host(client_addr), 'this machine') FROM pg_stat_activity
               WHERE datname = current_database() AND usename = session_user
               AND backend_type = 'client backend' AND pid <> pg_backend_pid()"""
        )
        if places := ", ".join(place for (place,) in cursor.fetchall()):
            raise CommandError(f"The site is running: its database is in use from {places}. Stop all its processes.")


def holds_data() -> bool:
    return bool(connection.introspection.table_names())


def load(source: Path, also: list[str]) -> None:
    """Replace the site's database in one transaction, which the statements of `also` are part of.

    Left to itself pg_restore would keep the tables that a later release added, so its script goes through psql.
    """
    folder, script = source.parent, source.with_name("restore.sql")
    portable = ["--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces"]
    _run(folder, "pg_restore", "--clean", "--if-exists", *portable, f"--file={script}", str(source))
    drops = [f"DROP TABLE {connection.ops.quote_name(name)} CASCADE" for name in connection.introspection.table_names()]
    opening = source.with_name("opening.sql")
    opening.write_text("".join(f"{line};\n" for line in ["SET client_min_messages = warning", *drops, *also]))
    whole = ["--single-transaction", "--set=ON_ERROR_STOP=1"]
    _run(folder, "psql", "--no-password", "--no-psqlrc", "--quiet", *whole, f"--file={opening}", f"--file={script}")


def _run(folder: Path, program: str, *arguments: str) -> None:
    try:
        done = subprocess.run([program, *arguments], env=_environment(folder), capture_output=True, text=True)
    except FileNotFoundError:
        raise CommandError(f"{program} is not on PATH. Install PostgreSQL's client programs.") from None
    if done.returncode:
        raise CommandError(f"{program} failed: {done.stderr.strip()}")


def _environment(folder: Path) -> dict[str, str]:
    """A service file takes every option that DATABASE_URL can have, such as sslmode."""
    given = {name: value for name, value in connection.get_connection_params().items() if isinstance(value, str | int)}
    password = {"PGPASSWORD": str(given.pop("password"))} if "password" in given else {}
    services = folder / "services.conf"
    services.write_text("[agentsite]\n" + "".join(f"{name}={value}\n" for name, value in given.items()))
    return os.environ | password | {"PGSERVICEFILE": str(services), "PGSERVICE": "agentsite"}
