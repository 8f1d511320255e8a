"""Django's PostgreSQL backend, with a pool that notices at once when the server stops or restarts.

With Django's own health checks, requests wait seconds for that. docs/performance.md has the measurements.
"""

from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    keeps_connection = False
    """Between requests, for the few threads that do nothing else. Each visit to the pool costs as much as a query."""

    def close_if_unusable_or_obsolete(self) -> None:
        is_kept = self.keeps_connection and self.connection is not None and self.autocommit
        if not is_kept or self.errors_occurred or _is_closed(self.connection):
            super().close_if_unusable_or_obsolete()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not (pool := self.pool):
            return super().get_new_connection(conn_params)
        while True:
            if not pool.get_stats()["pool_available"]:
                # With the server down, the pool would wait out its timeout and hide the reason. This fails at once.
                psycopg.connect(**conn_params).close()
            connection = super().get_new_connection(conn_params)
            if not _is_closed(connection):
                return connection
            pool.putconn(connection)


def _is_closed(connection: psycopg.Connection) -> bool:
    """Whether the server has closed it. This reads only what has already arrived, so it costs no round trip."""
    try:
        connection.pgconn.consume_input()  # The server's notice that it is stopping,
        connection.pgconn.consume_input()  # and then the end of the stream.
    except psycopg.OperationalError:
        return True
    return False
