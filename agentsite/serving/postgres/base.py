from functools import cached_property
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from django.db.utils import DatabaseErrorWrapper


class DatabaseWrapper(base.DatabaseWrapper):
    """Django's own, made to get over a lost connection at once."""

    @cached_property
    def wrap_database_errors(self) -> DatabaseErrorWrapper:
        return _Errors(self)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Pass over the dead connections in the pool. Its own check sleeps 1, 2, 4 and 8 seconds between them."""
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool:
                return connection
            try:
                self.pool.check_connection(connection)
            except psycopg.Error:
                self.pool.putconn(connection)
            else:
                return connection


class _Errors(DatabaseErrorWrapper):
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        """A process that wakes from a freeze has lost its connection, which psycopg files as an internal error."""
        if isinstance(error, psycopg.errors.IdleInTransactionSessionTimeout):
            kind = psycopg.OperationalError
        super().__exit__(kind, error, traceback)
