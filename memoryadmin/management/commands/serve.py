from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, connection
from django.utils.module_loading import import_string

from facts.erasure import compaction
from memoryadmin import addresses, startup
from memoryadmin.operations import metrics, webserver


class Command(BaseCommand):
    help = "Migrate, then serve the API and the pages."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument(
            "--port", type=int, default=addresses.DEFAULT_PORT, help="default: %(default)s"
        )
        parser.add_argument("--workers", type=int, default=1, help="web processes; default: 1")
        parser.add_argument("--demo", action="store_true", help="serve two sample tenants")

    def handle(self, *, host: str, port: int, workers: int, demo: bool, **options: Any) -> None:
        if not 0 < port < 2**16:
            raise CommandError("--port must be from 1 to 65535.")
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        webserver.free_address(host, port)  # Before the slow steps, and again after them.
        if settings.REDIS_URL:
            startup.require_redis()
        startup.prepare_database()
        startup.prepare_model(self.stderr)
        with suppress(OSError):  # A full disk is no reason not to serve.
            addresses.note_served_at(port)
        welcome = import_string("memoryadmin.demo.welcome.prepare")() if demo else ""
        startup.disconnect()

        def announce() -> None:
            name = f"[{host}]" if ":" in host else host
            self.stdout.write(f"Serving at http://{name}:{port}\n{welcome}")
            self.stdout.flush()

        with metrics.shared_between_processes():
            webserver.WebServer(host, port, workers, when_up=announce).run()
        if connection.vendor == "sqlite":
            with suppress(DatabaseError):  # It stays due, for the next start.
                compaction.scrub_files()
            connection.close()
