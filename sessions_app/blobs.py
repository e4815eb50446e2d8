"""Content-addressed bytes."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from threading import Event
from typing import NamedTuple, Protocol, TypeVar

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from sessions_app.changes import in_slices, writing, yielding_to_writers
from sessions_app.models import Blob, FileChange, FileSet, Hold, Piece, Session, Snapshot, Turn

T = TypeVar("T")

BATCH_BYTES = 8 * 2**20
PIECE_BYTES = 4 * 2**20  # A content that is longer is stored in pieces of this size.
HOLD_FOR = timedelta(days=1)
EMPTY = hashlib.sha256().hexdigest()


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Held(NamedTuple):
    digest: str
    size: int
    holds: list[Hold]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store(contents: Iterable[bytes]) -> list[str]:
    """Keep the contents that are new, and return the digests of all."""
    found: list[str] = []
    rows: dict[str, bytes] = {}
    joined: dict[str, list[str]] = {}
    for data in contents:
        found.append(key := digest(data))
        if len(data) > PIECE_BYTES:
            pieces = [data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES)]
            joined[key] = list(map(digest, pieces))
            rows.update(zip(joined[key], pieces, strict=True))
        rows[key] = b"" if key in joined else data
    _insert([Blob(digest=key, data=data) for key, data in rows.items()])
    for key in sorted(joined):
        _join(key, joined[key])
    return found


def hold_stream(session_id: str, source: Readable, *, lasting: bool = False, cancel: Event | None = None) -> Held:
    """Like `add_holds`, for one content of any size. It is read and stored a piece at a time.

    The source's `read(n)` must give n bytes until its end, as a buffered file's does. If it raises, nothing stays.
    Raises InterruptedError once `cancel` is set.
    """
    whole, size = hashlib.sha256(), 0
    parts: list[Hold] = []
    try:
        for data in iter(partial(source.read, PIECE_BYTES), b""):
            if cancel and cancel.is_set():
                raise InterruptedError
            whole.update(data)
            size += len(data)
            parts += add_holds(session_id, [data], lasting=lasting)
        if len(parts) < 2:
            return Held(whole.hexdigest(), size, parts or add_holds(session_id, [b""], lasting=lasting))
        with writing():
            _insert([Blob(digest=whole.hexdigest(), data=b"")])
            _join(whole.hexdigest(), [part.blob_id for part in parts])
            held = Hold.objects.create(session_id=session_id, blob_id=whole.hexdigest(), expires_at=parts[0].expires_at)
    except Exception:
        with suppress(DatabaseError):  # Then the holds expire.
            drop_holds(parts)
        raise
    drop_holds(parts)  # If an earlier release stored the content whole, the pieces go too.
    return Held(held.blob_id, size, [held])


def hold(session_id: str, contents: Iterable[bytes], *, lasting: bool = False) -> list[str]:
    """Store contents ahead of the transaction that links them, a few megabytes at a time. Returns their digests.

    They are kept until they are linked or the session is deleted, and unless `lasting` for a day at most.
    """
    return [row.blob_id for row in add_holds(session_id, contents, lasting=lasting)]


def add_holds(session_id: str, contents: Iterable[bytes], *, lasting: bool = False) -> list[Hold]:
    """Like `hold`, for a caller that may want to `drop_holds`. If the contents' iterator raises, nothing stays."""
    expires_at = None if lasting else timezone.now() + HOLD_FOR
    holds: list[Hold] = []
    try:
        for batch in batches(contents, len):
            if len(batch[0]) > BATCH_BYTES:
                holds += hold_stream(session_id, io.BytesIO(batch[0]), lasting=lasting).holds
                continue
            with yielding_to_writers(), writing():
                rows = [Hold(session_id=session_id, blob_id=key, expires_at=expires_at) for key in store(batch)]
                Hold.objects.bulk_create(rows)
            holds += rows
    except DatabaseError:  # The holds expire.
        raise
    except Exception:
        drop_holds(holds)
        raise
    return holds


def drop_holds(holds: list[Hold]) -> None:
    """Give up these holds, and free the contents that nothing else names."""

    def steps() -> Iterator[None]:
        for some in batches(holds, lambda row: 0):
            Hold.objects.filter(id__in=[row.pk for row in some]).delete()
            yield
        yield from freeing({row.blob_id for row in holds})

    if holds:
        in_slices(steps())


def release(session_id: str | None, digests: Iterable[str]) -> None:
    """Drop the session's holds on contents that its history now names."""
    for _ in releasing(session_id, digests):
        pass


