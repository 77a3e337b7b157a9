"""The facts and requests that every measurement uses, and how times are taken."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from time import perf_counter

import numpy as np

_LINES = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
_ROWS = [[cell.strip() for cell in line.split("|")] for line in _LINES if line and line[0] != "#"]

FACTS_EACH = 50
TEXTS = [row[1] for row in _ROWS]
QUERIES = [request for row in _ROWS for request in row[2:] if len(request.split()) > 3]
WARM_UP = 30

Clock = Callable[[], float]


def interleaved(
    jobs: Mapping[str, Callable[[int], object]],
    rounds: int,
    warm_up: int = WARM_UP,
    clock: Clock = perf_counter,
) -> dict[str, np.ndarray]:
    """Milliseconds for each job. They take turns, so that all meet the same machine."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for number in range(warm_up + rounds):
        for name, job in jobs.items():
            times[name].append(timed(job, number, clock=clock))
    return {name: np.array(taken[warm_up:]) for name, taken in times.items()}


def timed(job: Callable[..., object], *arguments: object, clock: Clock = perf_counter) -> float:
    started = clock()
    job(*arguments)
    return (clock() - started) * 1000


def query(number: int) -> str:
    return QUERIES[number % len(QUERIES)]


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints it as Markdown."""
    head_line, *lines = (f"| {' | '.join(cells)} |" for cells in (head, *rows))
    print(head_line, "|---" * len(head) + "|", *lines, "", sep="\n", flush=True)
