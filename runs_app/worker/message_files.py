"""The files of stored messages, in the forms that are sent to a model. The originals stay as they are."""

import dataclasses
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from runs_app import media
from runs_app.conf import app_settings
from runs_app.loop.types import Entry
from runs_app.tools import results
from sessions_app import blobs
from sessions_app.db import threads
from sessions_app.models import Blob

Part = Mapping[str, Any]

LARGEST = 2**26  # An import may attach any file, and its site may have had another limit.


def are_missing(entry: Entry) -> bool:
    """Whether the message has files whose data is not loaded yet."""
    return entry.role != "assistant" and bool(entry.parts) and "data" not in entry.parts[0]


def load(entry: Entry, window: int | None) -> Entry:
    """Give each file part its `data`: UTF-8 text, an image that providers take, or a PDF. Slow, so use a thread."""
    parts = [loaded for part in entry.parts for loaded in _load(part, entry.role == "tool", window)]
    return dataclasses.replace(entry, parts=parts)


def _load(part: Part, is_result: bool, window: int | None) -> list[Part]:
    try:
        if part["size"] > max(app_settings.AGENTSITE_MAX_ATTACHMENT_BYTES, LARGEST):
            raise media.Unreadable(f"{part['path']} has {part['size']:,} bytes, which is too large to be shown.")
        if part["media_type"] in media.IMAGES:
            pieces = _fitted(part["digest"], part["media_type"])
            numbers = [f" ({n} of {len(pieces)})" if len(pieces) > 1 else "" for n in range(1, len(pieces) + 1)]
            return [_with(part, *piece, number) for piece, number in zip(pieces, numbers, strict=True)]
        data = threads.read_now(blobs.read, part["digest"])
        if part["media_type"] == media.PDF and not (is_result and _overflows(data, window)):
            return [_with(part, media.PDF, data)]
        text = media.as_text(data, part["path"])
    except media.Unreadable as error:
        text = f"({error})"
    except Blob.DoesNotExist:  # A file that was attached from another branch goes with that branch's session.
        text = "(gone)"
    return [_with(part, media.TEXT, (results.storable(text, window) if is_result else text).encode())]


def _overflows(pdf: bytes, window: int | None) -> bool:
    """Whether a small window has no room for a tool's whole PDF, so that a part of its text must do."""
    if not window or window >= app_settings.AGENTSITE_MAX_RESULT_CHARACTERS:
        return False
    return len(text := media.as_text(pdf, "The file")) > results.room(text, window)


@lru_cache(maxsize=32)
def _fitted(digest: str, media_type: str) -> list[media.Picture]:
    """Kept, as each run of a session sends its images again."""
    data = threads.read_now(blobs.read, digest)
    try:
        return media.fit_image(data)
    except media.Unreadable:
        if media_type not in media.PORTABLE or len(data) > media.MAX_IMAGE_BYTES:
            raise
        return [media.Picture(media_type, data)]  # The provider's decoder may be more lenient than ours.


def _with(part: Part, media_type: str, data: bytes, number: str = "") -> Part:
    return {**part, "path": part["path"] + number, "media_type": media_type, "size": len(data), "data": data}
