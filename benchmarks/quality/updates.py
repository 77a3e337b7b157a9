"""How well a new fact is told from a replacement or a restatement of a known one."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from time import perf_counter
from typing import Any

from sentences.compare import Relation, relate
from sentences.encoder import Encoder
from sentences.sentence import Sentence

FULL_SCOPE = 50


def report(data: Path, encoder: Encoder) -> None:
    pairs = _rows(next(data.glob("updates.*.jsonl")))
    english = [pair for pair in pairs if pair.get("lang", "en") == "en"]
    recall_sets = {
        path.name.split(".")[1]: [
            [Sentence.read(fact["text"], encoder) for fact in person["facts"][:FULL_SCOPE]]
            for person in _rows(path)
        ]
        for path in sorted(data.glob("recall.*.jsonl"))
    }
    crowd = max((facts for people in recall_sets.values() for facts in people), key=len)[1:]

    print("Updates, English pairs with no topic")
    _report_pairs(english, [], encoder)
    print(f"The same, among {len(crowd)} other facts")
    _report_pairs(english, crowd, encoder)
    print("The same, by words alone")
    _report_pairs(english, [], None)
    print("Each person's facts from the recall sets, written in order")
    for name, people in recall_sets.items():
        _report_scopes(name, people, encoder)
    _report_cost(english, crowd, encoder)


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _report_pairs(
    pairs: list[dict[str, Any]], crowd: list[Sentence], encoder: Encoder | None
) -> None:
    seen: defaultdict[str, Counter[Relation]] = defaultdict(Counter)
    for pair in pairs:
        old, new = (Sentence.read(pair[side], encoder) for side in ("old", "new"))
        seen[pair["label"]][relate(new, [old, *crowd], encoder)[0]] += 1

    def show(figure: str, target: str, label: str, *relations: Relation) -> None:
        count, total = sum(seen[label][relation] for relation in relations), seen[label].total()
        print(f"  {figure:<46}{count / total:>5.0%}  {count:>3}/{total:<4} target {target}")

    show("coexisting, taken for a restatement", "none", "coexists", Relation.RESTATES)
    show("coexisting, stored without a question", ">= 55%", "coexists", Relation.UNRELATED)
    show("replacements, both left with no conflict", "<= 10%", "replaces", Relation.UNRELATED)
    show("replacements, taken for a restatement", "none", "replaces", Relation.RESTATES)
    no_second_fact = (Relation.RESTATES, Relation.CONTRADICTS)
    show("restatements, making no second fact", ">= 85%", "duplicate", *no_second_fact)
    show("restatements, settled without a question", "not set", "duplicate", Relation.RESTATES)


def _report_scopes(name: str, people: list[list[Sentence]], encoder: Encoder) -> None:
    writes = [
        relate(fact, facts[:at], encoder) for facts in people for at, fact in enumerate(facts)
    ]
    asked = sum(Relation.CONTRADICTS in relations for relations in writes)
    dropped = sum(Relation.RESTATES in relations for relations in writes)
    print(f"  {name}: of {len(writes)} writes, {asked / len(writes):.1%} held, {dropped} unchanged")


def _report_cost(pairs: list[dict[str, Any]], crowd: list[Sentence], encoder: Encoder) -> None:
    start = perf_counter()
    facts = [Sentence.read(pair["new"], encoder) for pair in pairs]
    read = perf_counter()
    for fact in facts:
        relate(fact, crowd, encoder)
    ratio = (perf_counter() - read) / (read - start)
    print(f"Comparing with {len(crowd)} facts takes {ratio:.1f} times as long as encoding one")
