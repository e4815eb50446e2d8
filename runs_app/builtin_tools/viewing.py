"""What `read_file` and `fetch_url` give a model for some bytes."""

import re

from runs_app import media
from runs_app.conf import app_settings
from runs_app.tools import File, ToolError, results

MAX_PDF_PAGES = 100  # Providers refuse longer ones.


def view(data: bytes, name: str, window: int | None, *, as_text: bool = False) -> File | str:
    """An image or a short PDF as it is, and all else as text. Raises ToolError for what is neither."""
    kind, limit = media.media_type(data), app_settings.AGENTSITE_MAX_ATTACHMENT_BYTES
    try:
        if kind in media.IMAGES:
            if len(data) > limit:
                raise ToolError(f"{name} has {len(data):,} bytes; an image for the model may have {limit:,}.")
            media.fit_image(data)  # A damaged one fails the call, not the next request.
            return File(data, name)
        text = media.as_text(data, name)
    except media.Unreadable as error:
        raise ToolError(str(error)) from None
    if kind == media.PDF and not as_text and len(data) <= limit and len(text) <= results.room(text, window):
        pages = len(re.findall(r"^## Page \d+$", text, re.MULTILINE))
        return File(data, name) if pages <= MAX_PDF_PAGES else text
    return text
