"""Granian, and what each of its web processes does as it starts.

Where processes are spawned and not forked, this is imported before Django is set up.
"""

import gc
import multiprocessing
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

# Started as needed, at 0.3 MB each. Most are for waiting in: `limits` says how many are at work.
THREADS = 512
# A recall lets go of the interpreter for every row that it reads. Beside a busy thread it would
# wait Python's usual 5 ms each time to get it back.
SWITCH_SECONDS = 0.0002
GRACE = 25  # Seconds for requests to finish at shutdown.


def free_address(host: str, port: int) -> str:
    """The host's IP address, if the port is free there. Granian would share one that is taken."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        socket.create_server(address, family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise CommandError(
            f"Cannot listen on {host} port {port}: {reason}. Choose another --port or --host."
        ) from None
    return str(address[0])


class WebServer(Granian):  # type: ignore[misc,valid-type]
    def __init__(self, host: str, port: int, workers: int, when_up: Callable[[], None]) -> None:
        super().__init__(
            "memoryadmin.wsgi:application",
            address=free_address(host, port),
            port=port,
            interface=Interfaces.WSGI,
            workers=workers,
            blocking_threads=THREADS,
            backpressure=4096,  # This counts connections, idle ones too.
            respawn_failed_workers=True,
            workers_kill_timeout=GRACE,
            log_level=LogLevels.error,
            log_dictconfig={"loggers": {"_granian": {"propagate": True}}},
        )
        self._when_up = when_up

    def run(self) -> None:
        _application()  # Forked processes share what is loaded now,
        gc.freeze()  # as long as no collection writes to it.
        self.serve(target_loader=_start_web_process, wrap_loader=False)

    def startup(self, *args: Any) -> None:
        super().startup(*args)
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.bind_addr, self.bind_addr)
        while not self.main_loop_interrupt.wait(0.02):
            with suppress(OSError), socket.create_connection((address, self.bind_port), timeout=1):
                break
        if not self.main_loop_interrupt.is_set():
            self._when_up()


def _application() -> Any:
    from memoryadmin.wsgi import application

    return application


def _start_web_process() -> Any:
    threading.Thread(target=_die_with_parent, name="orphan-guard", daemon=True).start()
    sys.setswitchinterval(SWITCH_SECONDS)
    application = _application()
    if settings.CELERY_TASK_ALWAYS_EAGER:
        from memoryadmin.operations import beat

        beat.offer()
    return application


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    while parent and os.getppid() == parent.pid:
        time.sleep(0.25)
    os._exit(1)
