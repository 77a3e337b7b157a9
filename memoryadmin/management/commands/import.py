import json
import shlex
import sys
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.actor import Actor
from accounts.errors import Problem
from accounts.models import Tenant
from audit.signing import Unproven
from database.batches import each_row
from facts.reader import reader
from imports import access, actions, columns, prerequisites
from imports.dates import DateOrder
from imports.records import MAX_BYTES
from memoryadmin import startup
from oversight.models.imports import Import, RowResult


class Command(BaseCommand):
    help = "Import a spreadsheet, a list, another product's export or a person's download."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        parser.add_argument("file", type=Path, help="or - for standard input")
        for name in ("user", "agent", "scope"):
            parser.add_argument(f"--{name}", default="", help=f"the {name} of rows that name none")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="a column that has another name in the file, such as user=customer",
        )
        parser.add_argument(
            "--dates", choices=DateOrder.values, help="the order of dates such as 05/03/2031"
        )
        parser.add_argument(
            "--one-person", action="store_true", help="no ignored column says whose a row is"
        )
        parser.add_argument(
            "--key",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="another server's public key, to trust the approvals in its downloads",
        )
        parser.add_argument("--preview", action="store_true", help="check the rows, keep nothing")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(
        self, *, tenant: str, file: Path, preview: bool, as_json: bool, **options: Any
    ) -> None:
        data = _read(file)
        startup.prepare_database()
        try:
            actor = Actor.operator(Tenant.objects.get(slug=tenant))
            defaults = {name: options[name] for name in ("user", "agent", "scope")}
            batch = actions.upload(
                actor,
                data,
                columns=columns.parse_choices(options["column"]),
                date_order=options["dates"] and DateOrder(options["dates"]),
                trusted=options["key"],
                **defaults,
            )
        except Tenant.DoesNotExist:
            raise CommandError(f"There is no tenant “{tenant}”.") from None
        except (Problem, Unproven) as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None
        try:
            if batch.possible_owners and not options["one_person"]:
                raise CommandError(
                    f"{access.owner_question(batch)} If it does, add "
                    f"--column {shlex.quote(f'user={batch.possible_owners[0]}')}. "
                    "If not, add --one-person."
                )
            self._work(actor, batch, "Checked")
            if not preview:
                self._work(actor, actions.start(actor, batch.pk, is_one_person=True), "Imported")
            counts = self._report(actor, batch, as_json)
        finally:
            actions.cancel(actor, batch.pk)  # After a preview or Ctrl-C, no row is left waiting.
        if unreadable := counts.get(RowResult.INVALID):
            missing = prerequisites.missing(actor, batch, data)
            raise CommandError(" ".join([f"{unreadable} of the rows could not be read.", *missing]))

    def _work(self, actor: Actor, batch: Import, verb: str) -> None:
        if reader().models is None:
            raise CommandError("The text models are missing, so no row can be checked.")
        while actions.advance(batch):
            summary = access.summary(actor, batch)
            self.stderr.write(f"{verb} {summary.done} of {summary.total}", style_func=str)

    def _report(self, actor: Actor, batch: Import, as_json: bool) -> dict[str, int]:
        counts = access.summary(actor, batch).counts
        lines = access.report(each_row(access.rows(actor, batch), "number", "part"))
        if as_json:
            about = {"format": batch.format, "ignored_columns": batch.ignored_columns}
            rows = [asdict(line) for line in lines]
            self.stdout.write(json.dumps(about | {"counts": counts, "rows": rows}))
            return counts
        if batch.ignored_columns:
            self.stdout.write(f"Columns ignored: {', '.join(batch.ignored_columns)}.")
        for line in lines:
            if line.explanation:
                row = f"Row {line.label}" + (f" ({line.what.lower()})" if line.what else "")
                self.stdout.write(f"{row}: {line.result.label}. {line.explanation}")
        totals = (f"{count} {RowResult(name).label.lower()}" for name, count in counts.items())
        self.stdout.write(", ".join(totals) + ".")
        return counts


def _read(file: Path) -> bytes:
    try:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"{file}: {error.strerror}.") from None
