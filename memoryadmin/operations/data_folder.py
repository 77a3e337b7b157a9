"""Whether the data folder is the one that belongs with the database.

Each check returns what is wrong as a sentence, or "". A sentence names no path and no tenant,
because /readyz shows it to anyone.
"""

import os
from pathlib import Path

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db import connection

from accounts import encryption
from accounts.models import Tenant
from audit import checkpoints, recovery
from memoryadmin import home

_SHARE_IT = "Every process of a deployment needs the same data folder: check MEMORYADMIN_HOME."


def problem() -> str:
    """For a database that has its tables."""
    return unwritable() or wrong_secret() or incomplete_journal()


def unwritable() -> str:
    folders = (settings.HOME, settings.JOURNAL_DIR)
    if all(os.access(folder, os.W_OK) for folder in folders if folder.exists()):
        return ""
    return "The data folder is read-only. Every process writes to it: check its owner and mount."


def wrong_secret() -> str:
    """The first tenant decides, so that of two folders exactly one is right."""
    home.follow_secret()
    tenants = Tenant.including_erased.order_by("created_at")  # `objects` needs a migrated table.
    pepper = tenants.values_list("pepper", flat=True).first()
    if pepper is None:
        return ""
    if not home.has_secret():
        return f"The database is in use, but the data folder has no secret. {_SHARE_IT}"
    try:
        encryption.decrypt(pepper)
    except InvalidToken:
        return f"The data folder's secret does not open this database. {_SHARE_IT}"
    return ""


def incomplete_journal() -> str:
    if not recovery.incomplete_journals():
        return ""
    return (
        "The data folder's journal is behind the database, so a restore would bring back what was "
        f"erased or revoked. {_SHARE_IT} If the newest journal is lost for good, run "
        "`memoryadmin acceptjournalloss`."
    )


def belongs_to_another_database() -> str:
    """For a database that has no tables yet."""
    if not any(checkpoints.folder().glob("*.jsonl")):
        return ""
    return (
        "The database is empty, but the data folder has been used with another. Check "
        "DATABASE_URL, or run `memoryadmin restore`. To start afresh, use a new data folder."
    )


def has_tables() -> bool:
    """Asking makes no SQLite file."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    return Tenant._meta.db_table in connection.introspection.table_names()


def make_first_secret(**signal: object) -> None:
    """After migrating. A database with tenants has its secret already, wherever that is."""
    if not home.has_secret() and has_tables() and not Tenant.including_erased.exists():
        home.create_secret()
        home.follow_secret()
