"""How one text stands to a fact: it contradicts it, shows it, or neither."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator

import torch
from torch import Tensor

from sentences.models.published import ENGLISH_PAIRS
from sentences.pairs import CONTRADICTS, FACT, NEITHER, PERSON, SHOWS
from sentences.words import terms
from training import loop, reading
from training.network import Network
from training.reading import Pair
from training.recipes import Recipe

# For each mark, the right answers when the line is read against its fact, and the other way.
_ANSWERS = {
    "x": (CONTRADICTS, CONTRADICTS),
    "=": (SHOWS, SHOWS),
    ">": (SHOWS, NEITHER),
    "~": (NEITHER, NEITHER),
    "*": (NEITHER, NEITHER),
}
TOGETHER_SHARE = 0.2  # Of the pairs from one person's facts, which are many and mostly easy.
UNRELATED_SHARE = 0.04
SAID_SHARE = 0.15  # Of the facts, which are also shown as a person's own plain statement.
CLAUSES = 400  # Learned clauses in each epoch, each shown by the message that it was taken from.
OTHER_LANGUAGE_REPEATS = 2
STRAYS = 1500  # Requests in each epoch, each beside a fact that it only shares a word with.
SMOOTHING = 0.02

Question = tuple[str, str, tuple[int, ...]]  # A text, a fact, and the answers that are right.


def train(recipe: Recipe) -> dict[str, Tensor]:
    network = Network(recipe.published, recipe.rank, 3)
    pairs = [
        pair
        for pair in (*reading.pairs("compare"), *reading.pairs("shows"))
        if not reading.is_held_back(pair.fact)
    ]
    english = [pair for pair in pairs if pair.language == "en"]
    others = [pair for pair in pairs if pair.language != "en"]
    if recipe.published == ENGLISH_PAIRS:
        others = []
        for part in ("weight", "bias"):  # It starts from the publisher's own three answers.
            network.trained[f"head.{part}"].data = network.frozen[f"classifier.{part}"].float()

    clauses = [
        Pair(one.text[start:end], "+", PERSON + one.text, "")
        for one in reading.learn()
        for start, end in one.spans
        if not one.asked and one.text.isascii()
    ]

    strays = _strays(english) if "relevance" in recipe.folders else []

    def epoch() -> list:
        shown = english + OTHER_LANGUAGE_REPEATS * others + random.sample(clauses, CLAUSES)
        shown += random.sample(strays, min(STRAYS, len(strays)))
        return loop.batched(
            (network.vocabulary.ids(text, loop.restyled(fact)), right)
            for text, fact, right in _questions(shown)
        )

    def loss(batch: tuple[list[list[int]], list[tuple[int, ...]]]) -> Tensor:
        chances = network(batch[0])[0][:, 0].log_softmax(1)
        right = torch.tensor([[answer in answers for answer in range(3)] for answers in batch[1]])
        hit = chances.masked_fill(~right, -1e4).logsumexp(1)
        return -(hit + SMOOTHING * chances.mean(1)).sum() / 24

    loop.fit(network.trained.values(), recipe, epoch, loss)
    return dict(network.trained)


def _strays(pairs: list[Pair]) -> list[Pair]:
    """What an erasure's search mostly meets: requests that have nothing to do with the fact."""
    facts = defaultdict(list)
    for fact in dict.fromkeys(pair.fact for pair in pairs):
        for word in terms(fact):
            facts[word].append(fact)
    strays = []
    for situation in reading.situations("en").values():
        for request, _ in situation.requests:
            alike = [facts[word] for word in terms(request) if word in facts]
            # A request that speaks of its writer may well show a fact that shares a word.
            if alike and not re.search(r"(?i)\b(?:i|im|my|we|our)\b", request):
                fact = random.choice(random.choice(alike))
                strays.append(Pair(fact, "-", PERSON + request, "en"))
    return strays


def _questions(pairs: list[Pair]) -> Iterator[Question]:
    for pair in pairs:
        if pair.mark in "+-":
            before, speaker, words = re.split(r"(\b[UA]: )(?!.*\bU: )", pair.text, maxsplit=1)
            text = before + speaker + loop.restyled(words)
            yield text, pair.fact, (SHOWS,) if pair.mark == "+" else (CONTRADICTS, NEITHER)
            if random.random() < UNRELATED_SHARE:
                yield pair.text, random.choice(pairs).fact, (CONTRADICTS, NEITHER)
        elif pair.mark != "*" or random.random() < TOGETHER_SHARE:
            forwards, backwards = _ANSWERS[pair.mark]
            if pair.mark in "=>x" and random.random() < SAID_SHARE:
                said = pair.fact if pair.mark == ">" else pair.text
                yield PERSON + loop.restyled(said), pair.fact, (forwards,)
            if random.random() < 0.5:
                yield FACT + loop.restyled(pair.text), pair.fact, (forwards,)
            else:
                yield FACT + loop.restyled(pair.fact), pair.text, (backwards,)
