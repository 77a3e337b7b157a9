import sqlite3
from contextlib import closing
from pathlib import Path

from django.db import connection

from oversight.snapshots import SnapshotFailed


def take(file: Path) -> None:
    with connection.cursor() as cursor:
        # Unlike a copy of the pages, this leaves behind the bytes of what has been erased.
        cursor.execute("VACUUM INTO %s", [str(file)])


def put_back(file: Path) -> None:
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
