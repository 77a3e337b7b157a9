"""PostgreSQL, with a pool that outlives a restart of the server and no endless wait for a lock."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        while True:
            connection = super().get_new_connection(conn_params)
            if not (self.pool and _was_hung_up(connection)):
                return connection
            connection.close()
            self.pool.putconn(connection)

    def _configure_connection(self, connection: psycopg.Connection[Any]) -> bool:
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
