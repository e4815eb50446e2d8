"""Workspace files that go to the model with an input."""

import mimetypes
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from runs_app.models import LanguageModel
from sessions_app import blobs, files
from sessions_app.models import Session

MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
TEXT = "text/plain"

mimetypes.add_type("image/webp", ".webp")


def describe(session: Session, paths: Sequence[str]) -> list[dict[str, Any]]:
    """The parts of a user's message for these files, as they are now. Raises ValidationError."""
    if not paths:
        return []
    try:
        wanted = list(dict.fromkeys(map(files.normalize, paths)))
        found = files.listing((session.draft or session.head).files_id, wanted)
        if missing := [path for path in wanted if path not in found]:
            raise ValueError(f"The workspace has no file {missing[0]!r}. Upload it first.")
        if sum(file.size for file in found.values()) > (limit := settings.AGENTSITE_MAX_ATTACHMENT_BYTES):
            raise ValueError(f"An input's attachments may have {limit:,} bytes in all.")
        return [_part(path, found[path]) for path in wanted]
    except ValueError as error:
        raise ValidationError({"attachments": str(error)}) from None


def require_support(model: LanguageModel, parts: Sequence[dict[str, Any]]) -> None:
    """What other providers take is known only once they are asked."""
    if model.provider == "local" and (media := [part["path"] for part in parts if part["media_type"] != TEXT]):
        raise ValidationError({"attachments": f"{model.name} takes only text, which {media[0]} is not."})


def _part(path: str, file: files.File) -> dict[str, Any]:
    media_type = mimetypes.guess_type(f"./{path}")[0]
    if media_type not in MEDIA_TYPES:
        media_type = TEXT
        try:
            if "\0" in blobs.read(file.digest).decode():
                raise UnicodeError
        except UnicodeError:
            raise ValueError(f"{path} is neither UTF-8 text nor a PDF, PNG, JPEG, GIF or WebP file.") from None
    return {"type": "file", "path": path, "digest": file.digest, "size": file.size, "media_type": media_type}
