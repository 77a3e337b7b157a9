"""The data folder, MEMORYADMIN_HOME, and the secret in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def folder() -> Path:
    home = Path(os.environ.get("MEMORYADMIN_HOME") or "~/.memoryadmin").expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def switch_to_demo() -> None:
    """Before settings load: the demo never touches real data, wherever that is."""
    os.environ |= {"MEMORYADMIN_HOME": str(folder() / "demo"), "MEMORYADMIN_DEMO": "true"}
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)


def secret_keys() -> list[str]:
    """The server's secret, then any earlier ones. It is made on first use."""
    file = folder() / "secret"
    if not file.exists():
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as new, suppress(FileExistsError):
            new.write(secrets.token_urlsafe(48) + "\n")
            new.flush()
            os.fsync(new.fileno())
            os.link(new.name, file)  # Of several processes that start at once, one wins.
    return file.read_text().split()
