"""The embedded beat and worker. They run the same tasks as Celery's, in the same threads.

Every web process offers to run them. The one that holds the data folder's lock does, and when that
process dies another takes over.
"""

import logging
import threading
import time
from collections.abc import Iterable

from django.conf import settings
from filelock import FileLock, Timeout

from jobs import sending
from memoryadmin.celery import BackgroundTask, periodic_tasks

logger = logging.getLogger(__name__)

TICK = 0.25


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


def run(tasks: Iterable[BackgroundTask], *, as_long_as: threading.Thread) -> None:
    due = {task: time.monotonic() + task.every for task in tasks}
    with sending.running_here():
        while as_long_as.is_alive():
            for task, at in due.items():
                if at <= time.monotonic():
                    due[task] = time.monotonic() + task.every
                    sending.send(task.name)
            as_long_as.join(TICK)
