"""With Redis, but no worker."""

import os
import time

import pytest
import redis

from jobs.scheduler import MOST_QUEUED
from memoryadmin import celery
from tests.faults.services import Redis
from tests.servers import Server, eventually, stop


def test_readiness_and_metrics_show_that_no_task_runs(db, client, settings, tmp_path):
    settings.HOME, settings.REDIS_URL, settings.METRICS_TOKEN = tmp_path, "redis://unused", "m"

    def readiness():
        reply = client.get("/readyz")
        return reply.status_code, reply.json()["status"], reply.json()["background"]

    assert readiness() == (200, "degraded", False)
    metrics = client.get("/metrics", headers={"Authorization": "Bearer m"}).text
    assert 'timestamp_seconds{task="facts.tasks.keep_up"} 0.0' in metrics

    task = "imports.tasks.advance_imports"
    celery.app.tasks[task]()
    assert readiness() == (200, "ok", True)
    long_ago = time.time() - 2 * celery.LONGEST_SILENCE
    os.utime(tmp_path / "tasks" / task, (long_ago, long_ago))
    assert readiness() == (200, "degraded", False)


@pytest.mark.slow
def test_the_beat_keeps_to_its_own_queue_and_does_not_fill_redis(tmp_path):
    with Redis() as broker, redis.from_url(broker.url) as client:
        client.lpush("memoryadmin", *["old"] * (MOST_QUEUED + 500))
        beat = Server(tmp_path / "home", REDIS_URL=broker.url).spawn("beat")
        try:
            eventually(lambda: client.llen("memoryadmin") == MOST_QUEUED)
        finally:
            stop(beat)
        assert b"tasks" in client.lindex("memoryadmin", 0)
        assert not client.exists("celery")
