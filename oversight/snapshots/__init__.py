"""Copying the database to a file and back. A server that is running sees the old or the new.

There is a module for each kind of database, with `take(file)` and `put_back(file)`.
"""

from importlib import import_module
from pathlib import Path

from django.db import connection

from accounts.errors import Problem


class SnapshotFailed(Problem):
    pass


def take(file: Path) -> None:
    import_module(f"{__name__}.{connection.vendor}").take(file)


def put_back(file: Path) -> None:
    import_module(f"{__name__}.{connection.vendor}").put_back(file)
