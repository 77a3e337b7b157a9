"""Recall and writes over HTTP against the floor, and a large store against a small one."""

import json
import random
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.speed.sample import FACTS_EACH, interleaved, query
from sentences import encoder as encoders
from tests.servers import Server, empty_database, eventually

SMALL = 1000 // FACTS_EACH
NEW_FACT = "Collects vintage fountain pens from the fifties."
TIME_UPKEEP = """
from time import perf_counter
from facts import tasks
for task in (tasks.keep_up, tasks.rescan_facts, tasks.reread_facts, tasks.extract_facts):
    task()
    started = perf_counter()
    task()
    print(task.__name__, round((perf_counter() - started) * 1000, 1), end=" ms, ")
"""


class Store:
    def __init__(self, stack: ExitStack, home: Path, people: int) -> None:
        self.people = people
        self.server = Server(home, DATABASE_URL=stack.enter_context(empty_database()))
        fill = [sys.executable, "-m", "benchmarks.speed.filling", str(people)]
        self.key = json.loads(subprocess.check_output(fill, env=self.server.environment))
        started = perf_counter()
        stack.enter_context(self.server)
        self.start_seconds = perf_counter() - started

    def connect(self) -> None:
        self.connection = HTTPConnection("127.0.0.1", self.server.port)
        chosen = random.Random(0).sample(range(self.people), min(self.people, 500))
        self.users = [f"p{number}" for number in chosen]
        self.tokens = [
            self.call("/tokens", self.key, {"user": user, "agent": "helper"})["token"]
            for user in self.users
        ]

    def call(self, path: str, secret: str, body: Any = None, method: str = "POST") -> Any:
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        self.connection.request(method, f"/api/v1{path}", json.dumps(body).encode(), headers)
        response = self.connection.getresponse()
        content = response.read()
        assert response.status < 300, content
        return json.loads(content or "null")

    def healthz(self, number: int) -> None:
        self.connection.request("GET", "/healthz")
        self.connection.getresponse().read()

    def token(self, number: int) -> str:
        return self.tokens[number % len(self.tokens)]

    def recall(self, number: int) -> None:
        self.call("/recall", self.token(number), {"query": query(number)})

    def write(self, number: int) -> None:
        body = {
            "text": NEW_FACT,
            "origin": "stated",
            "source": {"conversation": "c", "turn": number},
        }
        self.written = self.call("/facts", self.token(number), body)
        assert self.written["outcome"] == "stored", self.written

    def unwrite(self, number: int) -> None:
        self.call(f"/facts/{self.written['fact']['id']}", self.token(number), method="DELETE")

    def erase(self, number: int) -> None:
        self.receipt = self.call("/erasures", self.key, {"user": self.users[number]})

    def megabytes(self) -> float:
        """The largest of the server's processes."""
        sizes = subprocess.check_output(["ps", "-o", "rss=", "-g", str(self.server.process.pid)])
        return max(map(int, sizes.split())) / 1024


def report(scratch: Path, people: int, rounds: int) -> None:
    with ExitStack() as stack:
        large, small = (
            Store(stack, scratch / "large", people),
            Store(stack, scratch / "small", SMALL),
        )
        for store in (large, small):
            store.connect()
        _against_the_floor(small, rounds)
        _against_a_small_store(small, large, rounds)
        print(f"warm start {small.start_seconds:.1f} s; web process {small.megabytes():.0f} MB")


def _against_the_floor(store: Store, rounds: int) -> None:
    encoder = encoders.load()
    store.call("/policy", store.key, {"personal_cap": FACTS_EACH + 1}, method="PUT")
    for name, text, jobs in (
        ("recall", query, {"recall": store.recall}),
        ("write", lambda number: NEW_FACT, {"write": store.write, "undo": store.unwrite}),
    ):
        floor_jobs = {
            "healthz": store.healthz,
            "encode": lambda n, text=text: encoder.encode(text(n)),
        }
        times = interleaved(floor_jobs | jobs, rounds if name == "recall" else rounds // 5)
        floor = np.median(times["healthz"] + times["encode"])
        median, p99 = np.percentile(times[name], [50, 99])
        print(
            f"{name}: median {median / floor:.2f} and p99 {p99 / floor:.2f} times the floor "
            f"({median:.2f} ms; the floor is {floor:.2f} ms)"
        )


def _against_a_small_store(small: Store, large: Store, rounds: int) -> None:
    size = f"{large.people * FACTS_EACH:,} facts against {SMALL * FACTS_EACH:,}"
    large.connection.close()  # It has timed out meanwhile, and opens again by itself.
    times = interleaved({"small": small.recall, "large": large.recall}, rounds)
    print(f"recall with {size}: {np.median(times['large']) / np.median(times['small']):.2f} times")
    for name, store in (("small", small), ("large", large)):
        timed = store.server.run("shell", "--no-imports", "-c", TIME_UPKEEP).stdout
        print(f"upkeep with nothing due, {name} store: {timed.rstrip(', ')}")
    small.connection.close()
    large.connection.close()
    # One each: on SQLite, the rewrite that follows an erasure would hold up the next.
    erasing = [_timed(store.erase, 0) for store in (small, large)]
    print(
        f"erasing a person with {size}: {erasing[1] / erasing[0]:.2f} times ({erasing[1]:.0f} ms)"
    )
    if (file := large.server.home / "db.sqlite3").exists():
        started, receipt = perf_counter(), f"/erasures/{large.receipt['id']}"
        with large.server.api(large.key) as api:
            eventually(lambda: api.get(receipt).json().get("scrubbed_at"), seconds=1800)
        print(
            f"its bytes left {file.stat().st_size / 2**20:,.0f} MB of SQLite "
            f"in {perf_counter() - started:.0f} s"
        )


def _timed(job: Any, number: int) -> float:
    started = perf_counter()
    job(number)
    return (perf_counter() - started) * 1000
