"""Copying the whole database to a file and back, each in one transaction."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.db import connection

from accounts.errors import Problem


class SnapshotFailed(Problem):
    pass


def take(file: Path) -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            # Unlike a copy of the pages, this leaves behind the bytes of what has been erased.
            cursor.execute("VACUUM INTO %s", [str(file)])
    else:
        _run("pg_dump", "--format=custom", f"--file={file}")


def put_back(file: Path) -> None:
    """Replace everything in the database. A server that is running sees the old or the new."""
    if connection.vendor == "sqlite":
        connection.close()
        database = connection.settings_dict["NAME"]
        try:
            with closing(sqlite3.connect(file)) as old, closing(sqlite3.connect(database)) as live:
                old.backup(live)
        except sqlite3.Error as error:
            raise SnapshotFailed(
                f"SQLite could not restore into {database}: {error}. If that file is damaged, "
                "stop the server and move it away, with its -wal and -shm files."
            ) from None
        return
    script = file.with_suffix(".sql")
    options = ("--clean", "--if-exists", "--no-owner", "--no-privileges")
    _run("pg_restore", *options, f"--file={script}", str(file))
    # `--clean` alone would leave tables newer than the backup. The chain's goes first, so that
    # writes under way finish, and no more begin.
    ours = set(connection.introspection.django_table_names(only_existing=True))
    tables = ", ".join(map(connection.ops.quote_name, sorted(ours | {"audit_chain"}, key=_order)))
    _run(
        *("psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"),
        *(f"--command=DROP TABLE IF EXISTS {tables} CASCADE", f"--file={script}"),
    )


def _order(table: str) -> tuple[bool, str]:
    return table != "audit_chain", table


def _run(*command: str) -> None:
    try:
        done = subprocess.run(command, env=_environment(), capture_output=True, text=True)
    except FileNotFoundError:
        raise SnapshotFailed(f"Install PostgreSQL's client: {command[0]} was not found.") from None
    if done.returncode:
        raise SnapshotFailed(f"{command[0]} failed: {done.stderr.strip()[-1000:]}")


def _environment() -> dict[str, str]:
    """The connection, as PostgreSQL's programs read it. Arguments would show the password."""
    database = connection.settings_dict
    given = {name: database[name] for name in ("HOST", "PORT", "USER", "PASSWORD")}
    given["DATABASE"] = database["NAME"]
    for option in ("sslmode", "sslrootcert", "sslcert", "sslkey", "options", "service", "passfile"):
        given[option.upper()] = database["OPTIONS"].get(option)
    return os.environ | {f"PG{name}": str(value) for name, value in given.items() if value}
