"""Copying our tables out of PostgreSQL and back, each in one ordinary transaction.

A snapshot is a COPY block for each table, as psql reads them. It holds no schema: the migrations
that it lists rebuild that. pg_dump would take other applications' objects too, needs a client that
suits the server, and leaves settings on a pooler's connections that break the next client.
"""

import re
import subprocess
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from audit import triggers
from oversight.snapshots import SnapshotFailed

Migrations = set[tuple[str, str]]

CHAINS, MIGRATIONS = "audit_chain", "django_migrations"
_CHUNK = 2**20
_HEADER = re.compile(r'COPY ((?P<schema>".+"|\w+)\.)?(?P<table>.+) \((?P<columns>.+)\) FROM stdin;')
_END = b"\\.\n"


@dataclass(frozen=True)
class _Block:
    """Where a table's rows lie in a snapshot."""

    file: Path
    columns: list[str]
    start: int
    end: int

    def chunks(self) -> Iterator[bytes]:
        with self.file.open("rb") as snapshot:
            snapshot.seek(self.start)
            while chunk := snapshot.read(min(_CHUNK, self.end - snapshot.tell())):
                yield chunk


def take(file: Path) -> None:
    with _explaining_failure():
        tables = _tables_after(_applied())
        with _long_transaction() as cursor, file.open("wb") as snapshot:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            cursor.execute("SET LOCAL extra_float_digits = 3")  # Some hosts round by default.
            cursor.execute(f"LOCK TABLE {_listed(tables)} IN ACCESS SHARE MODE")
            for table in tables:
                cursor.execute(f"SELECT * FROM {_listed([table])} LIMIT 0")
                what = _with_columns(table, [column.name for column in cursor.description])
                snapshot.write(f"COPY {what} FROM stdin;\n".encode())
                with cursor.copy(f"COPY {what} TO STDOUT") as rows:
                    snapshot.writelines(rows)
                snapshot.write(_END)


def put_back(file: Path) -> None:
    with _explaining_failure():
        blocks = _blocks(_as_text(file))
        wanted, applied = _listed_in(blocks[MIGRATIONS]), _applied()
        tables, present = _tables_after(wanted), _tables_after(applied) if applied else []
        if missing := set(tables) - set(blocks):
            raise SnapshotFailed(f"The backup lacks the table {min(missing)}.")
        with _long_transaction() as cursor:
            if present:
                cursor.execute(f"LOCK TABLE {_listed(present)}")
            if wanted != applied:
                if present:  # No CASCADE: that would take another application's views with it.
                    cursor.execute(f"DROP TABLE {_listed(present)}")
                _migrate(wanted)
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # Migrations make some immediate.
            triggers.lift()
            cursor.execute(f"TRUNCATE {_listed(tables)}")
            for table in tables:
                _load(cursor, table, blocks[table])
            connection.check_constraints()
            triggers.install()
            cursor.execute(f"ANALYZE {_listed(tables)}")


def _load(cursor: Any, table: str, block: _Block) -> None:
    with cursor.copy(f"COPY {_with_columns(table, block.columns)} FROM STDIN") as rows:
        for chunk in block.chunks():
            rows.write(chunk)
    for sequence in connection.introspection.get_sequences(cursor, table):
        # Only ever forwards, because a rollback does not undo setval.
        cursor.execute(
            f"SELECT setval(%(name)s, greatest(nextval(%(name)s), "
            f"max({_listed([sequence['column']])}))) FROM {_listed([table])}",
            {"name": _listed([sequence["name"]])},
        )


def _applied() -> Migrations:
    return set(MigrationLoader(connection).applied_migrations)


def _listed_in(block: _Block) -> Migrations:
    rows = (line.split("\t") for line in b"".join(block.chunks()).decode().splitlines())
    app, name = block.columns.index("app"), block.columns.index("name")
    return {(row[app], row[name]) for row in rows}


def _tables_after(migrations: Migrations) -> list[str]:
    """The tables that these migrations make. The chains' is first, as every writer locks it."""
    loader = MigrationLoader(None)
    if unknown := migrations - set(loader.disk_migrations):
        raise SnapshotFailed(
            f"The migration {'.'.join(min(unknown))} is not one of this version's. It is from a "
            "newer memoryadmin, or from another Django application that needs a schema of its own."
        )
    state = loader.project_state([key for key in loader.graph.nodes if key in migrations])
    tables = {model._meta.db_table for model in state.apps.get_models(include_auto_created=True)}
    return sorted(tables | {MIGRATIONS}, key=lambda table: (table != CHAINS, table))


def _migrate(wanted: Migrations) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in wanted]
    executor.migrate([], plan)


def _as_text(file: Path) -> Path:
    """Releases up to 0.2.0 backed up with pg_dump. pg_restore prints those as COPY blocks."""
    with file.open("rb") as snapshot:
        if snapshot.read(5) != b"PGDMP":
            return file
    text = file.with_suffix(".sql")
    command = ["pg_restore", "--data-only", f"--file={text}", str(file)]
    try:
        subprocess.run(command, capture_output=True, text=True, check=True)
    except FileNotFoundError:
        raise SnapshotFailed("This backup needs pg_restore. Install PostgreSQL's client.") from None
    except subprocess.CalledProcessError as error:
        raise SnapshotFailed(f"pg_restore failed: {error.stderr.strip()[-1000:]}") from None
    return text


def _blocks(file: Path) -> dict[str, _Block]:
    """The blocks by table. Of a dump of several schemas, those of ours."""
    schemas: dict[str | None, dict[str, _Block]] = {}
    with file.open("rb") as snapshot:
        for line in snapshot:
            if header := _HEADER.match(line.decode(errors="replace")):
                start = snapshot.tell()
                end = start + sum(map(len, iter(lambda: snapshot.readline() or _END, _END)))
                columns = [name.strip('"') for name in header["columns"].split(", ")]
                of_schema = schemas.setdefault(header["schema"], {})
                of_schema[header["table"].strip('"')] = _Block(file, columns, start, end)
    ours = {name: blocks for name, blocks in schemas.items() if {CHAINS, MIGRATIONS} <= {*blocks}}
    if len(ours) == 1:
        return ours.popitem()[1]
    with connection.cursor() as cursor:
        [current] = cursor.execute("SELECT quote_ident(current_schema())").fetchone()
    if current not in ours:
        raise SnapshotFailed(f"The backup has no memoryadmin tables for the schema {current}.")
    return ours[current]


@contextmanager
def _long_transaction() -> Iterator[Any]:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL statement_timeout = 0")
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield cursor


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, psycopg.Error) as error:
        raise SnapshotFailed(f"PostgreSQL refused, and nothing in it changed: {error}") from None


def _with_columns(table: str, columns: Collection[str]) -> str:
    return f"{_listed([table])} ({_listed(columns)})"


def _listed(names: Collection[str]) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)
