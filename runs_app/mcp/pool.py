"""A worker's connections: one for each server, shared by all its runs and opened when first needed."""

import asyncio
import importlib
import logging
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from django.db import InterfaceError, OperationalError

from runs_app.mcp.endpoint import ServerEndpoint, endpoint_of
from runs_app.mcp.failures import Failure, Unreachable
from runs_app.models import ToolServer
from sessions_app.db import threads

if TYPE_CHECKING:
    from runs_app.mcp.connection import Connection

logger = logging.getLogger(__name__)

MAX_BACKOFF_SECONDS = 60
SILENT_SERVER_SECONDS = 1
SWEEP_SECONDS = 5


async def connect(endpoint: ServerEndpoint) -> "Connection":
    """Start to open a connection. The SDK is imported on a thread, so that streams flow meanwhile."""
    module = await asyncio.to_thread(importlib.import_module, "runs_app.mcp.connection")
    connection: Connection = module.Connection(endpoint)
    return connection


class Link:
    """To one server as it is defined now. Runs that need it at the same time share one attempt to connect."""

    def __init__(self, name: str, endpoint: ServerEndpoint, connections: set["Connection"]) -> None:
        self.name, self.endpoint = name, endpoint
        self._connections = connections
        self._connection: Connection | None = None
        self._attempt: asyncio.Task[Connection | Failure] | None = None
        self._failure: Failure | None = None
        self._silent = False
        self._retired = False
        self._backoff = 1.0
        self._retry_at = 0.0

    async def connection(self) -> "Connection":
        """With a fresh list of tools. Raises Unreachable."""
        if self._attempt is None or self._attempt.done():
            if self._failure is None and (open_one := self._connection) and open_one.usable and not open_one.stale:
                return open_one
            if time.monotonic() < self._retry_at:
                raise Unreachable(str(self._failure))
            self._attempt = asyncio.create_task(self._try())
        # A server that last kept everyone waiting is tried again in the background.
        attempt = self._attempt
        await asyncio.wait([attempt], timeout=SILENT_SERVER_SECONDS if self._silent else None)
        outcome = attempt.result() if attempt.done() else self._failure
        if outcome is None or isinstance(outcome, Failure):
            raise Unreachable(str(outcome))
        return outcome

    def retire(self) -> None:
        self._retired = True
        if self._connection and (self._attempt is None or self._attempt.done()):
            self._connection.retire()

    async def _try(self) -> "Connection | Failure":
        try:
            connection = await self._refreshed() or await self._opened()
        except Failure as failure:
            assert self._connection
            logger.warning("The tool server %s %s.", self.name, failure)
            self._failure, self._silent = failure, self._connection.timed_out
            self._retry_at = time.monotonic() + self._backoff
            self._backoff = min(self._backoff * 2, MAX_BACKOFF_SECONDS)
            return failure
        self._failure, self._silent, self._backoff = None, False, 1
        if self._retired:
            connection.retire()
        return connection

    async def _refreshed(self) -> "Connection | None":
        if (connection := self._connection) and connection.usable:
            with suppress(Failure):
                await connection.refresh()
                return connection
            connection.retire()
        return None

    async def _opened(self) -> "Connection":
        self._connection = connection = await connect(self.endpoint)
        self._connections.add(connection)
        connection.task.add_done_callback(lambda _: self._connections.discard(connection))
        await connection.opened()
        return connection


class Pool:
    def __init__(self) -> None:
        self._links: dict[str, Link] = {}
        self._connections: set[Connection] = set()
        self._sweeper: asyncio.Task[None] | None = None

    async def connection(self, server: ToolServer) -> "Connection":
        """Raises Unreachable."""
        endpoint = endpoint_of(server)
        if (link := self._links.get(server.name)) is None or link.endpoint != endpoint:
            if link:
                link.retire()
            link = self._links[server.name] = Link(server.name, endpoint, self._connections)
        if self._sweeper is None or self._sweeper.done():
            self._sweeper = asyncio.create_task(self._sweep())
        return await link.connection()

    async def close(self) -> None:
        if self._sweeper:
            self._sweeper.cancel()
        while self._links:
            self._links.popitem()[1].retire()
        await asyncio.gather(*(connection.close() for connection in self._connections))

    async def _sweep(self) -> None:
        """No run asks for a server that has been deleted or renamed, so nothing else would stop its program."""
        while self._links:
            await asyncio.sleep(SWEEP_SECONDS)
            linked = set(self._links)
            with suppress(OperationalError, InterfaceError):
                for name in linked - await threads.read(lambda: set(ToolServer.objects.values_list("name", flat=True))):
                    self._links.pop(name).retire()


POOL = Pool()
