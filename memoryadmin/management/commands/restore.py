from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.management import BaseCommand, CommandError
from django.db import connections
from django.utils import timezone

from accounts.errors import Problem
from audit import checkpoints
from audit.models import Event
from audit.vocabulary import Action
from facts.erasure import compaction
from memoryadmin import home, startup
from memoryadmin.management.data import has_database, refuse_folder
from memoryadmin.operations import data_folder
from oversight import backup
from oversight.actions import export_removal


class Command(BaseCommand):
    help = "Replace the database with a backup, then apply later erasures, revocations and pauses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--yes", action="store_true", help="do not ask before replacing data")

    def handle(self, *, file: Path, yes: bool, **options: Any) -> None:
        refuse_folder(data_folder.unwritable())
        began, had_journal = timezone.now(), any(settings.JOURNAL_DIR.glob("*"))
        secrets = home.secret_keys() if home.has_secret() else []
        try:
            home.make_folder()
            with backup.unpacked(file) as unpacked:
                made = f"{unpacked.made_at:%Y-%m-%d at %H:%M} UTC"
                if has_database():
                    backup.require_same_deployment(unpacked)
                    backup.require_whole_journal(unpacked)
                    if not yes:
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
        if secrets and secrets != home.secret_keys():
            self.stdout.write("The backup's secret was added to those in the data folder.")
        if Event.objects.filter(action=Action.JOURNAL_LOST, at__gte=began).exists():
            raise CommandError(
                "Part of the journal was lost after this backup was made. What was erased or "
                "revoked in that part is back: do it again before serving."
            )
        if had_journal:
            self.stdout.write("Later erasures, revocations and pauses have been applied again.")
        else:
            self.stderr.write(
                f"{settings.JOURNAL_DIR} was empty, so nothing later than the backup was applied. "
                "If a newer copy of the journal exists, put it there before serving."
            )

    def _confirm(self, made: str) -> None:
        try:
            answer = input(f"Everything stored since {made} will be lost. Type 'yes' to go on: ")
        except EOFError:
            answer = ""
        if answer.strip().lower() != "yes":
            raise CommandError("Nothing was restored. To restore without being asked, add --yes.")
