"""The embedded beat. Each periodic task has a thread, so a slow one delays no other.

Every web process offers to run it. The one that holds the data folder's lock does, and when that
process dies another takes over.
"""

import logging
import threading
import time
from collections.abc import Iterable

from django.conf import settings
from django.db import close_old_connections
from filelock import FileLock, Timeout

from memoryadmin.celery import PeriodicTask, periodic_tasks

logger = logging.getLogger(__name__)

GRACE = 5  # Seconds for tasks to finish at shutdown. One that is cut short is done again later.


def offer() -> None:
    threading.Thread(target=_run_when_free, name="beat").start()


def _run_when_free() -> None:
    lock, main = FileLock(settings.HOME / "beat.lock"), threading.main_thread()
    while main.is_alive():
        try:
            with lock.acquire(blocking=False):
                logger.info("This process runs the periodic tasks.")
                run(periodic_tasks(), as_long_as=main)
        except (Timeout, OSError):
            main.join(1)


def run(tasks: Iterable[PeriodicTask], *, as_long_as: threading.Thread) -> None:
    stop = threading.Event()
    threads = [
        threading.Thread(target=_repeat, args=(task, stop), name=task.name, daemon=True)
        for task in tasks
    ]
    for thread in threads:
        thread.start()
    as_long_as.join()
    stop.set()
    deadline = time.monotonic() + GRACE
    for thread in threads:
        thread.join(deadline - time.monotonic())


def _repeat(task: PeriodicTask, stop: threading.Event) -> None:
    while not stop.wait(task.every):
        try:
            try:
                task()
            finally:
                close_old_connections()
        except Exception:
            logger.exception("The task %s failed. It will run again.", task.name)
