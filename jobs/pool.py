"""The pool of a Celery worker: the same threads as the embedded server's."""

from functools import partial
from typing import Any

from celery.concurrency.base import BasePool, apply_target

from jobs.threads import TaskThreads

GRACE = 25  # Seconds for tasks to finish at shutdown.


class TaskPool(BasePool):
    """Celery's own pools have one queue, in which hanging webhooks would hold up an erasure."""

    body_can_be_buffer = True
    signal_safe = False

    def on_start(self) -> None:
        self._threads = TaskThreads()

    def on_stop(self) -> None:
        self._threads.stop(GRACE)

    def on_apply(self, target: Any, args: Any, kwargs: Any, **options: Any) -> None:
        name, _, request, *_ = args
        work = partial(apply_target, target, args, kwargs, **options)
        self._threads.submit(name, self.app.tasks[name].threads, work, *request["args"][:1])
