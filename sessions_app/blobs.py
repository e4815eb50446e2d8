"""Content-addressed bytes."""

import hashlib
from collections.abc import Iterable

from sessions_app.models import Blob


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store(contents: Iterable[bytes]) -> list[str]:
    """Keep the contents that are new, and return the digests of all."""
    rows = [Blob(digest=digest(data), data=data) for data in contents]
    # In one order everywhere, or two sessions that store the same two files could deadlock.
    Blob.objects.bulk_create(sorted(rows, key=lambda row: row.digest), ignore_conflicts=True, batch_size=50)
    return [row.digest for row in rows]


def read(blob_digest: str) -> bytes:
    return bytes(Blob.objects.values_list("data", flat=True).get(digest=blob_digest))


def read_many(digests: Iterable[str]) -> dict[str, bytes]:
    return {
        key: bytes(data) for key, data in Blob.objects.filter(digest__in=list(digests)).values_list("digest", "data")
    }
