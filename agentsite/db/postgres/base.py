import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from typing import Any, ClassVar
from weakref import WeakSet

import psycopg
from django.db.backends.postgresql import base
from django.db.utils import DatabaseErrorWrapper
from django.utils.asyncio import async_unsafe
from psycopg_pool import PoolTimeout

from agentsite.db.postgres.watchdog import Connection, Watchdog
from runs_app.user_code import db_scope

CONNECTION_SECONDS = 8
RECLAIM_AFTER_SECONDS = 0.5

_shared = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    """Django's own, with a second pool for users' code, and made to notice a lost or frozen server.

    It keeps no state in a server's session, so that it works through PgBouncer.
    """

    _pools: ClassVar[dict[bool, dict[str, Any]]] = {False: {}, True: {}}
    _user_slots: ClassVar[dict[tuple[Any, ...], threading.Semaphore]] = {}
    _holders: ClassVar[set["DatabaseWrapper"]] = set()
    _watchdogs: ClassVar[dict[tuple[str, str], Watchdog]] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.idle_seconds: float = self.settings_dict.get("IDLE_SECONDS", 0)  # For each transaction; 0 is no limit.
        self._for_users = False
        self._owner: int | None = None
        self._lock = threading.Lock()
        self._borrowed = ExitStack()  # Closing it gives a pooled connection back, once.
        self._in_use = threading.RLock()  # Keeps `_reclaim` off while a cursor or a transaction is being opened.
        self._cursors: WeakSet[Any] = WeakSet()
        self._used_at = 0.0

    @property
    def _connection_pools(self) -> dict[str, Any]:
        return self._pools[self._for_users]

    @cached_property
    def wrap_database_errors(self) -> DatabaseErrorWrapper:
        return _Errors(self)

    @async_unsafe
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        from sessions_app.db import threads  # noqa: PLC0415 - it reads the connection's vendor as it loads.

        scope = db_scope.current.get()
        self._for_users = scope is not None
        try:
            if not self.pool:
                return super().get_new_connection(conn_params)
            with ExitStack() as borrowed:
                if scope:
                    size, self._owner = self.pool.max_size, scope.owner
                    borrowed.callback(self._wait_for_slot(scope, size * 3 // 4 or 1, scope.owner).release)
                    borrowed.callback(self._wait_for_slot(scope, size).release)
                connection = self._borrow(conn_params, threads.time_left(CONNECTION_SECONDS))
                borrowed.callback(self.pool.putconn, connection)
                self._holders.add(self)
                borrowed.callback(self._holders.discard, self)
                self._borrowed = borrowed.pop_all()
        except psycopg.OperationalError as error:
            raise threads.Unavailable(*error.args) from error
        self._used_at = time.monotonic()
        self.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        if level := self.settings_dict["OPTIONS"].get("isolation_level"):
            self.isolation_level = connection.isolation_level = psycopg.IsolationLevel(level)
        return connection

    def cursor(self) -> Any:
        with self._in_use:
            self._cursors.add(cursor := super().cursor())
            self._used_at = time.monotonic()
            return cursor

    def ensure_connection(self) -> None:
        with self._in_use:
            super().ensure_connection()

    def set_autocommit(self, *args: Any, **kwargs: Any) -> None:
        with self._in_use:
            super().set_autocommit(*args, **kwargs)
            self._used_at = time.monotonic()

    def close(self) -> None:
        with self._in_use:
            super().close()

    def revoker(self) -> Callable[[], None]:
        """A function with which another thread can end the current connection, unless it has been given back."""
        return partial(self._revoke, self.connection)

    def limit_idling(self, seconds: float) -> None:
        """Have the server end the current transaction if it idles for this long."""
        with self.wrap_database_errors:
            self.connection.execute(f"SET LOCAL idle_in_transaction_session_timeout = {round(seconds * 1000)}")

    def chunked_cursor(self) -> Any:
        """Outside a transaction, a pooler may send each fetch of a server-side cursor to another session."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()

    def _set_autocommit(self, autocommit: bool) -> None:
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if not autocommit and self.idle_seconds:
            try:
                self.limit_idling(self.idle_seconds)
            except BaseException:
                self.close()  # Django takes it that no transaction has begun.
                raise

    def _close(self) -> None:
        if not self.pool:
            super()._close()  # type: ignore[misc]
            return
        with self._lock, self.wrap_database_errors:
            self.connection = None
            self._borrowed.close()

    def _wait_for_slot(self, scope: db_scope.Scope, size: int, *owner: int | None) -> threading.Semaphore:
        """With all of the pool, or of an owner's share, lent out: take a connection that is left idle, or wait."""
        slots = self._user_slots.setdefault((self.alias, *owner), threading.Semaphore(size))
        while not scope.revoked:
            if slots.acquire(timeout=0.1):
                return slots
            any(other._reclaim() for other in self._other_holders() if not owner or other._owner in owner)
        raise db_scope.Revoked

    def _borrow(self, conn_params: dict[str, Any], seconds: float) -> Connection:
        """Pass over the dead connections in the pool. Its own check sleeps 1, 2, 4 and 8 seconds between them."""
        pool, deadline, key = self.pool, time.monotonic() + seconds, (self.alias, self.settings_dict["NAME"])
        with _shared:
            watchdog = self._watchdogs.get(key) or self._watchdogs.setdefault(key, Watchdog(conn_params))
        pool.open()
        while True:
            while watchdog.silent:
                if time.monotonic() >= deadline:
                    raise psycopg.OperationalError("The server does not answer.")
                time.sleep(0.05)
            try:
                connection: Connection = pool.getconn(min(max(deadline - time.monotonic(), 0.05), 1))
            except PoolTimeout:
                if time.monotonic() >= deadline:
                    raise PoolTimeout(f"No connection could be had in {seconds:.0f} s.") from None
                for other in self._other_holders():  # A tool's own threads use the engine's pool and give nothing back.
                    other._reclaim()
                continue
            connection.watchdog = watchdog
            try:
                pool.check_connection(connection)
            except psycopg.Error:
                pool.putconn(connection)
            else:
                return connection

    def _other_holders(self) -> list["DatabaseWrapper"]:
        """Those that hold a connection of the same pool."""
        pool = self.alias, self._for_users
        return [each for each in self._holders.copy() if each is not self and (each.alias, each._for_users) == pool]

    def _reclaim(self) -> bool:
        """From another thread: close the connection if it is idle, with no open transaction or cursor.

        Its thread gets a new one at its next query.
        """
        if not self._in_use.acquire(blocking=False):
            return False
        try:
            with self._lock:
                connection = self.connection
                idle = connection and connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
                if not idle or not self.autocommit or time.monotonic() - self._used_at < RECLAIM_AFTER_SECONDS:
                    return False
                if any(not cursor.closed for cursor in self._cursors):
                    return False
                self.connection = None
                connection.close()  # Not lent on, as it may hold the call's settings or advisory locks.
                self._borrowed.close()
                return True
        finally:
            self._in_use.release()

    def _revoke(self, connection: Any) -> None:
        with self._lock:
            if self.connection is not connection or not isinstance(connection, Connection):
                return
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                with suppress(psycopg.Error):
                    connection.cancel_safe(timeout=2)
            connection.sever()
            with connection.lock:
                connection.close()
            self._borrowed.close()


class _Errors(DatabaseErrorWrapper):
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        """A process that wakes from a freeze has lost its connection, which psycopg files as an internal error."""
        if isinstance(error, psycopg.errors.IdleInTransactionSessionTimeout):
            kind = psycopg.OperationalError
        super().__exit__(kind, error, traceback)
