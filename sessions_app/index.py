"""The database's own full-text index: FTS5 or a tsvector. It holds no copy of the text.

A message is filed under its id, and a title under the negative of its row's.
"""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from sessions_app import words
from sessions_app.models import Title

TABLE = "sessions_app_index"
MOST_BYTES = 1_000_000  # What a tsvector can hold, with four more for each term.


def add(key: int, text: str) -> None:
    if not (terms := _terms(text)):
        return
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(f"INSERT INTO {TABLE} (rowid, terms) VALUES (%s, %s)", [key, " ".join(terms)])
        else:
            cursor.execute(f"INSERT INTO {TABLE} VALUES (%s, array_to_tsvector(%s::text[]))", [key, terms])


def remove(entries: Iterable[tuple[int, str]]) -> None:
    """Each key comes with the text that it was added with, which FTS5 needs in order to forget it."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            rows = [(key, " ".join(terms)) for key, text in entries if (terms := _terms(text))]
            cursor.executemany(f"INSERT INTO {TABLE} ({TABLE}, rowid, terms) VALUES ('delete', %s, %s)", rows)
        else:
            cursor.execute(f"DELETE FROM {TABLE} WHERE rowid = ANY(%s)", [[key for key, _ in entries]])


def set_title(session_id: str, text: str, *, replace: bool = True) -> None:
    if replace:
        titles = Title.objects.filter(session=session_id)
        remove((-key, old) for key, old in titles.values_list("id", "text"))
        titles.delete()
    if text:
        add(-Title.objects.create(session_id=session_id, text=text).pk, text)


def matching(query: str, *, titles: bool = False, among: QuerySet[Any] | None = None) -> RawSQL:
    """The ids of the messages, or of the titles, that hold every word of the query. Nothing in it is an operator.

    With `among`, the cost is that of those rows and of the hits that lie between them, and not of all hits.
    """
    terms = _terms(query)[:100] or ["\ufffe"]  # Which no text has as a word.
    if connection.vendor == "sqlite":
        match, wanted = f"{TABLE} MATCH %s", " ".join(f'"{term}"' for term in terms)
    else:
        match, wanted = "terms @@ %s::tsquery", " & ".join(f"'{term}'" for term in terms)
    sign = "-" if titles else ""
    select = f"SELECT {sign}rowid FROM {TABLE} WHERE {match}"
    if among is None:
        return RawSQL(f"{select} AND rowid {'<' if titles else '>'} 0", [wanted])
    rows, parameters = among.values("id").query.sql_with_params()
    # FTS5 reads a range in one pass. Without the plus it would start the search anew for each row.
    listed = "+rowid" if connection.vendor == "sqlite" else "rowid"
    return RawSQL(
        f"""WITH near(id) AS MATERIALIZED ({rows}) {select}
            AND rowid BETWEEN (SELECT min({sign}id) FROM near) AND (SELECT max({sign}id) FROM near)
            AND {listed} IN (SELECT {sign}id FROM near)""",
        [*parameters, wanted],
    )


def count(query: str, most: int) -> int:
    """How many messages and titles match. It stops counting each kind at `most`."""
    kinds = [matching(query), matching(query, titles=True)]
    counts = " + ".join(f"(SELECT count(*) FROM ({kind.sql} LIMIT {most:d}) hits)" for kind in kinds)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {counts}", [parameter for kind in kinds for parameter in kind.params])
        return int(cursor.fetchone()[0])


def _terms(text: str) -> list[str]:
    terms = sorted(words.terms(text))
    if len(terms) * (words.LONGEST + 1) * 4 <= MOST_BYTES:
        return terms
    terms.sort(key=len)
    return terms[: bisect_right(list(accumulate(len(term.encode()) + 4 for term in terms)), MOST_BYTES)]
