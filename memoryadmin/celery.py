import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from celery import Celery, Task, signals
from django.conf import settings

from memoryadmin import home

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryadmin.settings")

LONGEST_SILENCE = 60  # Seconds. Several tasks run every two.


class BackgroundTask(Task):
    """A job's task, or with `every=SECONDS` a periodic one, which a process runs once at a time."""

    every: float = 0
    threads = 2  # While a periodic task is slow, the second thread drops the runs that pile up.

    def __init__(self) -> None:
        self._running = Lock()

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        home.follow_secret()
        if not self.every:
            self.run(*args, **kwargs)
            return
        if not self._running.acquire(blocking=False):
            return
        try:
            self.run(*args, **kwargs)
        finally:
            self._running.release()
        with suppress(OSError):  # The mark is only for monitoring.
            _marks().mkdir(exist_ok=True)
            (_marks() / self.name).touch()


app = Celery("memoryadmin", task_cls=BackgroundTask)
# That put the working directory first, where someone's own `database.py` would replace ours.
sys.path.append(sys.path.pop(0))
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.worker_pool = "jobs.pool:TaskPool"
app.set_default()  # For every thread.
app.autodiscover_tasks()


def periodic_tasks() -> list[BackgroundTask]:
    app.loader.import_default_modules()
    return [task for task in list(app.tasks.values()) if getattr(task, "every", 0)]


def last_successes() -> dict[str, float]:
    """When each periodic task last finished, on any host. It is 0 for one that never has."""
    marked = {mark.name: mark.stat().st_mtime for mark in _marks().glob("*")}
    return {task.name: marked.get(task.name, 0) for task in periodic_tasks()}


def is_running() -> bool:
    """Whether the beat and a worker are both at work."""
    try:
        return time.time() - max(last_successes().values()) < LONGEST_SILENCE
    except OSError:
        return False


def _marks() -> Path:
    return settings.HOME / "tasks"


@app.on_after_finalize.connect
def _schedule(**signal: object) -> None:
    for task in periodic_tasks():  # A run that is overtaken by the next is dropped.
        app.add_periodic_task(task.every, task.s(), name=task.name, expires=task.every)


@signals.setup_logging.connect
def _keep_our_logging(**signal: object) -> None:
    """With any receiver here, Celery leaves logging as the settings have it."""
