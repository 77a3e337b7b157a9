"""What one piece of work costs: time, queries, its longest write lock and its extra memory."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from django.db import connection, transaction

from benchmarks.speed.sample import Clock


@dataclass(frozen=True)
class Cost:
    ms: float
    lock_ms: float
    megabytes: float
    queries: int


def cost_of(work: Callable[[], object], clock: Clock) -> Cost:
    queries = 0

    def count(execute: Callable[..., object], *arguments: object) -> object:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    ctypes.CDLL(None).malloc_trim(0)  # Or memory that was freed earlier would hide the need.
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
    before = _peak_megabytes()
    with connection.execute_wrapper(count), _transactions(clock) as held:
        began = clock()
        work()
        seconds = clock() - began
    megabytes = max(_peak_megabytes() - before, 0)
    return Cost(seconds * 1000, max(held, default=0) * 1000, megabytes, queries)


@contextmanager
def _transactions(clock: Clock) -> Iterator[list[float]]:
    """The length of each outermost transaction, with its commit."""
    enter, leave = transaction.Atomic.__enter__, transaction.Atomic.__exit__
    lengths: list[float] = []
    open_blocks: list[list[float]] = []

    def entered(block: transaction.Atomic) -> None:
        enter(block)
        open_blocks.append(times := [clock()])
        if len(open_blocks) == 1:  # Before any work that was left for after the commit.
            transaction.on_commit(lambda: times.append(clock()))

    def left(block: transaction.Atomic, *error: object) -> None:
        times = open_blocks.pop()
        leave(block, *error)
        if not open_blocks:
            lengths.append([*times, clock()][1] - times[0])

    with patch.multiple(transaction.Atomic, __enter__=entered, __exit__=left):
        yield lengths


def _peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
