"""Storing a call's large contents ahead of the transaction that stores its result, which then only links them."""

import dataclasses
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeVar

from django.db import Error

from runs_app.conf import app_settings
from runs_app.loop.types import FileEdit, Media, Result
from sessions_app import blobs
from sessions_app.db import threads
from sessions_app.db.retries import Retries

Item = TypeVar("Item", FileEdit, Media)

INLINE_BYTES = 2**20
RETRY_SECONDS = 0.5


def is_large(result: Result) -> bool:
    carried = [*(edit.data or b"" for edit in result.files.values()), *(each.data for each in result.media)]
    return sum(map(len, carried)) > INLINE_BYTES


def stage_result(session_id: str, result: Result, cancel: threading.Event) -> Result:
    """Store the result's files and media, and return it with their digests in their place. Slow, so use a thread."""
    files = stage_edits(session_id, result.files, cancel)
    return dataclasses.replace(result, files=files, media=_stage(session_id, result.media, cancel))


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


def _stage(session_id: str, items: Sequence[Item], cancel: threading.Event) -> list[Item]:
    staged: list[Item] = []
    for batch in blobs.batches(items, lambda item: len(item.data or b"")):
        staged += map(_by_digest, batch, _hold(session_id, [item.data or b"" for item in batch], cancel))
    return staged


def _hold(session_id: str, contents: list[bytes], cancel: threading.Event) -> list[str]:
    """Waits out an outage, since the tool has done its work. Raises InterruptedError once `cancel` is set."""
    tries = Retries()
    while not cancel.is_set():
        try:
            return threads.closing_connections(partial(blobs.hold, session_id, contents))
        except Error as error:
            if not tries.allow(error):
                raise
            cancel.wait(RETRY_SECONDS)
    raise InterruptedError


def _by_digest(item: Item, digest: str) -> Item:
    return dataclasses.replace(item, data=b"", digest=digest, size=len(item.data or b""))
