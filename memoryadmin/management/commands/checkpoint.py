import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from audit import checkpoints
from audit.models import Chain
from memoryadmin.management.data import require_database


class Command(BaseCommand):
    help = "Sign a checkpoint of every chain, and print them as lines to keep elsewhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument(
            "--public-key", action="store_true", help="print the key that checks the signatures"
        )
        instead.add_argument(
            "--after-restore",
            action="store_true",
            help="sign that the database was restored by other means, such as pg_restore",
        )

    def handle(self, *, public_key: bool, after_restore: bool, **options: Any) -> None:
        require_database()
        if public_key:
            self.stdout.write(checkpoints.signer().public_file.read_text())
            return
        if after_restore:
            signed = map(checkpoints.record_restore, sorted(checkpoints.known_chains()))
        else:
            signed = map(checkpoints.sign, Chain.objects.values_list("pk", flat=True))
        for statement in signed:
            self.stdout.write(json.dumps(statement))
