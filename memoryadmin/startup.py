"""What must be true before anything is served."""

from django.conf import settings
from django.core.management import call_command
from filelock import FileLock

from audit import chain


def prepare_database() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        call_command("migrate", interactive=False, verbosity=0)
    chain.catch_up_everywhere()
