"""What all WebSockets share: who may open one, and a task that feeds it until either side leaves."""

import asyncio
import logging
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import QueryDict

from agentsite.auth import rate_limits
from agentsite.auth.credentials import EndUserViewer, Viewer
from agentsite.auth.identify import from_headers
from agentsite.conf import app_settings
from sessions_app.db import threads
from sessions_app.errors import TooMany

logger = logging.getLogger(__name__)

NO_LONGER_ALLOWED = 4403
INTERNAL_ERROR = 4500
# A browser can set no header on a WebSocket, so it offers these subprotocols: "agentsite" and "bearer.TOKEN".
SUBPROTOCOL, BEARER = "agentsite", "bearer."


class FeedConsumer(AsyncWebsocketConsumer):
    """Subclasses give `admits` and `feed`. A refused handshake is answered with 403."""

    channel_layer_alias = "unused"  # Hints arrive through the process's one channel, not one for each socket.
    tells_refusal = False
    serves_products = False  # Whether end users, and the pages of AGENTSITE_CORS_ORIGINS, may open it.
    viewer: Viewer
    query: QueryDict
    _feeding: asyncio.Task[None] | None = None

    def admits(self) -> bool:
        """Whether `self.viewer` may open this socket. It runs on a database thread."""
        return True

    async def feed(self) -> None:
        """Send until there is no more to send, or until cancelled."""
        raise NotImplementedError

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first close old database connections, on a thread that has none.
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def send(self, *args: Any, **options: Any) -> None:
        """Drop a message for a client that is leaving. Its `disconnect` is still to come."""
        with suppress(Disconnected, OSError):  # Daphne raises the first, and other ASGI servers the second.
            await super().send(*args, **options)

    async def connect(self) -> None:
        self.query = QueryDict(self.scope["query_string"])
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        offered = self.scope.get("subprotocols", [])
        if tokens := [each.removeprefix(BEARER) for each in offered if each.startswith(BEARER)]:
            headers["authorization"] = f"Bearer {tokens[0]}"
        if not _is_own_origin(headers):
            headers.pop("cookie", None)
            if not (self.serves_products and headers["origin"] in app_settings.AGENTSITE_CORS_ORIGINS):
                await self.close()
                return
        try:
            admitted = await threads.read(self._admit, headers)
        except TooMany:
            await self.close()  # Room may come, so a page is left to try again.
            return
        if admitted or self.tells_refusal:
            await self.accept(SUBPROTOCOL if SUBPROTOCOL in offered else None)
        if admitted:
            self._feeding = asyncio.create_task(self._feed())
        else:
            await self.close(NO_LONGER_ALLOWED)

    async def disconnect(self, code: int) -> None:
        if self._feeding:
            self._feeding.cancel()

    def _admit(self, headers: dict[str, str]) -> bool:
        viewer = from_headers(headers)
        if viewer is None or (isinstance(viewer, EndUserViewer) and not self.serves_products):
            return False
        self.viewer = viewer
        rate_limits.require_stream_room(viewer.caller)
        return self.admits()

    async def _feed(self) -> None:
        try:
            with rate_limits.open_stream(self.viewer.caller):
                await self.feed()
        except Exception:
            logger.exception("A WebSocket failed")
            await self.close(INTERNAL_ERROR)
        else:
            await self.close(NO_LONGER_ALLOWED)


class PageFeed(FeedConsumer):
    """A browser cannot tell a refused handshake from a server that is down, so this accepts and closes with 4403."""

    tells_refusal = True


def _is_own_origin(headers: dict[str, str]) -> bool:
    """Browsers send cookies from any page, and name that page. Another port of this host is another site."""
    origin = headers.get("origin")
    if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    with suppress(ValueError):
        return urlsplit(origin).netloc == headers.get("host")
    return False
