from typing import Any

from django.core.management import BaseCommand, CommandError

from audit import recovery
from memoryadmin.management.data import refuse_folder, require_tables
from memoryadmin.operations import data_folder


class Command(BaseCommand):
    help = "Carry on with a journal that has lost entries. The loss is recorded in the history."

    def handle(self, **options: Any) -> None:
        require_tables()
        refuse_folder(data_folder.unwritable() or data_folder.wrong_secret())
        if not (chains := recovery.incomplete_journals()):
            raise CommandError("The journal is whole. Nothing was changed.")
        for chain_id in chains:
            recovery.accept_loss(chain_id)
        self.stdout.write(
            f"Recorded the loss for {len(chains):,} of the tenants. Make a backup now: restoring "
            "an earlier one could bring back what was erased or revoked after it."
        )
