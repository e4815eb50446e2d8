from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    """Django's own, made to get over a restart of the server at once."""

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
