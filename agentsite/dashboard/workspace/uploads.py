"""The page posts any number of files as one, with a manifest of their paths and sizes.

As parts of their own they would lose their folders, and each would hold a temporary file open.
"""

from typing import Any

import pydantic
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from sessions_app.errors import TooLarge
from sessions_app.files import Content

_MANIFEST = pydantic.TypeAdapter(list[tuple[str, pydantic.NonNegativeInt]])


def unpack(manifest: str, data: "UploadedFile[Any] | None") -> dict[str, Content]:
    try:
        entries = _MANIFEST.validate_json(manifest)
    except pydantic.ValidationError:
        raise ValidationError("The upload has no readable list of its files.") from None
    if not entries:
        raise ValidationError("There is no file to upload. A workspace keeps no empty folders.")
    size = sum(size for _, size in entries)
    if data is None or data.size != size:
        raise ValidationError("The upload is incomplete, and nothing was stored. Try again.")
    if size > (limit := settings.AGENTSITE_MAX_WORKSPACE_BYTES):
        raise TooLarge("workspace_too_large", f"The upload has {size:,} bytes; a workspace may hold {limit:,}.")
    return {path: Content(data.read(size)) for path, size in entries}
