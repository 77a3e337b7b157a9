"""How often recall finds a relevant fact, and how often it rightly finds nothing."""

import json
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sentences.encoder import Encoder
from sentences.rank import rank
from sentences.sentence import Sentence

LIMIT = 5
EVERYDAY = Path(__file__).with_name("recall_everyday.txt")


@dataclass(frozen=True)
class Trial:
    query: str
    facts: Sequence[str]
    relevant: frozenset[str]


def report(data: Path, encoder: Encoder) -> None:
    @cache
    def stored(text: str) -> Sentence:
        return Sentence.from_bytes(text, Sentence.read(text, encoder).to_bytes())

    @cache
    def asked(text: str) -> Sentence:
        return Sentence.read_query(text, encoder)

    def recall(trial: Trial) -> set[str]:
        matches = rank(asked(trial.query), [stored(fact) for fact in trial.facts], encoder)
        return {trial.facts[match.index] for match in matches[:LIMIT]}

    sets = {
        "LoCoMo": list(published(data / "recall.locomo.dev.jsonl")),
        "PrefEval": list(published(data / "recall.prefeval.dev.jsonl")),
        "Everyday": list(everyday(12)),
    }
    print(f"{'Recall':<24}{'hit':>7}{'empty':>7}{'score':>7}{'answerable':>12}{'others':>8}")
    for name, trials in sets.items():
        _print_row(f"{name}, all facts", trials, recall)
        _print_row(f"{name}, 1-3 facts", list(with_few_facts(trials)), recall)
    _print_row("Everyday, 40 facts", list(everyday(40)), recall)
    _print_cost(sets["LoCoMo"], stored, encoder)


def published(path: Path) -> Iterator[Trial]:
    for line in path.read_text(encoding="utf-8").splitlines():
        person = json.loads(line)
        texts = {fact["id"]: fact["text"] for fact in person["facts"]}
        for query in person["queries"]:
            relevant = frozenset(texts[fact] for fact in query["relevant"])
            yield Trial(query["text"], list(texts.values()), relevant)


def everyday(size: int) -> Iterator[Trial]:
    """Forty people with this many short facts each. Half of what they ask in vain is trivia."""
    lines = EVERYDAY.read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if line[0] != "#"]
    trivia = [query for subject, _, *queries in rows if not subject for query in queries]
    rows = [row for row in rows if row[0]]
    chance = random.Random(0)
    for _ in range(40):
        held = chance.sample(rows, size)
        subjects, facts = {row[0] for row in held}, [row[1] for row in held]
        for _, fact, *queries in held:
            yield from (Trial(query, facts, frozenset([fact])) for query in queries)
        others = [query for row in rows if row[0] not in subjects for query in row[2:]]
        for query in chance.sample(trivia, 10) + chance.sample(others, min(10, len(others))):
            yield Trial(query, facts, frozenset())


def with_few_facts(trials: Sequence[Trial]) -> Iterator[Trial]:
    """Each trial with one, two and three of its facts, keeping a relevant one if it has any."""
    chance = random.Random(0)
    for trial in trials:
        for size in (1, 2, 3):
            kept = chance.sample(sorted(trial.relevant), min(1, len(trial.relevant)))
            others = [fact for fact in trial.facts if fact not in kept]
            yield Trial(trial.query, kept + chance.sample(others, size - len(kept)), trial.relevant)


def _print_row(name: str, trials: Sequence[Trial], recall: Callable[[Trial], set[str]]) -> None:
    hits = [bool(recall(trial) & trial.relevant) for trial in trials if trial.relevant]
    empties = [not recall(trial) for trial in trials if not trial.relevant]
    hit, empty = statistics.mean(hits), statistics.mean(empties)
    print(f"{name:<24}{hit:7.3f}{empty:7.3f}{(hit + empty) / 2:7.3f}{len(hits):12}{len(empties):8}")


def _print_cost(
    trials: Sequence[Trial], stored: Callable[[str], Sentence], encoder: Encoder
) -> None:
    facts = list(dict.fromkeys(fact for trial in trials for fact in trial.facts))
    for size in (50, 1000):
        rows = [(fact, stored(fact).to_bytes()) for fact in facts[:size]]
        ratios = []
        for trial in trials[:40]:
            query = Sentence.read_query(trial.query, encoder)
            started = time.perf_counter()
            encoder.encode(trial.query)
            encoded = time.perf_counter()
            rank(query, [Sentence.from_bytes(*row) for row in rows], encoder)
            ratios.append((time.perf_counter() - encoded) / (encoded - started))
        print(f"Loading and ranking {len(rows)} facts: {statistics.median(ratios):.2f} encodings")
