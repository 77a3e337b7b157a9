"""The scheduler of Celery's beat."""

from typing import Any

from celery import beat

MOST_QUEUED = 2000


class Scheduler(beat.Scheduler):
    """While no worker runs, it drops the oldest messages, which would otherwise fill Redis.

    Nothing is lost with them, since the work is recorded in rows.
    """

    def apply_async(self, *args: Any, **kwargs: Any) -> Any:
        sent = super().apply_async(*args, **kwargs)
        redis = self.connection.default_channel.client
        redis.ltrim(self.app.conf.task_default_queue, 0, MOST_QUEUED - 1)
        return sent
