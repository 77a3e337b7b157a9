from typing import Any

from django.core.management import BaseCommand

from memoryadmin import startup
from memoryadmin.celery import app


class Command(BaseCommand):
    help = "Run Celery's beat, which tells the workers when each periodic task is due. Run one."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        startup.require_redis()
        app.start(["--quiet", "beat"])
