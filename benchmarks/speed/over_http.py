"""Recall and writes over HTTP against the floor, and a large store against a small one."""

import json
import random
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed.floor import FloorEncoder
from benchmarks.speed.sample import FACTS_EACH, interleaved, query, table, timed
from tests.servers import Server, empty_database

SMALL = 1000 // FACTS_EACH
NEW_FACT = "Collects vintage fountain pens from the fifties."
ERRANDS = (
    "Find me a flight to Berlin for under {} euros.",
    "What can I cook for dinner in {} minutes?",
    "Explain what goes wrong on line {} of this script.",
)
REPLY = "Here are three options, with the quickest first. Tell me which one suits you best."


class Store:
    def __init__(self, stack: ExitStack, home: Path, people: int) -> None:
        self.people = people
        self.server = Server(home, DATABASE_URL=stack.enter_context(empty_database()))
        self.key = self.run("filling", str(people))

    def run(self, module: str, *arguments: str) -> Any:
        command = [sys.executable, "-m", f"benchmarks.speed.{module}", *arguments]
        return json.loads(subprocess.check_output(command, env=self.server.environment))

    def serve(self, stack: ExitStack) -> None:
        self.start_seconds = timed(stack.enter_context, self.server) / 1000
        self.connection = HTTPConnection("127.0.0.1", self.server.port)
        chosen = random.Random(0).sample(range(self.people), min(self.people, 500))
        self.tokens = [
            self.call("/tokens", self.key, {"user": f"p{number}", "agent": "helper"})["token"]
            for number in chosen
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

    def turn(self, number: int) -> None:
        """A recall that reads the turns so far, and an exchange with nothing to learn."""
        token, asked = self.token(number), ERRANDS[number % len(ERRANDS)].format(number)
        self.call("/recall", token, {"query": asked, "conversation": "chat"})
        said = [{"role": "user", "content": asked}, {"role": "assistant", "content": REPLY}]
        learned = self.call("/learn", token, {"conversation": "chat", "messages": said})
        assert not learned["outcomes"], learned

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
        with ExitStack() as serving:
            small.serve(serving)
            _against_the_floor(small, rounds)
            large.serve(serving)
            _against_a_small_store(small, large, rounds)
            print(f"warm start {large.start_seconds:.1f} s; web process {large.megabytes():.0f} MB")
        _jobs(small, large)


def _against_the_floor(store: Store, rounds: int) -> None:
    encoder, rows = FloorEncoder(), []
    store.call("/policy", store.key, {"personal_cap": FACTS_EACH + 1}, method="PUT")
    for name, text, jobs in (
        ("recall", query, {"recall": store.recall}),
        ("turn", lambda number: ERRANDS[number % len(ERRANDS)], {"turn": store.turn}),
        ("write", lambda number: NEW_FACT, {"write": store.write, "undo": store.unwrite}),
    ):
        floor_jobs = {
            "healthz": store.healthz,
            "encode": lambda n, text=text: encoder.encode(text(n)),
        }
        times = interleaved(floor_jobs | jobs, rounds if name == "recall" else rounds // 5)
        floor = np.median(times["healthz"] + times["encode"])
        median, p99 = np.percentile(times[name], [50, 99])
        rows.append((name, f"{median / floor:.1f}", f"{p99 / floor:.1f}", f"{floor:.1f}"))
    table(("In floors", "Median", "p99", "The floor, ms"), rows)


def _against_a_small_store(small: Store, large: Store, rounds: int) -> None:
    size = f"{large.people * FACTS_EACH:,} facts against {SMALL * FACTS_EACH:,}"
    small.connection.close()  # It has timed out meanwhile, and opens again by itself.
    times = interleaved({"small": small.recall, "large": large.recall}, rounds)
    print(f"recall with {size}: {np.median(times['large']) / np.median(times['small']):.2f} times")


def _jobs(small: Store, large: Store) -> None:
    few, many = small.run("jobs"), large.run("jobs")
    for job in few:
        print(f"{job}: {many[job] / few[job]:.2f} times ({many[job]:,.0f} ms)")
    if (file := large.server.home / "db.sqlite3").exists():
        print(f"the file has {file.stat().st_size / 2**20:,.0f} MB")
