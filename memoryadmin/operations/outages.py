"""Telling a failure that will pass, such as a full disk, from a fault in the code."""

import errno
from collections.abc import Iterator

RETRY_AFTER = 5

_PASSING = (
    *("ENOSPC", "EDQUOT", "EROFS", "ESTALE"),
    *("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL", "SQLITE_CANTOPEN"),
    *("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY"),
    # SQLSTATEs: connection, read-only after a failover, deadlock, resources, lock, shutdown, I/O.
    *("08", "25006", "40", "53", "55P03", "57", "58"),
)


def is_outage(error: BaseException | None) -> bool:
    return any(code_of(cause).startswith(_PASSING) or _is_cut_off(cause) for cause in causes(error))


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then what led to it. Cleaning up after an outage often fails in another way."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def code_of(error: BaseException) -> str:
    """What the database or the system calls it. Unlike the message, this quotes nothing."""
    if isinstance(error, OSError):
        return errno.errorcode.get(error.errno or 0, "")
    return getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""


def _is_cut_off(error: BaseException) -> bool:
    import psycopg  # Here, because a server on SQLite has no other use for these.
    import redis

    if isinstance(error, psycopg.OperationalError):
        return error.sqlstate is None
    return isinstance(error, redis.ConnectionError | redis.TimeoutError)
