"""Times every feature at a usual size and at ten times that, and the largest inputs. On Linux.

python -m benchmarks.speed.every_feature [--cpu] [PATTERN]    # TEST_DATABASE_URL for PostgreSQL
"""

import argparse
import gc
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from copy import copy
from functools import partial
from statistics import median_low

from benchmarks.speed import process  # noqa: F401

# isort: split
from django.db import transaction

from audit import journal
from benchmarks.speed.features import LARGEST, READS, USES, Feature, Request
from benchmarks.speed.gauges import Cost, cost_of
from benchmarks.speed.sample import Clock, table
from benchmarks.speed.store import Store
from tests.routes import CREDENTIALS, EVERYONE

TRIES, ENOUGH_MS = 3, 400
FINEST_MS = 1  # A virtual machine's CPU clock may stand still for a short request.
PATIENCE = 15  # In seconds of CPU, for one feature at one size.
MOST_LOCK_MS, MOST_MEGABYTES, MOST_GROWTH = 100, 100, 2


class TooSlow(BaseException):
    """Not an `Exception`, which the server would answer with a 500 or try again after."""


def send(store: Store, request: Request) -> None:
    caller = store.caller(request.role)
    if request.method == "GET":
        response = caller.get(request.path)
    elif request.role in CREDENTIALS:
        response = caller.generic(request.method, request.path, request.content, "application/json")
    else:
        response = caller.post(request.path, request.body)
    for _piece in response:  # A download is made as it is read.
        pass
    # 422 is the gate's refusal.
    assert response.status_code < 400 or response.status_code == 422, (request.path, response)


def measure(store: Store, name: str, feature: Feature, clock: Clock) -> Cost:
    """The median time and lock of a few tries, and the most memory."""
    costs: list[Cost] = []
    with _undone(store) if name in READS else nullcontext():
        while len(costs) < TRIES and sum(cost.ms for cost in costs) < ENOUGH_MS:
            if not (costs and name in READS):
                use = feature(store)
            costs.append(cost_of(_work(store, use), clock))
    cost = Cost(
        max(median_low(each.ms for each in costs), FINEST_MS),
        median_low(each.lock_ms for each in costs),
        max(each.megabytes for each in costs),
        costs[-1].queries,
    )
    print(f"{name}, at {store.scale}: {cost.ms:.0f} ms", *_figures(cost), file=sys.stderr)
    return cost


def _work(store: Store, use: Request | Callable[[], object]) -> Callable[[], object]:
    return partial(send, store, use) if isinstance(use, Request) else use


@contextmanager
def _undone(store: Store) -> Iterator[None]:
    """To have something to show, a page's row may erase or pause. The next must not meet that."""
    size = journal.size(store.tenant.pk)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    if journal.size(store.tenant.pk) > size:
        os.truncate(journal.path(store.tenant.pk), size)


def _misses(name: str, cost: Cost, growth: float = 1) -> str:
    is_page = (name in READS and "api:" not in name) or name.startswith("page: read")
    missed = {
        "lock": cost.lock_ms > MOST_LOCK_MS,
        "memory": cost.megabytes > MOST_MEGABYTES,
        "growth": is_page and growth > MOST_GROWTH,
    }
    return ", ".join(target for target, is_missed in missed.items() if is_missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only features that match it")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    arguments = parser.parse_args()
    clock = time.thread_time if arguments.cpu else time.perf_counter

    store = Store("benchmark")
    for role in EVERYONE:
        store.caller(role)
    gc.freeze()  # As the server does.

    def costs(features: dict[str, Feature]) -> dict[str, Cost]:
        found = {}
        for name in filter(re.compile(arguments.pattern).search, features):
            signal.setitimer(signal.ITIMER_PROF, PATIENCE)
            try:  # A copy, since a scene remembers rows that `_undone` takes back.
                found[name] = measure(copy(store), name, features[name], clock)
            except (Exception, TooSlow) as error:  # noqa: BLE001 - one row must not cost the whole run.
                failed[name] = error
                print(f"{name}, at {store.scale}: {error!r}", file=sys.stderr)
            signal.setitimer(signal.ITIMER_PROF, 0)
        return found

    signal.signal(signal.SIGPROF, _give_up)
    failed: dict[str, BaseException] = {}
    store.grow(1)
    unit = measure(store, "REST recall", USES["REST recall"], clock).ms
    usual = costs(READS | USES)
    store.grow(10)
    tenfold, largest = costs(READS | USES), costs(LARGEST)

    rows, quiet = [], []
    for name in (name for name in tenfold if name not in failed):
        cost = tenfold[name]
        growth = cost.ms / usual[name].ms
        missed = _misses(name, cost, growth)
        if name in READS and not missed and growth <= MOST_GROWTH:
            quiet.append(growth)
        else:
            times = (f"{usual[name].ms / unit:.1f}", f"{growth:.1f}")
            rows.append((name, *times, *_figures(cost), missed))
    print(f"A recall at the usual size takes {unit:.1f} ms.\n")
    figures = ("Queries", "Longest lock, ms", "Extra memory, MB", "Misses")
    table(("Feature", "Usual, in recalls", "Tenfold over usual", *figures), rows)
    print(f"The other {len(quiet)} reads miss nothing, and cost at most twice as much.\n")
    rows = [(n, f"{c.ms / unit:.0f}", *_figures(c), _misses(n, c)) for n, c in largest.items()]
    table(("Largest input", "In recalls", *figures), rows)
    if failed:
        sys.exit("\n".join(f"Not measured: {name}: {error!r}" for name, error in failed.items()))


def _give_up(*signalled: object) -> None:
    raise TooSlow(f"over {PATIENCE} s of CPU")


def _figures(cost: Cost) -> tuple[str, ...]:
    return f"{cost.queries:,}", f"{cost.lock_ms:,.0f}", f"{cost.megabytes:.0f}"


if __name__ == "__main__":
    main()