def releasing(session_id: str | None, digests: Iterable[str], *, lasting: bool = True) -> Iterator[None]:
    """Like `release`, in steps for `in_slices`. Without `lasting`, only those that would expire."""
    if not session_id:
        return
    # Found by content: by session, each step would go through all of a large upload's holds.
    for some in batches(set(digests), len):
        rows = Hold.objects.filter(blob__in=some).values_list("id", "session_id", "expires_at")
        if own := [key for key, holder, expires_at in rows if holder == session_id and (lasting or expires_at)]:
            Hold.objects.filter(id__in=own).delete()
        yield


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
    """Return a whole content. For a file, which may be large, see `stream`."""
    return b"".join(stream(blob_digest))


def stream(blob_digest: str) -> Iterator[bytes]:
    """Yield a content a piece at a time. It holds no cursor in between."""
    if (data := read_own(blob_digest)) or blob_digest == EMPTY:
        yield data
    else:
        yield from map(read_own, parts_of(blob_digest))


def read_own(blob_digest: str) -> bytes:
    """Return the bytes of one row, which has none if its content is in pieces."""
    return bytes(Blob.objects.values_list("data", flat=True).get(digest=blob_digest))


def parts_of(blob_digest: str) -> list[str]:
    """Return the digests of a content's pieces, or just its own if it has none."""
    pieces = Piece.objects.filter(whole=blob_digest).order_by("index").values_list("part", flat=True)
    return list(pieces) or [blob_digest]


def read_many(digests: Iterable[str]) -> dict[str, bytes]:
    rows = Blob.objects.filter(digest__in=list(digests)).values_list("digest", "data")
    return {key: bytes(data) if data or key == EMPTY else read(key) for key, data in rows}


def unused() -> QuerySet[Blob]:
    return Blob.objects.filter(
        ~Exists(FileChange.objects.filter(blob=OuterRef("pk"))),
        ~Exists(FileSet.objects.filter(manifest=OuterRef("pk"))),
        ~Exists(Hold.objects.filter(blob=OuterRef("pk"))),
        ~Exists(Piece.objects.filter(part=OuterRef("pk"))),
        ~Exists(Snapshot.objects.filter(state=OuterRef("pk"))),
        ~Exists(Turn.objects.filter(preamble=OuterRef("pk"))),
    )


def free(digests: Iterable[str]) -> int:
    """Delete those that are unused and that no open transaction has stored. Returns how many went."""
    locked = unused().filter(digest__in=digests).select_for_update(skip_locked=True).values_list("digest", flat=True)
    # Asked anew, to see whoever committed just before the lock was had.
    return unused().filter(digest__in=list(locked)).only("digest").delete()[1].get(Blob._meta.label, 0)


def freeing(digests: Iterable[str]) -> Iterator[None]:
    """Like `free`, in steps for `in_slices`: SQLite takes time for each page that it frees."""
    for some in batches(digests, len):
        sizes = dict(unused().filter(digest__in=some).values_list("digest", Length("data")))
        for batch in batches(sizes, sizes.__getitem__):
            parts = set(Piece.objects.filter(whole__in=batch).values_list("part", flat=True))
            free(batch)
            yield
            yield from freeing(parts)


def _join(key: str, parts: list[str]) -> None:
    """Give a stored blob the stored pieces that make it up. An earlier release may have stored it whole."""
    if Blob.objects.alias(size=Length("data")).filter(digest=key, size=0).exists():
        pieces = [Piece(whole_id=key, index=index, part_id=part) for index, part in enumerate(parts)]
        Piece.objects.bulk_create(pieces, ignore_conflicts=True)


def _insert(rows: list[Blob]) -> None:
    # In one order everywhere, or two sessions that store the same two files could deadlock.
    missing = sorted(rows, key=lambda row: row.digest)
    while missing:
        Blob.objects.bulk_create(missing, ignore_conflicts=True, batch_size=50)
        missing = _lock(missing)


def _lock(rows: list[Blob]) -> list[Blob]:
    """Keep `free` off the rows until this transaction ends. Returns those that `free` got to first."""
    if connection.vendor == "sqlite":
        return []
    with connection.cursor() as cursor:
        wanted = [row.digest for row in rows]
        cursor.execute(f"SELECT digest FROM {Blob._meta.db_table} WHERE digest = ANY(%s) FOR KEY SHARE", [wanted])
        held = {key for (key,) in cursor.fetchall()}
    return [row for row in rows if row.digest not in held]
