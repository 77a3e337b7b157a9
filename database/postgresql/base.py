"""PostgreSQL, with prepared statements, no endless lock wait and a pool that outlives a restart."""

from collections.abc import Sequence
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg.adapt import Buffer, Loader
from psycopg.pq import Format


class _JsonbAsText(Loader):
    """JSONField does its own parsing."""

    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        return str(data[1:], "utf-8")  # After a version byte.


class DatabaseWrapper(base.DatabaseWrapper):
    def preparing_cursor(self) -> CursorWrapper:
        """For a statement that runs again and again. Planning a join costs more than running it."""
        self.ensure_connection()
        cursor = psycopg.Cursor(self.connection)
        cursor.format = Format.BINARY
        return self._prepare_cursor(cursor)  # type: ignore[attr-defined]

    def write_unflushed(self, sql: str, values: Sequence[Any]) -> None:
        with self.preparing_cursor() as cursor:
            cursor.execute(f"{sql} RETURNING set_config('synchronous_commit', 'off', true)", values)

    def get_connection_params(self) -> dict[str, Any]:
        # Django's own cursors bind on the client, and so never prepare.
        return super().get_connection_params() | {"prepare_threshold": 0}

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        while True:
            connection = super().get_new_connection(conn_params)
            if not (self.pool and _was_hung_up(connection)):
                return connection
            connection.close()
            self.pool.putconn(connection)

    def _configure_connection(self, connection: psycopg.Connection[Any]) -> bool:
        connection.adapters.register_loader("jsonb", _JsonbAsText)
        connection.execute("SET lock_timeout = '20s'")
        super()._configure_connection(connection)  # type: ignore[misc]
        return True  # There is something to commit.


def _was_hung_up(connection: psycopg.Connection[Any]) -> bool:
    """Reads only what has arrived already, where the pool's own check costs a round trip."""
    try:
        connection.pgconn.consume_input()  # The server's last words,
        connection.pgconn.consume_input()  # and then the end of the stream.
    except psycopg.OperationalError:
        return True
    return False
