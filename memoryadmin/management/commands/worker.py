from typing import Any

from django.core.management import BaseCommand

from memoryadmin import startup
from memoryadmin.celery import app


class Command(BaseCommand):
    help = "Run a Celery worker, which does the background work. Run as many as you need."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        startup.require_redis()
        startup.prepare_database()
        startup.prepare_model(self.stderr)
        startup.disconnect()
        # Its pool has threads for each task. With a limit on the messages that it holds, those
        # that wait for one task's threads would keep every other task's out.
        unlimited = "--prefetch-multiplier=0"
        alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
        app.start(["--quiet", "worker", unlimited, *alone])
