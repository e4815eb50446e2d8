"""Content-addressed bytes."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from sessions_app.changes import in_slices, writing, yielding_to_writers
from sessions_app.models import Blob, FileChange, FileSet, Hold, Session, Snapshot, Turn

T = TypeVar("T")

BATCH_BYTES = 8 * 2**20
HOLD_FOR = timedelta(days=1)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store(contents: Iterable[bytes]) -> list[str]:
    """Keep the contents that are new, and return the digests of all."""
    rows = [Blob(digest=digest(data), data=data) for data in contents]
    # In one order everywhere, or two sessions that store the same two files could deadlock.
    missing = sorted(rows, key=lambda row: row.digest)
    while missing:
        Blob.objects.bulk_create(missing, ignore_conflicts=True, batch_size=50)
        missing = _lock(missing)
    return [row.digest for row in rows]


def hold(session_id: str, contents: Iterable[bytes], *, lasting: bool = False) -> list[str]:
    """Store contents ahead of the transaction that links them, a few megabytes at a time. Returns their digests.

    They are kept until they are linked or the session is deleted, and unless `lasting` for a day at most.
    """
    return [row.blob_id for row in add_holds(session_id, contents, lasting=lasting)]


def add_holds(session_id: str, contents: Iterable[bytes], *, lasting: bool = False) -> list[Hold]:
    """Like `hold`, for a caller that may want to `drop_holds`."""
    expires_at = None if lasting else timezone.now() + HOLD_FOR
    holds: list[Hold] = []
    for batch in batches(contents, len):
        with yielding_to_writers(), writing():
            rows = [Hold(session_id=session_id, blob_id=key, expires_at=expires_at) for key in store(batch)]
            holds += Hold.objects.bulk_create(rows)
    return holds


def drop_holds(holds: list[Hold]) -> None:
    """Give up these holds, and free the contents that nothing else names."""
    with writing():
        Hold.objects.filter(id__in=[row.pk for row in holds]).delete()
    in_slices(freeing({row.blob_id for row in holds}))


def release(session_id: str | None, digests: Iterable[str]) -> None:
    """Drop the session's holds on contents that its history now names."""
    if session_id:
        Hold.objects.filter(session_id=session_id, blob__in=set(digests)).delete()


def stale_holds() -> QuerySet[Hold]:
    orphaned = ~Exists(Session.with_imports.filter(id=OuterRef("session_id")))
    return Hold.objects.filter(orphaned | Q(expires_at__lt=timezone.now()))


def batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Split items into groups whose contents are small enough to read or write at once."""
    batch: list[T] = []
    size = 0
    for item in items:
        if batch and (len(batch) == 500 or size + size_of(item) > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += size_of(item)
    if batch:
        yield batch


def read(blob_digest: str) -> bytes:
    return bytes(Blob.objects.values_list("data", flat=True).get(digest=blob_digest))


def read_many(digests: Iterable[str]) -> dict[str, bytes]:
    return {
        key: bytes(data) for key, data in Blob.objects.filter(digest__in=list(digests)).values_list("digest", "data")
    }


def unused() -> QuerySet[Blob]:
    return Blob.objects.filter(
        ~Exists(FileChange.objects.filter(blob=OuterRef("pk"))),
        ~Exists(FileSet.objects.filter(manifest=OuterRef("pk"))),
        ~Exists(Hold.objects.filter(blob=OuterRef("pk"))),
        ~Exists(Snapshot.objects.filter(state=OuterRef("pk"))),
        ~Exists(Turn.objects.filter(preamble=OuterRef("pk"))),
    )


def free(digests: Iterable[str]) -> int:
    """Delete those that are unused and that no open transaction has stored. Returns how many went."""
    locked = unused().filter(digest__in=digests).select_for_update(skip_locked=True).values_list("digest", flat=True)
    # Asked anew, to see whoever committed just before the lock was had.
    return unused().filter(digest__in=list(locked)).delete()[0]


def freeing(digests: Iterable[str]) -> Iterator[None]:
    """Like `free`, in steps for `in_slices`: SQLite takes time for each page that it frees."""
    for some in batches(digests, len):
        sizes = dict(unused().filter(digest__in=some).values_list("digest", Length("data")))
        for batch in batches(sizes, sizes.__getitem__):
            free(batch)
            yield


def _lock(rows: list[Blob]) -> list[Blob]:
    """Keep `free` off the rows until this transaction ends. Returns those that `free` got to first."""
    if connection.vendor == "sqlite":
        return []
    with connection.cursor() as cursor:
        wanted = [row.digest for row in rows]
        cursor.execute(f"SELECT digest FROM {Blob._meta.db_table} WHERE digest = ANY(%s) FOR KEY SHARE", [wanted])
        held = {key for (key,) in cursor.fetchall()}
    return [row for row in rows if row.digest not in held]
