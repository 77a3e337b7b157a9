"""For commands that work on data which must be there already."""

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from accounts.models import Tenant
from memoryadmin.operations import data_folder

# A library may delete its old migrations, so only ours tell of a newer version.
_OUR_APPS = ("accounts", "audit", "conversations", "facts", "jobs", "oversight", "pages", "signin")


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


def needs_migrating() -> bool:
    """Stops if a later version has migrated the database: this one's erasures could miss data."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    if later := [".".join(key) for key in unknown if key[0] in _OUR_APPS]:
        raise CommandError(
            f"The database is from a newer memoryadmin: it has the migration {min(later)}. "
            "Install that version, or restore an earlier backup into an empty database."
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def require_migrated() -> None:
    """For commands that may run beside an older server, and so must not migrate."""
    if needs_migrating():
        raise CommandError(
            "The database is from an older memoryadmin. Back up, stop every process, and start "
            "this version's `serve` to upgrade it."
        )


def refuse_folder(problem: str) -> None:
    if problem:
        raise CommandError(f"Cannot use {settings.HOME}. {problem}")


def tenant_named(slug: str) -> Tenant:
    try:
        return Tenant.objects.select_related("chain").get(slug=slug)
    except Tenant.DoesNotExist:
        raise CommandError(f"There is no tenant named {slug}.") from None
