"""A site's database, reached past the site."""

import sqlite3
import subprocess
from contextlib import closing


def sql(site, statement):
    """Return the first column's values as text."""
    if site.postgres:
        return site.postgres.sql(statement, site.database)
    with closing(sqlite3.connect(site.home / "agentsite.sqlite3", timeout=30)) as database, database:
        return [str(row[0]) for row in database.execute(statement)]


def tables(site):
    if site.postgres:
        return sql(site, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return sql(site, "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")


def stored(site, *words):
    """Those of the words that are anywhere in SQLite's files, or in any of PostgreSQL's rows."""
    if site.postgres:
        data = subprocess.check_output(["pg_dump", "--data-only", site.env["DATABASE_URL"]], stderr=subprocess.DEVNULL)
    else:
        data = b"".join(path.read_bytes() for path in site.home.glob("agentsite.sqlite3*"))
    return {word for word in words if word.encode() in data or word.encode().hex().encode() in data}
