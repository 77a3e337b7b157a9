from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from filelock import FileLock

from accounts.errors import Problem
from memoryadmin import home, startup
from memoryadmin.management.data import require_database
from memoryadmin.operations import rotation


class Command(BaseCommand):
    help = "Make a new server secret, and encrypt stored values under it. Servers keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--forget-earlier",
            action="store_true",
            help="make no new secret; remove the earlier ones, which ends the sign-ins they made",
        )

    def handle(self, *, forget_earlier: bool, **options: Any) -> None:
        require_database()
        startup.prepare_database()
        try:
            with FileLock(settings.HOME / "secret.lock"):
                self.stdout.write(self._forget() if forget_earlier else self._rotate())
        except Problem as error:
            raise CommandError(f"{error} Every earlier secret has been kept.") from None
        except OSError as error:
            raise CommandError(f"Could not write to {settings.HOME}: {error.strerror}.") from None

    def _rotate(self) -> str:
        home.replace_secrets([home.new_secret(), *home.secret_keys()])
        count = rotation.reencrypt_everything()
        return (
            f"A new secret is in use. Values encrypted under it: {count:,}.\n"
            "Make a backup. Later, remove the earlier secrets with --forget-earlier."
        )

    def _forget(self) -> str:
        home.follow_secret()
        rotation.reencrypt_everything()  # A request under way may have encrypted with the old one.
        newest, *earlier = home.secret_keys()
        home.replace_secrets([newest])
        return f"Earlier secrets removed: {len(earlier)}."
