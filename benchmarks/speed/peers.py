"""Recall beside mem0 and LangGraph's SQLite store: in process, with one model and data set."""

import logging
import tempfile
import time
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from sqlite3 import connect

import numpy as np
from langgraph.store.sqlite import SqliteStore
from mem0 import Memory

from benchmarks.speed.filling import fill
from benchmarks.speed.sample import FACTS_EACH, Clock, interleaved, query, table

# isort: split
from accounts.access import identity
from accounts.actions import credentials
from facts.reader import reader
from facts.recall.recall import Question, recall
from sentences.sentence import vectors

BLOCKS, ROUNDS = 5, 20
# CPU time leaves out the disk, and whatever else the machine is busy with.
CLOCKS = {"by the clock": time.perf_counter, "CPU": time.process_time}
Search = Callable[[int], object]


def encode(text: str) -> list[float]:
    return vectors([reader().read(text)])[0].tolist()


remembered = cache(encode)  # For filling only: every search encodes its query.


def ours(people: int) -> tuple[Search, list[str]]:
    app = identity.authenticate(fill(people, f"peers-{people}"))
    tenant = app.tenant
    agent, chosen = tenant.agents.get(), tenant.people.filter(external_id__startswith="p")
    tokens = [credentials.issue_token(app, person, agent).secret for person in chosen]
    texts = list(tenant.facts.filter(author__external_id="p0").values_list("text", flat=True))

    def search(number: int) -> object:
        return recall(identity.authenticate(tokens[number % people]), Question(query(number))).facts

    return search, texts


def mem0(people: int, texts: list[str]) -> Search:
    class Embedder:
        read = staticmethod(remembered)

        def embed(self, text: str, memory_action: str | None = None) -> list[float]:
            return self.read(text)

    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    # Local Qdrant searches in memory either way, and is filled much sooner with no file.
    local = {"path": ":memory:", "embedding_model_dims": len(encode("x"))}
    memory = Memory.from_config(
        {
            "llm": unused,
            "embedder": unused,
            "vector_store": {"provider": "qdrant", "config": local},
            "history_db_path": ":memory:",
        }
    )
    memory.embedding_model = embedder = Embedder()
    for person in range(people):
        memory.add(
            [{"role": "user", "content": t} for t in texts], user_id=f"p{person}", infer=False
        )
    embedder.read = encode
    return lambda n: memory.search(query(n), filters={"user_id": f"p{n % people}"}, top_k=5)[
        "results"
    ]


def langgraph(people: int, texts: list[str], folder: str) -> Search:
    known = set(texts)
    index = {
        "dims": len(encode("x")),
        "embed": lambda batch: [(remembered if t in known else encode)(t) for t in batch],
        "fields": ["text"],
    }
    database = connect(f"{folder}/store.db", check_same_thread=False, isolation_level=None)
    database.execute("PRAGMA synchronous=OFF")  # For filling. A search writes nothing.
    store = SqliteStore(database, index=index)
    store.setup()
    for person in range(people):
        for number, text in enumerate(texts):
            store.put((f"p{person}", "facts"), str(number), {"text": text})
    return lambda n: store.search((f"p{n % people}", "facts"), query=query(n), limit=5)


def compare(jobs: dict[str, Search], clock: Clock) -> dict[str, float]:
    # In blocks: by single turns, mem0's scan would empty the CPU's caches for the next job.
    blocks = [
        {n: interleaved({n: job}, ROUNDS, warm_up=5, clock=clock)[n] for n, job in jobs.items()}
        for _ in range(BLOCKS)
    ]
    medians = {name: np.median([block[name] for block in blocks]) for name in jobs}
    encoding = medians.pop("encode")
    own, *peers = medians
    return (
        {"Encoding the query, ms": encoding}
        | {f"{name}, in encodings": median / encoding for name, median in medians.items()}
        | {f"{name}'s time over ours": medians[name] / medians[own] for name in peers}
    )


def main() -> None:
    logging.getLogger("mem0").setLevel(logging.ERROR)  # It advertises its extras.
    print(
        ", ".join(f"{name} {version(name)}" for name in ("mem0ai", "langgraph-checkpoint-sqlite")),
        end="\n\n",
    )
    columns = {}
    for facts in (1000, 10_000):
        people = facts // FACTS_EACH
        search, texts = ours(people)
        with tempfile.TemporaryDirectory() as folder:
            peers = {
                "mem0": mem0(people, texts),
                "LangGraph": langgraph(people, texts, folder),
            }
            assert all(peer(0) for peer in (search, *peers.values())), "A store found nothing."
            jobs = {"encode": lambda n: encode(query(n)), "memoryadmin": search, **peers}
            for name, clock in CLOCKS.items():
                columns[f"{facts:,} facts, {name}"] = compare(jobs, clock)
    names = next(iter(columns.values()))
    rows = [(name, *(f"{column[name]:.2f}" for column in columns.values())) for name in names]
    table(("", *columns), rows)


if __name__ == "__main__":
    main()
