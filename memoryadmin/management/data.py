"""For commands that work on data which must be there already."""

from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection

from accounts.models import Tenant


def has_database() -> bool:
    """Whether there are tables. Asking makes no SQLite file."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    try:
        return Tenant._meta.db_table in connection.introspection.table_names()
    except DatabaseError as error:
        raise CommandError(f"Could not read the database: {error}") from None


def require_database() -> None:
    if not has_database():
        raise CommandError(
            f"There is no data yet. Check MEMORYADMIN_HOME ({settings.HOME}) and DATABASE_URL."
        )


def tenant_named(slug: str) -> Tenant:
    require_database()
    try:
        return Tenant.objects.select_related("chain").get(slug=slug)
    except Tenant.DoesNotExist:
        raise CommandError(f"There is no tenant named {slug}.") from None
