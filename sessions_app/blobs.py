"""Content-addressed bytes."""

import hashlib
from collections.abc import Iterable

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from sessions_app.models import Blob, FileChange, Snapshot, Turn


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store(contents: Iterable[bytes]) -> list[str]:
    """Keep the contents that are new, and return the digests of all."""
    rows = [Blob(digest=digest(data), data=data) for data in contents]
    # In one order everywhere, or two sessions that store the same two files could deadlock.
    missing = sorted(rows, key=lambda row: row.digest)
    while missing:
        Blob.objects.bulk_create(missing, ignore_conflicts=True, batch_size=50)
        missing = _hold(missing)
    return [row.digest for row in rows]


def read(blob_digest: str) -> bytes:
    return bytes(Blob.objects.values_list("data", flat=True).get(digest=blob_digest))


def read_many(digests: Iterable[str]) -> dict[str, bytes]:
    return {
        key: bytes(data) for key, data in Blob.objects.filter(digest__in=list(digests)).values_list("digest", "data")
    }


def unused() -> QuerySet[Blob]:
    return Blob.objects.filter(
        ~Exists(FileChange.objects.filter(blob=OuterRef("pk"))),
        ~Exists(Snapshot.objects.filter(state=OuterRef("pk"))),
        ~Exists(Turn.objects.filter(preamble=OuterRef("pk"))),
    )


def free(digests: Iterable[str]) -> int:
    """Delete those that are unused and that no open transaction has stored. Returns how many went."""
    locked = unused().filter(digest__in=digests).select_for_update(skip_locked=True).values_list("digest", flat=True)
    # Asked anew, to see whoever committed just before the lock was had.
    return unused().filter(digest__in=list(locked)).delete()[0]


def _hold(rows: list[Blob]) -> list[Blob]:
    """Keep `free` off the rows until this transaction ends. Returns those that `free` got to first."""
    if connection.vendor == "sqlite":
        return []
    with connection.cursor() as cursor:
        wanted = [row.digest for row in rows]
        cursor.execute(f"SELECT digest FROM {Blob._meta.db_table} WHERE digest = ANY(%s) FOR KEY SHARE", [wanted])
        held = {key for (key,) in cursor.fetchall()}
    return [row for row in rows if row.digest not in held]
