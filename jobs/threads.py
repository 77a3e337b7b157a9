"""Threads for tasks. Each task has its own, so one that is slow delays no other."""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable

from django.db import close_old_connections

logger = logging.getLogger(__name__)


class _Line:
    """A queue in which tenants take turns."""

    def __init__(self) -> None:
        self._waiting: dict[str, deque[Callable[[], object]]] = {}
        self._changed = threading.Condition()

    def put(self, tenant: str, work: Callable[[], object]) -> None:
        with self._changed:
            self._waiting.setdefault(tenant, deque()).append(work)
            self._changed.notify()

    def get(self) -> Callable[[], object]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            tenant = next(iter(self._waiting))
            theirs = self._waiting.pop(tenant)
            work = theirs.popleft()
            if theirs:
                self._waiting[tenant] = theirs
            return work


class TaskThreads:
    """Unlike a ThreadPoolExecutor's, these do not keep a process from exiting."""

    def __init__(self) -> None:
        self._lines: defaultdict[str, _Line] = defaultdict(_Line)
        self._threads: defaultdict[str, list[threading.Thread]] = defaultdict(list)
        self._guard = threading.Lock()
        self._is_stopping = False

    def submit(self, name: str, most: int, work: Callable[[], object], tenant: str = "") -> None:
        """Queue the work for one of the threads of this name, of which there are up to `most`."""
        with self._guard:
            if self._is_stopping:
                return
            line, threads = self._lines[name], self._threads[name]
            line.put(tenant, work)
            if len(threads) < most:
                thread = threading.Thread(target=self._serve, args=[line], name=name, daemon=True)
                thread.start()
                threads.append(thread)

    def stop(self, seconds: float) -> None:
        """Drop what is queued, and wait this long for what is running."""
        with self._guard:
            self._is_stopping = True
        running = [thread for threads in self._threads.values() for thread in threads]
        for thread in running:
            self._lines[thread.name].put("", lambda: None)  # To wake it.
        deadline = time.monotonic() + seconds
        for thread in running:
            thread.join(deadline - time.monotonic())

    def _serve(self, line: _Line) -> None:
        for work in iter(line.get, None):
            if self._is_stopping:
                return
            try:
                try:
                    work()
                finally:
                    close_old_connections()
            except Exception:
                name = threading.current_thread().name
                logger.exception("The task %s failed. It will run again.", name)
