"""Storing a call's large contents ahead of the transaction that stores its result, which then only links them."""

import dataclasses
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, TypeVar

from django.db import Error

from runs_app.conf import app_settings
from runs_app.loop.types import FileEdit, Media, Result
from runs_app.tools import storage
from sessions_app import blobs, files
from sessions_app.changes import in_slices
from sessions_app.db import threads
from sessions_app.db.retries import Retries
from sessions_app.errors import TooLarge

T = TypeVar("T")
Item = TypeVar("Item", FileEdit, Media)

INLINE_BYTES = 2**20
RETRY_SECONDS = 0.5


def is_large(result: Result) -> bool:
    carried = [*(edit.data or b"" for edit in result.files.values()), *(each.data for each in result.media)]
    return len(result.files) > files.INLINE_CHANGES or sum(map(len, carried)) > INLINE_BYTES


def stage_result(session_id: str, result: Result, cancel: threading.Event) -> Result:
    """Store the result's files and media, and return it with their digests in their place. Slow, so use a thread."""
    edits, prepared = stage_edits(session_id, result.files, cancel), ""
    if result.based_on:
        contents = {path: storage.as_content(edit) for path, edit in edits.items()}
        with suppress(ValueError, TooLarge):  # The transaction will refuse them, and fail the call with the cause.
            prepared = _retried(partial(_prepare, session_id, result.based_on.files_id, contents), cancel)
    return dataclasses.replace(result, files=edits, prepared=prepared, media=_stage(session_id, result.media, cancel))


def hold_file(session_id: str, source: IO[bytes], cancel: threading.Event, *, executable: bool = False) -> files.File:
    """Store the rest of a buffered, seekable file a piece at a time, for `Files.write_stored`. Check its size first."""
    start = source.tell()

    def attempt() -> blobs.Held:
        source.seek(start)
        return blobs.hold_stream(session_id, source, cancel=cancel)

    held = _retried(attempt, cancel)
    return files.File(held.digest, held.size, executable)


def stage_edits(session_id: str, edits: Mapping[str, FileEdit], cancel: threading.Event) -> dict[str, FileEdit]:
    """Like `stage_result`, for changes to files."""
    carrying = {path: edit for path, edit in edits.items() if edit.data}
    sizes = [len(edit.data or b"") for edit in carrying.values()]
    if (
        sum(sizes) > app_settings.AGENTSITE_MAX_WORKSPACE_BYTES
        or max(sizes, default=0) > app_settings.AGENTSITE_MAX_FILE_BYTES
    ):
        # Their sizes alone make the transaction refuse them all, so nothing is stored.
        staged = [_by_digest(edit, blobs.digest(edit.data or b"")) for edit in carrying.values()]
    else:
        staged = _stage(session_id, list(carrying.values()), cancel)
    return {**edits, **dict(zip(carrying, staged, strict=True))}


def _prepare(session_id: str, base_id: str | None, edits: files.Edits) -> str:
    if prepared := files.prepare(session_id, base_id, edits):  # It now keeps the contents for as long as holds would.
        in_slices(blobs.releasing(session_id, (each.digest for each in edits.values() if each), lasting=False))
    return prepared


def _stage(session_id: str, items: Sequence[Item], cancel: threading.Event) -> list[Item]:
    staged: list[Item] = []
    for batch in blobs.batches(items, lambda item: len(item.data or b"")):
        digests = _retried(partial(blobs.hold, session_id, [item.data or b"" for item in batch]), cancel)
        staged += map(_by_digest, batch, digests)
    return staged


def _retried(job: Callable[[], T], cancel: threading.Event) -> T:
    """Waits out an outage, since the tool has done its work. Raises InterruptedError once `cancel` is set."""
    tries = Retries()
    while not cancel.is_set():
        try:
            return threads.closing_connections(job)
        except Error as error:
            if not tries.allow(error):
                raise
            cancel.wait(RETRY_SECONDS)
    raise InterruptedError


def _by_digest(item: Item, digest: str) -> Item:
    return dataclasses.replace(item, data=b"", digest=digest, size=len(item.data or b""))
