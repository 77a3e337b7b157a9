"""A throwaway deployment, and this process set up to act on its database."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

import django

from benchmarks import import_cost
from tests.faults.services import Redis
from tests.servers import Server, empty_database

LONGEST_STEP = 60 * 60


@contextmanager
def prepared(*, with_redis: bool) -> Iterator[Server]:
    """Nothing of memoryadmin's runs yet. Import its models only inside this block."""
    with ExitStack() as parts:
        folder = parts.enter_context(tempfile.TemporaryDirectory())
        environment = {
            "DATABASE_URL": parts.enter_context(empty_database()),
            "REDIS_URL": parts.enter_context(Redis()).url if with_redis else "",
            "MEMORYADMIN_LOG_LEVEL": "warning",
        }
        server = Server(Path(folder, "home"), **environment)
        os.environ.update(server.environment)
        import_module("memoryadmin")
        django.setup()
        startup = import_module("memoryadmin.startup")
        startup.prepare_database()
        parts.callback(startup.disconnect)
        yield server


def seconds_until(is_done: Callable[[], object]) -> float:
    began = time.monotonic()
    while not is_done():
        if time.monotonic() - began > LONGEST_STEP:
            sys.exit("A step took more than an hour.")
        time.sleep(0.2)
    return time.monotonic() - began


def run_import(slug: str, rows: int) -> tuple[float, float, dict[str, int]]:
    """The seconds that the deployment takes to check and to write the rows, and their outcomes."""
    from accounts.actor import Actor
    from accounts.models import Tenant
    from imports import access, actions

    operator = Actor.operator(Tenant.objects.get(slug=slug))
    data = import_cost.sample(rows, is_varied=True)
    batch = actions.upload(operator, data, agent="helper")
    this = operator.tenant.imports.filter(pk=batch.pk)
    checking = seconds_until(this.filter(status="ready").exists)
    actions.start(operator, batch.pk)
    writing = seconds_until(this.filter(status="done").exists)
    return checking, writing, access.summary(operator, batch).counts
