from typing import Any

from django.core.management import BaseCommand

from memoryadmin import startup
from memoryadmin.celery import app, periodic_tasks


class Command(BaseCommand):
    help = "Run a Celery worker, which does the periodic tasks. Run as many as you need."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        startup.require_redis()
        startup.prepare_database()
        startup.prepare_model(self.stderr)
        startup.disconnect()
        # Threads share one model and one pool, and leave no child behind. With one for each task
        # and one to spare, no task waits for another.
        threads = len(periodic_tasks()) + 1
        alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
        app.start(["--quiet", "worker", "--pool=threads", f"--concurrency={threads}", *alone])
