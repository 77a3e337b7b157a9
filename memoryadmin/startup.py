"""What must be true before anything is served."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.core.management.base import OutputWrapper
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from audit import recovery
from facts import reader
from sentences.models.published import ModelUnavailable

MIGRATION_LOCK = int.from_bytes(b"memadmin")

NO_MODEL = """\
The models could not be loaded: {error}
Starting without them: recall matches words only, agents' writes are held, and other writes wait.
Check the network or MEMORYADMIN_MODELS, then start again."""


def prepare_database() -> None:
    """Migrate, and catch up with the journal. Any number of processes may do this at once."""
    try:
        with _migrating_alone():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", interactive=False, verbosity=0)
            else:  # Permissions and triggers, in case the last migration was cut short of them.
                emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
        recovery.catch_up_everywhere()
    except (DatabaseError, OSError) as error:
        raise CommandError(f"Cannot prepare the database or {settings.HOME}: {error}") from None


def prepare_model(stderr: OutputWrapper) -> None:
    """Fetch the models if need be. One process does; the others wait."""
    with FileLock(settings.HOME / "model.lock"):
        try:
            reader.fetch_model()
        except ModelUnavailable as error:
            stderr.write(NO_MODEL.format(error=error))
        reader.reader()


def require_redis() -> None:
    if not settings.REDIS_URL:
        raise CommandError("Set REDIS_URL. Without it, `serve` runs the periodic tasks itself.")
    if trouble := redis_trouble():
        raise CommandError(f"Cannot reach Redis. Check REDIS_URL.\n{trouble}")


def redis_trouble() -> str:
    from redis import RedisError

    try:
        cache.get("ping")
    except (RedisError, ValueError) as error:
        return str(error)
    return ""


def disconnect() -> None:
    """Before a fork: no connection, and no pool with its threads, survives one."""
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def _migrating_alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    backend: Any = connection
    try:  # Not from the pool, which would wait and then hide the reason.
        direct = backend.Database.connect(**backend.get_connection_params(), autocommit=True)
    except backend.Database.Error as error:
        raise CommandError(f"Cannot reach PostgreSQL. Check DATABASE_URL.\n{error}") from None
    with direct:
        direct.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield
