"""Workspace files that go to the model with an input."""

import re
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from runs_app.models import LanguageModel
from sessions_app import blobs, files
from sessions_app.models import Session

TEXT = "text/plain"
# By content, not by name: a provider refuses a JPEG that is announced as a PNG.
SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
    "application/pdf": rb"%PDF-",
}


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
    data = blobs.read(file.digest)
    media_type = next((name for name, signature in SIGNATURES.items() if re.match(signature, data)), TEXT)
    if media_type == TEXT:
        try:
            if "\0" in data.decode():
                raise UnicodeError
        except UnicodeError:
            raise ValueError(f"{path} is neither UTF-8 text nor a PDF, PNG, JPEG, GIF or WebP file.") from None
    return {"type": "file", "path": path, "digest": file.digest, "size": file.size, "media_type": media_type}
