"""Threads for tasks. Each task has its own, so one that is slow delays no other."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from django.db import close_old_connections

logger = logging.getLogger(__name__)


class TaskThreads:
    """Unlike a ThreadPoolExecutor's, these do not keep a process from exiting."""

    def __init__(self) -> None:
        self._queues: defaultdict[str, SimpleQueue[Any]] = defaultdict(SimpleQueue)
        self._threads: defaultdict[str, list[threading.Thread]] = defaultdict(list)
        self._guard = threading.Lock()
        self._is_stopping = False

    def submit(self, name: str, most: int, work: Callable[[], object]) -> None:
        """Queue the work for one of the threads of this name, of which there are up to `most`."""
        with self._guard:
            if self._is_stopping:
                return
            queue, threads = self._queues[name], self._threads[name]
            queue.put(work)
            if len(threads) < most:
                thread = threading.Thread(target=self._serve, args=[queue], name=name, daemon=True)
                thread.start()
                threads.append(thread)

    def stop(self, seconds: float) -> None:
        """Drop what is queued, and wait this long for what is running."""
        with self._guard:
            self._is_stopping = True
        running = [thread for threads in self._threads.values() for thread in threads]
        for thread in running:
            self._queues[thread.name].put(None)
        deadline = time.monotonic() + seconds
        for thread in running:
            thread.join(deadline - time.monotonic())

    def _serve(self, queue: SimpleQueue[Any]) -> None:
        while (work := queue.get()) and not self._is_stopping:
            try:
                try:
                    work()
                finally:
                    close_old_connections()
            except Exception:
                name = threading.current_thread().name
                logger.exception("The task %s failed. It will run again.", name)
