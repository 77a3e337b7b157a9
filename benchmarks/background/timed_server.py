"""`memoryadmin`, noting in its data folder how long each hold of a tenant's lock lasts."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import django

import_module("memoryadmin")
django.setup()

from audit import lock  # noqa: E402
from memoryadmin.cli import main  # noqa: E402

_acquire = lock.acquire
_log = Path(os.environ["MEMORYADMIN_HOME"], "locks").open("ab", buffering=0)  # noqa: SIM115


@contextmanager
def _timed(*args: Any, **kwargs: Any) -> Iterator[Any]:
    with _acquire(*args, **kwargs) as held:
        began = time.perf_counter()
        yield held
    _log.write(b"%.1f\n" % (1000 * (time.perf_counter() - began)))  # The commit included.


lock.acquire = _timed

if __name__ == "__main__":
    main()
