from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memoryadmin.addresses import public_url
from memoryadmin.management.reporting import COULD_NOT_RUN, FAILED, ReportingCommand
from memoryadmin.probe import reports
from memoryadmin.probe.checks import probe
from memoryadmin.sandbox import CannotRun


class Command(ReportingCommand):
    help = "Check, in throwaway tenants, that a running server gives memory only to its owner."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        self.add_report(parser, "--junit", "JUnit XML")

    def handle(self, *, url: str | None, junit: Path | None, **options: Any) -> None:
        try:
            checks = probe(url or public_url(""))
        except CannotRun as error:
            raise CommandError(str(error), returncode=COULD_NOT_RUN) from None
        self.report(reports.table(checks), (junit, reports.junit(checks)))
        if any(check.leaks for check in checks):
            raise CommandError("A codename leaked.", returncode=FAILED)
        if any(check.blind_spots for check in checks):
            blind = "An owner could not find their own codename, so a leak could go unseen."
            raise CommandError(blind, returncode=COULD_NOT_RUN)
