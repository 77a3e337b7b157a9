import json
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.management import BaseCommand, CommandError

from audit import checkpoints
from audit.proof import Report, read_statements
from audit.signing import Keyring, Unproven
from memoryadmin.management.data import require_migrated, require_tables, tenant_named
from memoryadmin.operations import data_folder
from oversight import archive
from oversight.access import verification


class Command(BaseCommand):
    help = "Check the live history and the facts, or an export. Exits 1 if anything is wrong."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group()
        what.add_argument("export", nargs="?", type=Path, help="an export; it needs no database")
        what.add_argument("--tenant", metavar="SLUG", help="one tenant's live history")
        files: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "FILE"}
        parser.add_argument("--key", **files, help="a public key to trust instead of this server's")
        parser.add_argument("--checkpoints", **files, dest="kept", help="those kept elsewhere")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(
        self, *, export: Path | None, key: list[Path], kept: list[Path], **options: Any
    ) -> None:
        try:
            keys = Keyring(key) if key else checkpoints.keyring()
            if export and not keys:
                raise CommandError("Give the server's public key with --key FILE.")
            if export:
                reports = [archive.verify(export, keys, kept)]
            else:
                reports = list(_verify_live(options["tenant"], keys, kept))
        except Unproven as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None
        if options["as_json"]:
            self.stdout.write(json.dumps([asdict(r) | {"passed": r.passed} for r in reports]))
        else:
            self.stdout.write("\n".join(map(_summary, reports)) or "There are no tenants yet.")
        if not all(report.passed for report in reports):
            raise CommandError("Verification failed.")


def _verify_live(slug: str | None, keys: Keyring, kept: list[Path]) -> Iterator[Report]:
    require_tables()
    require_migrated()
    if problem := data_folder.wrong_secret():  # Its checkpoints would be the wrong ones too.
        yield Report("data folder", problems=[problem])
    elsewhere = []
    for file in kept:
        of_file = Report(file.name)
        statements = list(read_statements(file, keys, of_file))
        of_file.count("signatures", len(statements))
        if not statements:
            of_file.fail("It holds no checkpoint that can be trusted.")
        elsewhere += statements
        yield of_file
    if slug:
        chains = {tenant_named(slug).pk}
    else:
        chains = checkpoints.known_chains() | {UUID(signed["tenant"]) for signed in elsewhere}
    for chain_id in sorted(chains):
        yield verification.verify(chain_id, keys, elsewhere)


def _summary(report: Report) -> str:
    checked = ", ".join(f"{what}: {count:,}" for what, count in report.checked.items())
    lines = [
        f"{'ok' if report.passed else 'FAILED'}  {report.name}" + (checked and f"  ({checked})")
    ]
    lines += [f"  - {problem}" for problem in report.problems]
    lines += [f"  - and {report.unlisted:,} more"] if report.unlisted else []
    lines += [f"  Note: {note}" for note in report.notes]
    return "\n".join(lines)
