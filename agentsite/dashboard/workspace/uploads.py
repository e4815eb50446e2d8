"""The page posts any number of files as one, with a manifest of their paths and sizes.

As parts of their own they would lose their folders, and each would hold a temporary file open.
"""

import pydantic
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from agentsite.conf import app_settings
from runs_app.engine.uploads import Upload
from sessions_app.errors import TooLarge

_MANIFEST = pydantic.TypeAdapter(list[tuple[str, pydantic.NonNegativeInt]])


def attached(request: HttpRequest) -> list[Upload]:
    """The new files that came with a message."""
    return unpack(request) if "manifest" in request.POST else []


def unpack(request: HttpRequest) -> list[Upload]:
    data = request.FILES.get("data")
    try:
        entries = _MANIFEST.validate_json(request.POST.get("manifest", ""))
    except pydantic.ValidationError:
        raise ValidationError("The upload has no readable list of its files.") from None
    if not entries:
        raise ValidationError("There is no file to upload. A workspace keeps no empty folders.")
    size = sum(size for _, size in entries)
    if data is None or data.size != size:
        raise ValidationError("The upload is incomplete, and nothing was stored. Try again.")
    if size > (limit := app_settings.AGENTSITE_MAX_WORKSPACE_BYTES):
        raise TooLarge("workspace_too_large", f"The upload has {size:,} bytes; a workspace may hold {limit:,}.")
    return [Upload(path, data.read(size)) for path, size in entries]
