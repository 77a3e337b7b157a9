"""The data folder, MEMORYADMIN_HOME, and the secret in it."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


def folder() -> Path:
    """Nothing is made here until there is something to keep: `verify FILE` leaves no trace."""
    return Path(os.environ.get("MEMORYADMIN_HOME") or "~/.memoryadmin").expanduser().resolve()


def make_folder() -> None:
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)


def switch_to_demo() -> None:
    """Before settings load: the demo never touches real data, wherever that is."""
    os.environ |= {"MEMORYADMIN_HOME": str(folder() / "demo"), "MEMORYADMIN_DEMO": "true"}
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)


def new_secret() -> str:
    return secrets.token_urlsafe(48)


def secret_keys() -> list[str]:
    """The server's secret, then any earlier ones.

    Without one, a throwaway lets Django start. Only the database can tell whether this is a new
    deployment or the wrong folder: see `memoryadmin.operations.data_folder`.
    """
    return _saved_keys() or [new_secret()]


def has_secret() -> bool:
    return bool(_saved_keys())


def create_secret() -> None:
    make_folder()
    with _drafted([new_secret()]) as draft, suppress(FileExistsError):
        os.link(draft, folder() / "secret")  # Of several processes that start at once, one wins.


def replace_secrets(keys: list[str]) -> None:
    with _drafted(keys) as draft:
        draft.replace(folder() / "secret")
    # The new name must be on disk before anything is encrypted under the new secret.
    directory = os.open(folder(), os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)
    follow_secret()


def follow_secret() -> None:
    """Take up a rotation by another process. Every request and task begins with this."""
    with suppress(OSError, ValueError):  # The secret in memory serves until the folder is back.
        file = f"{settings.HOME}/secret"
        status = os.stat(file)  # noqa: PTH116 - several times as fast as making a Path.
        _load_secret(file, status.st_ino, status.st_mtime_ns)


def _saved_keys() -> list[str]:
    try:
        return (folder() / "secret").read_text().split()
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, UnicodeError) as error:
        raise ImproperlyConfigured(f"Cannot read the data folder's secret: {error}") from None


@lru_cache(maxsize=1)
def _load_secret(file: str, *version: int) -> None:
    newest, *earlier = Path(file).read_text().split()
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = earlier, newest


@contextmanager
def _drafted(keys: list[str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=folder()) as scratch:
        draft = Path(scratch, "secret")
        draft.touch(mode=0o600)
        with draft.open("w") as written:
            written.writelines(f"{key}\n" for key in keys)
            written.flush()
            os.fsync(written.fileno())
        yield draft
