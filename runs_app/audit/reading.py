"""Finding and exporting entries."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, TypedDict

from django.db.models import Min, Q, QuerySet

from runs_app.audit.writing import record_export
from runs_app.models import AuditEntry
from sessions_app.payloads import timestamp

CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}
BATCH = 500

_LOOKUPS = {"created_after": "at__gt", "created_before": "at__lt"}
# Where a spreadsheet would start a formula, also one that splits at semicolons or tabs, and what it takes for a number.
_NOT_TEXT = re.compile(
    r"(?:\A|(?<=[;\t\r\n]))(?=[ \"]{0,100}[-=+@\uff1d\uff0b\uff0d\uff20])|\A(?=\s|\d[-\d.,:/eE% ]*\Z)"
)


class AuditEntryShape(TypedDict):
    id: int
    at: str
    actor: str | None
    action: str
    target: str
    changes: dict[str, Any]


def entries(**filters: str | datetime | None) -> QuerySet[AuditEntry]:
    """Return entries, newest first, by `actor`, `action`, `target`, `created_after` and `created_before`."""
    wanted = {_LOOKUPS.get(name, name): value for name, value in filters.items() if value}
    return AuditEntry.objects.filter(**wanted).order_by("-at", "-id")


def older(rows: QuerySet[AuditEntry], than: AuditEntry) -> QuerySet[AuditEntry]:
    return rows.filter(Q(at__lt=than.at) | Q(id__lt=than.id), at__lte=than.at)


def actions() -> list[str]:
    """Return the actions that occur. It steps through their index, where DISTINCT would read all of it."""
    found = [""]
    while name := AuditEntry.objects.filter(action__gt=found[-1]).aggregate(next=Min("action"))["next"]:
        found.append(name)
    return found[1:]


def payload(entry: AuditEntry) -> AuditEntryShape:
    return {
        "id": entry.id,
        "at": timestamp(entry.at),
        "actor": entry.actor or None,
        "action": entry.action,
        "target": entry.target,
        "changes": entry.changes,
    }


def export(kind: str, **filters: str | datetime | None) -> Iterator[bytes]:
    """Record the export, and return its chunks in one of `CONTENT_TYPES`. No cursor stays open between them."""
    record_export("audit", "site", format=kind, **{name: value for name, value in filters.items() if value})
    return (_as_csv if kind == "csv" else _as_lines)(_batches(entries(**filters)))


def _batches(rows: QuerySet[AuditEntry]) -> Iterator[list[AuditEntry]]:
    batch = list(rows[:BATCH])
    while batch:
        yield batch
        batch = list(older(rows, batch[-1])[:BATCH])


def _as_lines(batches: Iterable[list[AuditEntry]]) -> Iterator[bytes]:
    for batch in batches:
        yield "".join(json.dumps(payload(entry)) + "\n" for entry in batch).encode()


def _as_csv(batches: Iterable[list[AuditEntry]]) -> Iterator[bytes]:
    yield (",".join(AuditEntryShape.__annotations__) + "\r\n").encode("utf-8-sig")  # Excel needs the mark.
    for batch in batches:
        writer = csv.writer(chunk := io.StringIO())
        for entry in batch:
            texts = entry.actor, entry.action, entry.target, json.dumps(entry.changes, ensure_ascii=False)
            writer.writerow([entry.id, timestamp(entry.at), *(_NOT_TEXT.sub("'", text) for text in texts)])
        yield chunk.getvalue().encode()
