"""Getting a task to a thread: through Redis to any worker, or within the embedded server.

A message that is lost costs a few seconds and nothing more, since the work is recorded in rows.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from celery import current_app
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError

from jobs.threads import TaskThreads

logger = logging.getLogger(__name__)

GRACE = 5  # Seconds for tasks to finish at shutdown. One that is cut short is done again later.

_embedded: TaskThreads | None = None
_waker = TaskThreads()
_to_wake: set[str] = set()


def wake(periodic_task: str) -> None:
    """Run the task once this transaction commits, and not only at its next turn."""
    transaction.on_commit(partial(_wake_aside, periodic_task))


def can_send() -> bool:
    """False where no worker is within reach, as in a command beside the embedded server."""
    return bool(settings.REDIS_URL or _embedded)


def send(task: str, *ids: str) -> None:
    """The first id, if there is any, is a tenant's."""
    if threads := _embedded:
        local = current_app.tasks[task]
        threads.submit(task, local.threads, partial(local, *ids), *ids[:1])
        return
    try:
        current_app.send_task(task, ids, retry=False, ignore_result=True)
    except OperationalError:
        logger.warning("Redis did not take the task %s. It will be sent again.", task)


@contextmanager
def running_here() -> Iterator[None]:
    """Meanwhile, what this process sends runs in its own threads."""
    global _embedded
    _embedded = threads = TaskThreads()
    try:
        yield
    finally:
        threads.stop(GRACE)
        _embedded = None


def _wake_aside(task: str) -> None:
    """In a thread, so that no request waits for Redis. Calls that pile up become one."""

    def send_once() -> None:
        _to_wake.discard(task)
        send(task)

    if can_send() and task not in _to_wake:
        _to_wake.add(task)
        _waker.submit("wake", 1, send_once)
