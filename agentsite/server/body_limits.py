"""Daphne takes in a request's whole body before Django sees it, so the limits on its size have to hold here."""

import asyncio
import io
import json
import re
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote_to_bytes

from daphne.http_protocol import WebRequest
from django.db import Error as DatabaseError
from django.urls import reverse

from agentsite.auth.credentials import EndUserViewer
from agentsite.auth.identify import from_headers
from agentsite.conf import app_settings
from sessions_app.db import threads

LINGER_SECONDS = 5
FORM_OVERHEAD = 8 * 2**20


def limit_for(method: bytes, path: bytes) -> int | None:
    """None for the routes of a project that mounts the apps."""
    if not unquote_to_bytes(path).startswith(prefix := reverse("agentsite:home")[:-1].encode()):
        return None
    limits = {
        rb"PUT /api/v1/sessions/\w+/files/.+": app_settings.AGENTSITE_MAX_FILE_BYTES,
        rb"POST /api/v1/sessions/\w+/files/": app_settings.max_archive_bytes,
        rb"POST (/api/v1/sessions)?/import/": app_settings.AGENTSITE_MAX_IMPORT_BYTES,
        rb"POST /sessions/\w+/workspace/upload/": app_settings.max_archive_bytes + FORM_OVERHEAD,
    }
    line = method + b" " + path.partition(b"?")[0].removeprefix(prefix)
    matching = (limit for route, limit in limits.items() if re.fullmatch(route, line))
    return int(next(matching, app_settings.AGENTSITE_MAX_BODY_BYTES))


class BoundedRequest(WebRequest):  # type: ignore[misc]
    """Anyone may send a body of the ordinary size. For an upload or an import beyond it, the sender must be known."""

    content: Any
    _received = 0
    _refused = _whole = False
    _authenticating: asyncio.Task[None] | None = None

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._parsePOSTFormSubmission = False  # Twisted would parse an upload in memory, on the event loop.
        self._limit = limit_for(self.channel._command, self.channel._path)
        self._is_upload = self.channel._command == b"PUT"
        if self.requestHeaders.getRawHeaders(b"Upgrade", [b""])[0].lower() == b"websocket":
            self._limit = 0  # Daphne would copy a handshake's body into memory.
        self._length = length or 0
        self._check_size(self._length)

    def handleContentChunk(self, data: bytes) -> None:
        self._received += len(data)
        self._check_size(self._received)
        if not self._refused:
            super().handleContentChunk(data)

    def process(self) -> Any:
        self._whole = True
        if self._refused:
            return self.channel.loseConnection()
        if self.requestHeaders.hasHeader(b"Transfer-Encoding"):  # Without a length, Django takes a body to be empty.
            self.requestHeaders.removeHeader(b"Transfer-Encoding")
            self.requestHeaders.setRawHeaders(b"Content-Length", [b"%d" % self._received])
        return super().process()

    def take_body(self) -> Any:
        """The file that holds the body. Left here, Daphne would copy all of it into memory."""
        body, self.content = self.content, io.BytesIO()
        return body

    def _check_size(self, size: int) -> None:
        if self._limit is None:
            return
        if size > self._limit:
            self._refuse(413, "body_too_large", f"The body is larger than {self._limit:,} bytes.")
        elif size > app_settings.AGENTSITE_MAX_BODY_BYTES and not self._authenticating:
            self.channel.transport.pauseProducing()
            self._authenticating = asyncio.get_running_loop().create_task(self._authenticate(self.channel.transport))

    async def _authenticate(self, transport: Any) -> None:
        sent = self.requestHeaders.getAllRawHeaders()
        headers = {name.decode("latin-1").lower(): values[-1].decode("latin-1") for name, values in sent}
        try:
            if not (viewer := await threads.read(from_headers, headers)):
                self._refuse(401, "not_authenticated", "Sign in, or send a valid token, to send a body of this size.")
            elif isinstance(viewer, EndUserViewer) and not self._is_upload:
                self._refuse(403, "permission_denied", "An end user's token may not do that.")
            elif isinstance(viewer, EndUserViewer):
                self._limit = app_settings.max_end_user_file_bytes
                self._check_size(max(self._length, self._received))
        except DatabaseError:
            self._refuse(503, "database_unavailable", "The database is unavailable. Try again shortly.")
        finally:
            transport.resumeProducing()

    def _refuse(self, status: int, code: str, message: str) -> None:
        """Answer at once, but go on reading for a moment: a client that is still sending would miss the answer."""
        if self._refused or self._whole or self._disconnected:
            return
        self._refused = True
        self.requestHeaders.removeHeader(b"Expect")
        body = json.dumps({"error": {"code": code, "message": message}})
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        self.channel.transport.write(f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{head}\r\n\r\n{body}".encode())
        asyncio.get_running_loop().call_later(LINGER_SECONDS, self.channel.transport.loseConnection)
