"""The database behind a tool's context. It is apart from the context, which can be imported without Django's setup."""

from collections.abc import Iterator, Mapping
from typing import Any

from sessions_app import blobs, files, state
from sessions_app.db import threads
from sessions_app.files import normalize as normalize


def listing(file_set_id: str) -> dict[str, files.File]:
    return threads.read_now(files.listing, file_set_id)


def read(digest: str) -> bytes:
    return threads.read_now(blobs.read, digest)


def read_many(wanted: Mapping[str, files.File]) -> Iterator[tuple[str, bytes]]:
    """Each path with its content, fetched a few megabytes at a time."""
    for batch in files.batches(wanted):
        contents = threads.read_now(blobs.read_many, [file.digest for file in batch.values()])
        yield from ((path, contents[file.digest]) for path, file in batch.items())


def read_state(state_id: str) -> dict[str, Any]:
    return threads.read_now(state.read, state_id)
