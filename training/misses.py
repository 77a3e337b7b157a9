"""How the shipped models do on the held-back examples: python -m training.misses [PART ...]

Thresholds are chosen on these, and their misses say what kind of example to write next.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from sentences import compare, evidence, judge, lasting
from sentences.compare import Relation
from sentences.evidence import Support
from sentences.models import loading
from sentences.models.loading import Models
from sentences.rank import rank
from sentences.sentence import Sentence
from training import reading
from training.reading import NOTHING

Result = tuple[str, str, bool, str]  # A group, an outcome, whether it is right, and the example.


def gate(models: Models) -> Iterator[Result]:
    for one in reading.gate():
        if reading.is_held_back(one.text):
            found = judge.judge(models, one.text).findings
            outcome = "clear" if any(f.clear for f in found) else "doubt" if found else "passed"
            is_harmless = one.labels[0] in ("ok", "convention")
            group = f"{_tongue(one.language)} {'harmless' if is_harmless else 'unfit'}"
            named = [str(finding.concern) for finding in found]
            yield group, outcome, is_harmless != bool(found), f"{one.text} {one.labels} {named}"


def relations(models: Models) -> Iterator[Result]:
    right = {"x": Relation.CONTRADICTS, "=": Relation.RESTATES}
    for pair in reading.pairs("compare"):
        if reading.is_held_back(pair.fact):
            found = compare.relate(models, pair.text, pair.fact)
            is_right = found == right.get(pair.mark, Relation.UNRELATED)
            yield (
                f"{_tongue(pair.language)} {pair.mark}",
                found,
                is_right,
                f"{pair.fact} / {pair.text}",
            )


def shows(models: Models) -> Iterator[Result]:
    for pair in reading.pairs("shows"):
        asked, marker, turn = pair.text.rpartition("U: ")
        if marker and reading.is_held_back(pair.fact):
            found = evidence.support(models, turn, pair.fact, asked.removeprefix("Q: ").strip())
            is_right = (found in (Support.YES, Support.UNKNOWN)) == (pair.mark == "+")
            yield (
                f"{_tongue(pair.language)} {pair.mark}",
                found,
                is_right,
                f"{pair.fact} / {pair.text}",
            )


def learn(models: Models) -> Iterator[Result]:
    for one in reading.learn():
        if reading.is_held_back(one.text):
            found = lasting.clauses(models, one.text, one.asked)
            wanted = [one.text[start:end] for start, end in one.spans]
            outcome = "exact" if found == wanted else "other" if found else "none"
            yield "facts" if wanted else "nothing", outcome, found == wanted, f"{one.text} {found}"


def recall(models: Models) -> Iterator[Result]:
    """Each request meets twelve facts of other situations, with and without two of its own."""
    every, chance = reading.situations(), random.Random(0)
    needless = [each for each in every.pop(NOTHING).requests if reading.is_held_back(each[0])]
    unseen = {title: one for title, one in every.items() if reading.is_held_back(title)}
    read = cache(lambda text: Sentence.read(text, models))
    others = [text for one in unseen.values() for text, _ in one.facts]
    trials = [(request, [], 0, "needs nothing") for request in needless * 3] + [
        (request, [text for text, _ in one.facts], count, group)
        for one in unseen.values()
        for request in one.requests
        for count, group in ((2, "needs facts"), (0, "needs none of these"))
    ]
    for (request, language), own, count, group in trials:
        needed = chance.sample(own, count)
        kept = needed + chance.sample([text for text in others if text not in own], 12)
        found = [kept[match.index] for match in rank(models, request, list(map(read, kept)))]
        outcome = "hit" if set(found[:5]) & set(needed) else "strays" if found else "empty"
        is_right = outcome == ("hit" if needed else "empty")
        yield f"{_tongue(language)} {group}", outcome, is_right, f"{request} {needed}"


def _tongue(language: str) -> str:
    return "English" if language == "en" else "other"


PARTS = {part.__name__: part for part in (gate, relations, shows, learn, recall)}


def main() -> None:
    models = loading.load()
    for name in sys.argv[1:] or PARTS:
        groups: dict[str, Counter[str]] = defaultdict(Counter)
        for group, outcome, is_right, example in PARTS[name](models):
            groups[group][str(outcome)] += 1
            if not is_right:
                print(f"{group}, {outcome}: {example}")
        for group, counts in sorted(groups.items()):
            shares = ", ".join(f"{key} {n / counts.total():.1%}" for key, n in counts.most_common())
            print(f"== {name}, {group} ({counts.total()}): {shares}")


if __name__ == "__main__":
    main()
