"""The database's own full-text index: FTS5 or a tsvector. It holds no copy of the text.

A message is filed under its id, and a title under the negative of its row's.
"""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, takewhile
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from sessions_app.db import pacing, threads
from sessions_app.models import LongMessage, Message, Title
from sessions_app.search import words

logger = logging.getLogger(__name__)

TABLE = "sessions_app_index"
MOST_BYTES = 1_000_000  # What a tsvector can hold, with four more for each term.
LONG = 60_000  # Characters whose words can be found without holding up other writers.

_background = ThreadPoolExecutor(1, "index")


def add_message(message: Message) -> None:
    """Index a new message. Of a long one that is its start and its end, and the rest follows after the commit."""
    if len(text := message.text) <= LONG:
        _add(message.pk, _terms(text))
        return
    terms = _terms(f"{text[: LONG // 2]} {text[-LONG // 2 :]}")
    _add(message.pk, terms)
    LongMessage.objects.create(message=message, terms=" ".join(terms))
    transaction.on_commit(catch_up_soon)


def catch_up_soon() -> None:
    """Have a thread call `catch_up`."""

    def job() -> None:
        try:
            catch_up()
        except Exception:
            logger.exception("A long message could not be indexed, and will be tried again")
        finally:
            connection.close()

    _background.submit(job)


def catch_up() -> None:
    """Index the whole of each long message that is not yet. Its words are found before the transaction begins."""
    pending = LongMessage.objects.filter(complete=False)
    while row := pending.select_related("message").first():
        terms = _terms_of_long(row.message.text)
        with threads.write_lock(), transaction.atomic():
            if pending.filter(pk=row.pk).update(complete=True, terms=" ".join(terms)):
                _remove([(row.pk, row.terms)])
                _add(row.pk, terms)


def remove_messages(messages: QuerySet[Message]) -> None:
    long = LongMessage.objects.filter(message__in=messages.values("id"))
    entries = list(long.select_for_update().values_list("pk", "terms"))
    others = messages.exclude(id__in=[key for key, _ in entries]).values_list("id", "text")
    _remove([*entries, *((key, _stored_terms(text)) for key, text in others)])
    long.delete()


def set_title(session_id: str, text: str, *, replace: bool = True) -> None:
    if replace:
        remove_titles([session_id])
    if text:
        _add(-Title.objects.create(session_id=session_id, text=text).pk, _terms(text))


def remove_titles(session_ids: Iterable[str]) -> None:
    titles = Title.objects.filter(session__in=session_ids)
    _remove([(-key, _stored_terms(text)) for key, text in titles.values_list("id", "text")])
    titles.delete()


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


def _add(key: int, terms: list[str]) -> None:
    if not terms:
        return
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(f"INSERT INTO {TABLE} (rowid, terms) VALUES (%s, %s)", [key, " ".join(terms)])
        else:
            cursor.execute(f"INSERT INTO {TABLE} VALUES (%s, array_to_tsvector(%s::text[]))", [key, terms])


def _remove(entries: list[tuple[int, str]]) -> None:
    """Each key comes with the terms that it was added with, which FTS5 needs in order to forget it."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            rows = [(key, terms) for key, terms in entries if terms]
            cursor.executemany(f"INSERT INTO {TABLE} ({TABLE}, rowid, terms) VALUES ('delete', %s, %s)", rows)
        else:
            cursor.execute(f"DELETE FROM {TABLE} WHERE rowid = ANY(%s)", [[key for key, _ in entries]])


def _stored_terms(text: str) -> str:
    return " ".join(_terms(text)) if connection.vendor == "sqlite" else ""


def _terms(text: str) -> list[str]:
    return _fitting(sorted(words.terms(text)))


def _terms_of_long(text: str) -> list[str]:
    """Like `_terms`, in short steps."""
    found: set[str] = set()
    for piece in pacing.paced(words.in_pieces(text)):
        found |= words.terms(piece)
    return _fitting(list(found))


def _fitting(terms: list[str]) -> list[str]:
    """As many as an entry can hold, the shortest first."""
    if len(terms) * (words.LONGEST + 1) * 4 <= MOST_BYTES:
        return terms
    terms.sort(key=len)
    sizes = accumulate(len(term.encode()) + 4 for term in terms)
    return [term for term, _ in zip(terms, takewhile(lambda size: size <= MOST_BYTES, sizes), strict=False)]
