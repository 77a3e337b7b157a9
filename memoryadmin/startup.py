"""What must be true before anything is served."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.core.management.base import OutputWrapper
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection
from filelock import FileLock

from audit import recovery
from facts import reader
from memoryadmin import home
from memoryadmin.management.data import needs_migrating, refuse_folder
from memoryadmin.operations import data_folder
from memoryadmin.settings import environment
from sentences.models.published import ModelUnavailable

logger = logging.getLogger(__name__)

MIGRATION_LOCK = int.from_bytes(b"memadmin")
_TRY_LOCK = "SELECT pg_try_advisory_xact_lock(%s)"
_RETRY_SECONDS = 0.25
_QUIET_ATTEMPTS = 20

NO_MODEL = """\
The models could not be loaded: {error}
Starting without them: recall matches words only, agents' writes are held, and other writes wait.
Check the network or MEMORYADMIN_MODELS, then start again."""


def prepare_database() -> None:
    """Check the data folder, migrate, and catch up with the journal.

    Any number of processes may do this at once.
    """
    for name, meant in environment.misspelt():
        logger.warning("%s is not a setting, and is ignored. Did you mean %s?", name, meant)
    try:
        refuse_folder(data_folder.unwritable())
        home.make_folder()
        with _migrating_alone():
            if data_folder.has_tables():  # First, because migrations use the secret.
                refuse_folder(data_folder.problem())
            else:
                refuse_folder(data_folder.belongs_to_another_database())
            if needs_migrating():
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
        for attempt in count():
            # A transaction's lock ends with it. A session's would stay on a pooler's connection.
            with connection.wrap_database_errors, direct.transaction():
                direct.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                [has_lock] = direct.execute(_TRY_LOCK, [MIGRATION_LOCK]).fetchone()
                if has_lock:
                    yield
                    return
            if attempt == _QUIET_ATTEMPTS:
                logger.warning("Waiting for another process to finish migrating the database.")
            time.sleep(_RETRY_SECONDS)  # Outside a transaction, so that it holds no pooled place.
