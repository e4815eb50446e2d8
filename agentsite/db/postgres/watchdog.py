"""Ending the wait for a server that has stopped answering. TCP does not notice one that is frozen."""

import logging
import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any

import psycopg

logger = logging.getLogger(__name__)

SUSPECT_SECONDS = 2
PROBE_SECONDS = 4
TICK = 0.25

_waiting: dict["Connection", float] = {}


class Connection(psycopg.Connection[Any]):
    """It notes since when it has been waiting for the server."""

    watchdog: "Watchdog | None" = None

    def wait(self, *args: Any, **kwargs: Any) -> Any:
        _waiting[self] = time.monotonic()
        try:
            return super().wait(*args, **kwargs)
        finally:
            _waiting.pop(self, None)

    def sever(self) -> None:
        """From any thread: make the current and all later operations fail as on a lost connection."""
        with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(self.fileno())) as duplicate:
            duplicate.shutdown(socket.SHUT_RDWR)


class Watchdog:
    """Tells a slow statement from a silent server by asking on a new connection, and only then severs the waiting."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.silent = False
        self._parameters: dict[str, Any] = parameters | {"autocommit": True, "connect_timeout": PROBE_SECONDS}
        threading.Thread(target=self._watch, name="db-watchdog", daemon=True).start()

    def _watch(self) -> None:
        answered_at = 0.0
        while True:
            time.sleep(TICK)
            if not (self.silent or self._overdue(answered_at)):
                continue
            was_silent, self.silent = self.silent, not self._answers()
            if not self.silent:
                answered_at = time.monotonic()
            elif overdue := self._overdue(answered_at):
                if not was_silent:
                    logger.warning("PostgreSQL does not answer. The connections that wait for it are closed.")
                for connection in overdue:
                    connection.sever()

    def _overdue(self, answered_at: float) -> list[Connection]:
        limit = time.monotonic() - SUSPECT_SECONDS
        waits = _waiting.copy().items()
        return [each for each, since in waits if each.watchdog is self and max(since, answered_at) < limit]

    def _answers(self) -> bool:
        """A refusal is an answer too. The query is for a pooler, which greets even while its server is silent."""
        began = time.monotonic()
        with suppress(psycopg.Error), Connection.connect(**self._parameters) as probe:
            timer = threading.Timer(began + PROBE_SECONDS - time.monotonic(), probe.sever)
            timer.start()
            try:
                probe.execute("SELECT 1")
                return True
            finally:
                timer.cancel()
        return time.monotonic() - began < PROBE_SECONDS - TICK
