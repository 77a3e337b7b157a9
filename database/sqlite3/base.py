"""SQLite for many threads: writers go in order of arrival, and idle connections are shared.

Left to SQLite, a waiting writer sleeps and tries again, so a busy one can keep it out for good.
Only one transaction is in line at a time. A lone statement, such as the record of a recall,
therefore waits for one at most.
"""

import fcntl
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

from django.db.backends.sqlite3 import base

from database.fair_semaphore import FairSemaphore

MOST_IDLE = 12
_WRITES = ("INSERT", "UPDATE", "DELETE", "VACUUM", "PRAGMA wal_checkpoint")

_transactions = FairSemaphore(1)
_writers = FairSemaphore(1)
_idle: defaultdict[str, list[sqlite3.Connection]] = defaultdict(list)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._entered: list[FairSemaphore] = []
        self.execute_wrappers.append(self._queue_lone_write)

    def get_connection_params(self) -> dict[str, Any]:
        # The ORM converts the values that it uses. The driver would convert every one.
        return super().get_connection_params() | {"detect_types": 0}

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        try:
            return _idle[self.settings_dict["NAME"]].pop()
        except IndexError:
            Path(self.settings_dict["NAME"]).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            return super().get_new_connection(conn_params)

    def close_if_unusable_or_obsolete(self) -> None:
        """Between requests. Hundreds of threads may come and go, each with a cache of its own."""
        if self.connection is None or self.in_atomic_block:
            return
        idle = _idle[self.settings_dict["NAME"]]
        if self.errors_occurred or self.connection.in_transaction or len(idle) >= MOST_IDLE:
            self.close()
        else:
            spare, self.connection = self.connection, None
            idle.append(spare)

    def _start_transaction_under_autocommit(self) -> None:
        self._start_writing(_transactions, _writers)
        try:
            with self._next_in_line():
                super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._stop_writing()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._stop_writing()  # A commit that fails is followed by a rollback.

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._stop_writing()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._stop_writing()

    def _queue_lone_write(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self._entered or not sql.startswith(_WRITES):
            return execute(sql, *rest)
        self._start_writing(_writers)
        try:
            with self._next_in_line():
                return execute(sql, *rest)
        finally:
            self._stop_writing()

    @contextmanager
    def _next_in_line(self) -> Iterator[None]:
        """Held while waiting for SQLite's lock, so that no other process can push in."""
        line = os.open(f"{self.settings_dict['NAME']}-line", os.O_CREAT | os.O_WRONLY, 0o600)
        try:
            fcntl.flock(line, fcntl.LOCK_EX)
            yield
        finally:
            os.close(line)

    def _start_writing(self, *queues: FairSemaphore) -> None:
        ends = monotonic() + self.settings_dict["OPTIONS"]["timeout"]
        try:
            with self.wrap_database_errors:
                for queue in queues:
                    if not queue.enter(timeout=max(ends - monotonic(), 0)):
                        busy = sqlite3.OperationalError("database is locked")
                        busy.sqlite_errorname = "SQLITE_BUSY"
                        raise busy
                    self._entered.append(queue)
        except BaseException:
            self._stop_writing()
            raise

    def _stop_writing(self) -> None:
        while self._entered:
            self._entered.pop().leave()
