from argparse import ArgumentParser
from typing import Any

from celery import beat
from django.conf import settings
from django.core.management import BaseCommand
from django.db import connections
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import Interfaces

from facts import reader
from memoryadmin import addresses, celery_app, startup
from sentences.encoder import EncoderUnavailable


class Command(BaseCommand):
    help = "Migrate, then serve the API and the pages."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=addresses.DEFAULT_PORT)
        parser.add_argument("--demo", action="store_true", help="serve two sample tenants")

    def handle(self, *, host: str, port: int, demo: bool, **options: Any) -> None:
        startup.prepare_database()
        try:
            reader.fetch_model()
        except EncoderUnavailable as error:
            self.stderr.write(f"The sentence model is unavailable ({error}).")
        addresses.note_served_at(port)
        if demo:
            self.stdout.write(import_string("memoryadmin.demo.welcome.prepare")())
        self.stdout.write(f"Serving at {addresses.local_url(port)}")
        self.stdout.flush()
        connections.close_all()
        server = Granian(
            "memoryadmin.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            blocking_threads=8,
            log_enabled=False,
        )
        server.serve(target_loader=_load, wrap_loader=False)


def _load() -> Any:
    from memoryadmin.wsgi import application

    reader.reader()
    if settings.CELERY_TASK_ALWAYS_EAGER:
        celery_app.finalize()
        beat.EmbeddedService(celery_app, thread=True).start()
    return application
