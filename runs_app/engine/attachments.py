"""Workspace files that go to the model with an input."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from runs_app import media
from runs_app.conf import app_settings
from runs_app.models import LanguageModel
from runs_app.tools.context import normalize
from sessions_app import blobs, files
from sessions_app.models import Session


def describe(session: Session, paths: Sequence[str]) -> list[dict[str, Any]]:
    """The parts of a user's message for these files of the workspace, as they are now. Raises ValidationError."""
    if not paths:
        return []
    try:
        wanted = list(dict.fromkeys(map(normalize, paths)))
    except ValueError as error:
        raise _refusal(str(error)) from None
    found = files.listing((session.draft or session.head).files_id, wanted)
    if missing := [path for path in wanted if path not in found]:
        raise _refusal(f"The workspace has no file {missing[0]!r}. Upload it first.")
    return describe_files({path: found[path] for path in wanted})


def describe_files(found: Mapping[str, files.File]) -> list[dict[str, Any]]:
    """The parts of a user's message for files whose contents are stored. Raises ValidationError."""
    if sum(file.size for file in found.values()) > (limit := app_settings.AGENTSITE_MAX_ATTACHMENT_BYTES):
        raise _refusal(f"An input's attachments may have {limit:,} bytes in all.")
    return [_part(path, file) for path, file in found.items()]


def require_support(model: LanguageModel, parts: Sequence[dict[str, Any]]) -> None:
    """Refuse images for a local model. What other providers take is known only once they are asked."""
    if model.provider == "local" and (images := [part["path"] for part in parts if part["media_type"] in media.IMAGES]):
        raise _refusal(f"A local model takes only text, which {images[0]} is not.")


def _part(path: str, file: files.File) -> dict[str, Any]:
    data = blobs.read(file.digest)
    if (media_type := media.media_type(data)) == media.BINARY:
        raise _refusal(media.why_unreadable(data, path))
    return {"type": "file", "path": path, "digest": file.digest, "size": file.size, "media_type": media_type}


def _refusal(message: str) -> ValidationError:
    return ValidationError({"attachments": message})
