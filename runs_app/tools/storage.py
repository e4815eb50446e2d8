"""The database behind a tool's context. It is apart from the context, which can be imported without Django's setup."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from django.db import Error

from runs_app.loop.types import FileEdit
from sessions_app import blobs, files, state
from sessions_app.db import threads
from sessions_app.files import normalize as normalize
from sessions_app.files import require_target as require_target

T = TypeVar("T")

OUTAGE_SECONDS = 60
ON_LOOP_SECONDS = 10
PAUSE = 0.2


def listing(file_set_id: str) -> dict[str, files.File]:
    return query(files.listing, file_set_id)


def entries(file_set_id: str) -> dict[str, files.File]:
    return query(files.entries, file_set_id)


def as_content(edit: FileEdit) -> files.Content | None:
    return None if edit.data is None else files.Content(edit.data, edit.executable, edit.digest, edit.size, edit.link)


def describe(edit: FileEdit, old: files.File | None) -> files.File:
    content = as_content(edit)
    assert content
    return files.as_file(content, old)


def read(digest: str) -> bytes:
    return b"".join(stream(digest))


def stream(digest: str) -> Iterator[bytes]:
    """Yield a content in pieces of a few megabytes."""
    if data := query(blobs.read_own, digest):
        yield data
    elif digest != blobs.EMPTY:
        yield from (query(blobs.read_own, part) for part in query(blobs.parts_of, digest))


def read_many(wanted: Mapping[str, files.File]) -> Iterator[tuple[str, bytes]]:
    """Each path with its content, fetched a few megabytes at a time."""
    for batch in files.batches(wanted):
        contents = query(blobs.read_many, [file.digest for file in batch.values()])
        yield from ((path, contents[file.digest]) for path, file in batch.items())


def read_state(state_id: str) -> dict[str, Any]:
    return query(state.read, state_id)


def query(job: Callable[..., T], *arguments: Any) -> T:
    """Read on one of the engine's threads, and wait out a restart of the database, which is no fault of the call.

    On an event loop the wait holds up every other call, so it is short, and a read that is under way is left.
    """
    on_loop = _on_event_loop()
    deadline = time.monotonic() + (ON_LOOP_SECONDS if on_loop else OUTAGE_SECONDS)
    while True:
        try:
            return threads.read_within(deadline - time.monotonic() if on_loop else None, partial(job, *arguments))
        except Error as error:
            if not threads.is_transient(error) or time.monotonic() + PAUSE >= deadline:
                raise
        time.sleep(PAUSE)


def _on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
