"""The evaluation sets as an agent would send them, to a real server with default settings."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from tests.servers import Server


def rows(data: Path, pattern: str) -> list[dict[str, Any]]:
    lines = next(data.glob(pattern)).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


class App:
    def __init__(self, server: Server) -> None:
        self.api = server.api(server.create_tenant("benchmark")["app_key"])
        self.api.put("/agents/helper", json={"memory": True}).raise_for_status()

    def new_person(self) -> dict[str, str]:
        token = self.api.post("/tokens", json={"user": uuid4().hex, "agent": "helper"}).json()
        return {"Authorization": f"Bearer {token['token']}"}

    def remember(self, person: dict[str, str], text: str) -> dict[str, Any]:
        body = {"text": text, "origin": "stated", "source": {"run": "benchmark"}}
        return self.api.post("/facts", json=body, headers=person).json()

    def recall(self, person: dict[str, str], query: str) -> set[str]:
        found = self.api.post("/recall", json={"query": query}, headers=person).json()
        return {fact["id"] for fact in found["facts"]}


def report_updates(data: Path, app: App) -> None:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in rows(data, "updates.*.jsonl"):
        person = app.new_person()
        if app.remember(person, pair["old"])["outcome"] != "stored":
            outcomes[pair["label"]]["first fact not stored"] += 1
            continue
        reply = app.remember(person, pair["new"])
        outcomes[pair["label"]]["conflict" if reply.get("conflicts") else reply["outcome"]] += 1
    print("Updates through the API: what became of the second fact")
    for label, counts in sorted(outcomes.items()):
        print(f"  {label:12}{dict(counts.most_common())}")


def report_preferences(data: Path, app: App) -> None:
    outcomes: Counter[str] = Counter()
    hits, hits_when_stored, empties = [], [], []
    for row in rows(data, "recall.prefeval.*.jsonl"):
        person = app.new_person()
        replies = {fact["id"]: app.remember(person, fact["text"]) for fact in row["facts"]}
        outcomes.update(reply["outcome"] for reply in replies.values())
        kept = {name: reply["fact"]["id"] for name, reply in replies.items() if "fact" in reply}
        for query in row["queries"]:
            found = app.recall(person, query["text"])
            wanted = {kept[name] for name in query["relevant"] if name in kept}
            if not query["relevant"]:
                empties.append(not found)
                continue
            hits.append(bool(found & wanted))
            hits_when_stored += [bool(found & wanted)] if wanted else []
    print(f"PrefEval through the gate and recall: {dict(outcomes.most_common())}")
    shares = {"hit": hits, "hit where stored": hits_when_stored, "empty": empties}
    print("  " + ", ".join(f"{name} {sum(v) / len(v):.3f}" for name, v in shares.items()))
