"""The database connections that users' code opens, which are taken back when its time is up."""

import logging
import threading
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar
from typing import Any

from django.db import OperationalError, connections
from django.db.backends.signals import connection_created
from django.dispatch import receiver

logger = logging.getLogger(__name__)

STEPS_BETWEEN_CHECKS = 100_000  # Of SQLite's virtual machine: a few milliseconds.

# The id of the user whose run this is. One user's calls cannot take all of the connections.
owner: ContextVar[int | None] = ContextVar("owner", default=None)


class Revoked(OperationalError):
    def __init__(self) -> None:
        super().__init__("The call has timed out or was cancelled, and may no longer use the database.")


class Scope:
    """The connections of one call of a tool or hook, on whichever threads it opens them."""

    def __init__(self) -> None:
        self.owner = owner.get()
        self.revoked = False
        self.used = False
        self._kept = False
        self._lock = threading.Lock()
        self.closing = threading.Lock()  # SQLite crashes if one thread closes what another rolls back.
        self._undo: list[Callable[[], None]] = []

    def on_revoke(self, undo: Callable[[], None]) -> None:
        """Have `revoke` call this function. Raises Revoked, after calling it, if that has happened already."""
        with self._lock:
            self.used = True
            if not self.revoked:
                self._undo.append(undo)
                return
        undo()
        raise Revoked

    def keep(self) -> None:
        """Rule out `revoke`, so that a transaction can be committed. Raises Revoked if it is too late."""
        with self._lock:
            if self.revoked:
                raise Revoked
            self._kept = True

    def revoke(self) -> None:
        """Roll back what is open and refuse further queries. It returns at once, and works on a thread."""
        with self._lock:
            if self._kept or self.revoked:
                return
            self.revoked = True
        if self._undo:
            threading.Thread(target=self._undo_all, name="revoke", daemon=True).start()

    def _undo_all(self) -> None:
        for undo in reversed(self._undo):
            try:
                with self.closing:
                    undo()
            except Exception:
                logger.exception("A connection could not be taken back from a tool or hook")


current: ContextVar[Scope | None] = ContextVar("user_code", default=None)


def close_all() -> None:
    """Close this thread's connections."""
    with scope.closing if (scope := current.get()) else nullcontext():
        connections.close_all()


@receiver(connection_created)
def _track(connection: Any, **_: Any) -> None:
    if (scope := current.get()) is None:
        return
    if connection.vendor == "sqlite":
        scope.on_revoke(_guard_sqlite(connection, scope))
    elif hasattr(connection, "revoker"):
        scope.on_revoke(connection.revoker())


def _guard_sqlite(connection: Any, scope: Scope) -> Callable[[], None]:
    """Return a function that rolls back from another thread. Closing the connection from there could crash."""
    raw, executing = connection.connection, threading.RLock()

    def refuse_if_revoked(execute: Callable[..., Any], *arguments: Any) -> Any:
        with executing:
            if scope.revoked:
                raise Revoked
            return execute(*arguments)

    def roll_back() -> None:
        with executing:
            if connection.connection is raw:
                connection.needs_rollback = connection.in_atomic_block  # So that no on_commit callback runs.
                raw.rollback()

    connection.execute_wrappers.insert(0, refuse_if_revoked)
    raw.set_progress_handler(lambda: scope.revoked, STEPS_BETWEEN_CHECKS)
    return roll_back
