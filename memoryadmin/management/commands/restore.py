from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.management import BaseCommand, CommandError
from django.db import connections

from accounts.errors import Problem
from audit import checkpoints
from facts.erasure import compaction
from memoryadmin import startup
from memoryadmin.management.data import has_database
from oversight import backup
from oversight.actions import export_removal


class Command(BaseCommand):
    help = "Replace the database with a backup, then apply later erasures, revocations and pauses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--yes", action="store_true", help="do not ask before replacing data")

    def handle(self, *, file: Path, yes: bool, **options: Any) -> None:
        had_journal = any(settings.JOURNAL_DIR.glob("*"))
        secrets = len(settings.SECRET_KEY_FALLBACKS)
        try:
            with backup.unpacked(file) as unpacked:
                made = f"{unpacked.made_at:%Y-%m-%d at %H:%M} UTC"
                if not yes and has_database():
                    self._confirm(made)
                backup.put_back(unpacked)
        except Problem as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename or file}: {error.strerror}.") from None
        connections.close_all()
        startup.prepare_database()
        Session.objects.all().delete()  # Some were signed out of after the backup.
        for chain_id in checkpoints.known_chains():
            checkpoints.record_restore(chain_id)
        export_removal.tidy()
        compaction.scrub_files()

        self.stdout.write(f"Restored the backup of {made}. Everyone must sign in again.")
        if had_journal:
            self.stdout.write("Later erasures, revocations and pauses have been applied again.")
        else:
            self.stderr.write(
                f"{settings.JOURNAL_DIR} was empty, so nothing later than the backup was applied. "
                "If a newer copy of the journal exists, put it there before serving."
            )
        if len(settings.SECRET_KEY_FALLBACKS) > secrets:
            self.stdout.write("The backup's secret was added. Restart any server that is running.")

    def _confirm(self, made: str) -> None:
        try:
            answer = input(f"Everything stored since {made} will be lost. Type 'yes' to go on: ")
        except EOFError:
            answer = ""
        if answer.strip().lower() != "yes":
            raise CommandError("Nothing was restored. To restore without being asked, add --yes.")
