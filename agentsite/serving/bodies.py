"""Daphne takes in a request's whole body before Django sees it, so the limits on its size have to hold here."""

import asyncio
import io
import json
import re
from typing import Any

from daphne.http_protocol import WebRequest
from django.conf import settings

LINGER_SECONDS = 5
FORM_OVERHEAD = 8 * 2**20


def limit_for(path: bytes) -> int:
    path = path.partition(b"?")[0]
    if path.endswith(b"/import/"):
        return int(settings.AGENTSITE_MAX_IMPORT_BYTES)
    if re.match(rb"/api/v1/sessions/\w+/files/", path):
        return int(settings.AGENTSITE_MAX_FILE_BYTES)
    if path.endswith(b"/upload/"):
        return int(settings.AGENTSITE_MAX_WORKSPACE_BYTES + FORM_OVERHEAD)
    return int(settings.AGENTSITE_MAX_BODY_BYTES)


class BoundedRequest(WebRequest):  # type: ignore[misc]
    content: Any
    _refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._parsePOSTFormSubmission = False  # Twisted would parse an upload in memory, on the event loop.
        self._room = self._limit = limit_for(self.channel._path)
        if length and length > self._limit:
            self.requestHeaders.removeHeader(b"Expect")
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        self._room -= len(data)
        if self._room < 0:
            self._refuse()
        if not self._refused:
            super().handleContentChunk(data)

    def process(self) -> Any:
        return self.channel.loseConnection() if self._refused else super().process()

    def take_body(self) -> Any:
        """The file that holds the body. Left here, Daphne would copy all of it into memory."""
        body, self.content = self.content, io.BytesIO()
        return body

    def _refuse(self) -> None:
        """Answer at once, but go on reading for a moment: a client that is still sending would miss a closed door."""
        if self._refused:
            return
        self._refused = True
        error = {"code": "body_too_large", "message": f"The body is larger than {self._limit:,} bytes."}
        body = json.dumps({"error": error})
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        self.channel.transport.write(f"HTTP/1.1 413 Content Too Large\r\n{head}\r\n\r\n{body}".encode())
        asyncio.get_running_loop().call_later(LINGER_SECONDS, self.channel.transport.loseConnection)
