"""For commands that work on data which must be there already."""

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError

from accounts.models import Tenant
from memoryadmin.operations import data_folder


def has_database() -> bool:
    try:
        return data_folder.has_tables()
    except DatabaseError as error:
        raise CommandError(f"Could not read the database: {error}") from None


def require_tables() -> None:
    if not has_database():
        raise CommandError(
            f"There is no data yet. Check MEMORYADMIN_HOME ({settings.HOME}) and DATABASE_URL."
        )


def require_database() -> None:
    """Stop unless there is a database, and the data folder belongs with it."""
    require_tables()
    refuse_folder(data_folder.problem())


def refuse_folder(problem: str) -> None:
    if problem:
        raise CommandError(f"Cannot use {settings.HOME}. {problem}")


def tenant_named(slug: str) -> Tenant:
    try:
        return Tenant.objects.select_related("chain").get(slug=slug)
    except Tenant.DoesNotExist:
        raise CommandError(f"There is no tenant named {slug}.") from None
