"""Recalls beside heavy requests, and chat turns from many clients, on a real server.

python -m benchmarks.speed.under_load [PATTERN]    # TEST_DATABASE_URL for PostgreSQL
"""

import json
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count
from typing import Any

from benchmarks.speed import process

# isort: split
import numpy as np

from benchmarks.speed.features import LARGEST, Request
from benchmarks.speed.over_http import ERRANDS, REPLY
from benchmarks.speed.sample import WARM_UP, query, table, timed
from benchmarks.speed.store import FACTS_OF_ANA, Store
from tests.servers import Server

SECONDS = 3  # A heavy request is sent again and again for at least this long.
TURN_SECONDS = 20  # Twice the period at which new turns are encoded, so that this work counts.
CLIENTS = 16
WRITERS = 8


class Caller:
    """One connection. It takes far less CPU from the server than httpx would."""

    def __init__(self, server: Server, secret: str) -> None:
        self.connection = HTTPConnection("127.0.0.1", server.port, timeout=300)
        self.headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}

    def send(self, method: str, path: str, content: bytes) -> None:
        self.connection.request(method, path, content, self.headers)
        reply = self.connection.getresponse()
        body = reply.read()
        assert reply.status < 300 or reply.status == 422, body

    def post(self, path: str, **body: Any) -> None:
        self.send("POST", f"/api/v1{path}", json.dumps(body).encode())

    def recall(self, number: int) -> None:
        self.post("/recall", query=query(number))

    def turn(self, number: int) -> None:
        asked = ERRANDS[number % len(ERRANDS)].format(number)
        self.post("/recall", query=asked, conversation="chat")
        said = [{"role": "user", "content": asked}, {"role": "assistant", "content": REPLY}]
        self.post("/learn", conversation="chat", messages=said)


def repeat(job: Callable[[int], object], seconds: float) -> list[float]:
    """Milliseconds for each time."""
    ends, numbers, times = time.monotonic() + seconds, count(time.time_ns() % 10**6), []
    while time.monotonic() < ends:
        times.append(timed(job, next(numbers)))
    return times


def recalls_beside(caller: Caller, *others: Callable[[], object]) -> list[float]:
    with ThreadPoolExecutor(len(others)) as pool:
        work, times = [pool.submit(other) for other in others], []
        while not all(each.done() for each in work):
            times.append(timed(caller.recall, len(times)))
    for each in work:
        each.result()
    return times


def report_neighbours(server: Server, quiet: Store, loud: Store, pattern: str) -> None:
    caller, rows = Caller(server, quiet.ana.secret), []
    median = float(np.median(repeat(caller.recall, SECONDS)[WARM_UP:]))

    def add_row(name: str, *others: Callable[[], object]) -> None:
        caller.connection.close()  # It may have timed out, and opens again by itself.
        times = recalls_beside(caller, *others)
        rows.append((name, *(f"{ms / median:.1f}" for ms in np.percentile(times, [50, 99]))))

    def sending(request: Request) -> Callable[[], object]:
        sender = Caller(server, (loud.app if request.role == "app_key" else loud.ana).secret)
        content = request.content
        return lambda: repeat(lambda _: sender.send(request.method, request.path, content), SECONDS)

    def writing(person: str) -> Callable[[], object]:
        writer, text = Caller(server, quiet.token(person).secret), query(0)
        path = "/conversations/c/turns"
        return lambda: repeat(lambda _: writer.post(path, role="user", text=text), SECONDS)

    add_row(f"{WRITERS} writers of its own tenant", *(writing(f"w{n}") for n in range(WRITERS)))
    for name in filter(re.compile(pattern).search, LARGEST):
        if isinstance(request := LARGEST[name](loud), Request):
            add_row(name, sending(request))
    print(f"A quiet recall takes {median:.1f} ms.\n")
    table(("A recall beside", "Median, in quiet medians", "p99"), rows)


def report_turns(server: Server, store: Store) -> None:
    tokens = [store.token(p.external_id).secret for p in store.add_people(CLIENTS, FACTS_OF_ANA)]

    def rate(clients: int, seconds: float) -> float:
        callers, began = [Caller(server, token) for token in tokens[:clients]], time.monotonic()
        with ThreadPoolExecutor(clients) as pool:
            turns = sum(map(len, pool.map(lambda caller: repeat(caller.turn, seconds), callers)))
        return turns / (time.monotonic() - began)

    rate(CLIENTS, 1)
    one, many = rate(1, TURN_SECONDS), rate(CLIENTS, TURN_SECONDS)
    head = ("Chat turns a second: one client", f"{CLIENTS} clients", "Ratio")
    table(head, [(f"{one:.0f}", f"{many:.0f}", f"{many / one:.2f}")])


def main(pattern: str = "") -> None:
    quiet, loud = Store("quiet"), Store("loud")
    quiet.add_facts([quiet.original.scope], FACTS_OF_ANA)
    loud.grow(1)
    with Server(process.HOME, DATABASE_URL=process.DATABASE_URL) as server:
        report_neighbours(server, quiet, loud, pattern)
    with Server(process.HOME, "--workers", "2", DATABASE_URL=process.DATABASE_URL) as server:
        report_turns(server, quiet)


if __name__ == "__main__":
    main(*sys.argv[1:])
