from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from memoryadmin.management.data import require_database
from oversight import backup
from oversight.snapshots import SnapshotFailed


class Command(BaseCommand):
    help = "Write the database, the journal and the keys to one file. Safe while serving."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "target", metavar="file", help="a new file, or a folder for a dated one"
        )

    def handle(self, *, target: str | Path, **options: Any) -> None:
        require_database()
        file = Path(target)
        if str(target).endswith("/") and not file.is_dir():
            raise CommandError(f"There is no folder {target}.")
        if file.is_dir():
            file /= f"memoryadmin-{timezone.now():%Y%m%d-%H%M%S}.zip"
        if file.exists():
            raise CommandError(f"{file} exists. Choose a new name.")
        try:
            backup.back_up(file)
        except SnapshotFailed as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {file} ({filesizeformat(file.stat().st_size)}).")
        self.stdout.write("It holds people's memory and the server's keys, unencrypted.")
