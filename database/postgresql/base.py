"""PostgreSQL, with no endless wait for a lock, and a pool that outlives a restart.

Nothing here lasts beyond a transaction: no SET, prepared statement or open cursor. A pooler in
transaction mode may hand the server's connection to another client after each one.
"""

from typing import Any

import psycopg
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg.adapt import Buffer, Loader
from psycopg.pq import Format

LOCK_TIMEOUT = "20s"


class _JsonbAsText(Loader):
    """JSONField does its own parsing."""

    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        return str(data[1:], "utf-8")  # After a version byte.


class DatabaseWrapper(base.DatabaseWrapper):
    def binary_cursor(self) -> CursorWrapper:
        """For reading many vectors, which would be twice as long as text."""
        self.ensure_connection()
        with self.wrap_database_errors:
            cursor = psycopg.Cursor(self.connection)
        cursor.format = Format.BINARY
        cursor.adapters.register_loader("jsonb", _JsonbAsText)
        return self._prepare_cursor(cursor)  # type: ignore[attr-defined]

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        while True:
            connection = super().get_new_connection(conn_params)
            if not (self.pool and _was_hung_up(connection)):
                return connection
            connection.close()
            self.pool.putconn(connection)

    def _set_autocommit(self, autocommit: bool) -> None:
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if not autocommit:  # A transaction begins.
            with self.wrap_database_errors:
                self.connection.execute(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")


def _was_hung_up(connection: psycopg.Connection[Any]) -> bool:
    """Reads only what has arrived already, where the pool's own check costs a round trip."""
    try:
        connection.pgconn.consume_input()  # The server's last words,
        connection.pgconn.consume_input()  # and then the end of the stream.
    except psycopg.OperationalError:
        return True
    return False
