"""What the commands that test a running server share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from django.core.management import BaseCommand, CommandError

FAILED, COULD_NOT_RUN = 1, 2
STDOUT = Path("-")


class ReportingCommand(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--url", help="the server; by default its public address")

    def add_report(self, parser: ArgumentParser, flag: str, kind: str) -> None:
        told = f"write {kind} to FILE; with no FILE, print it in place of the table"
        parser.add_argument(flag, nargs="?", const=STDOUT, type=_target, metavar="FILE", help=told)

    def report(self, table: str, *others: tuple[Path | None, str]) -> None:
        printed = [text for path, text in others if path == STDOUT]
        self.stdout.write("\n".join(printed) or table)
        for path, text in others:
            if path and path != STDOUT:
                try:
                    path.write_text(f"{text}\n", encoding="utf-8")
                except OSError as error:
                    raise CommandError(str(error), returncode=COULD_NOT_RUN) from None


def _target(name: str) -> Path:
    """Checked before the run, which may be long."""
    path = Path(name)
    if path.is_dir() or not path.parent.is_dir():
        raise ArgumentTypeError(f"{name} is not a file in a folder that exists")
    return path
