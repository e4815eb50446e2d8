"""Handing out bytes that a user, a model or a tool wrote."""

import posixpath
from typing import TypeVar

from django.http import HttpResponseBase
from django.utils.http import content_disposition_header

R = TypeVar("R", bound=HttpResponseBase)


def inert(response: R, path: str, content_type: str = "application/octet-stream") -> R:
    """Make the response a download that no browser will show or run."""
    response["Content-Type"] = content_type
    response["Content-Disposition"] = content_disposition_header(True, posixpath.basename(path)) or "attachment"
    response["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response
