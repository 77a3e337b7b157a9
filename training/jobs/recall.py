"""Vectors that put a request near the facts it needs, and under a floor for the rest."""

import random
from collections import defaultdict
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from sentences.models.published import ENGLISH_ENCODER
from sentences.models.weights import WIDTH
from sentences.sentence import REQUEST
from training import loop, reading
from training.network import Network
from training.reading import NOTHING, Situation
from training.recipes import Recipe

FLOOR = 0.3
SHARPNESS = 16
SITUATIONS_IN_A_BATCH = 28
NEEDLESS_IN_A_BATCH = 10
SAYINGS_IN_A_BATCH = 8
EACH = 2  # Requests, and facts, from each situation in a batch.
# A fact this near one that a request needs is not counted against it.
SAME_FACT = 0.9


@dataclass(frozen=True)
class Text:
    group: str  # Requests need the facts of their own group.
    words: str
    earlier: str = ""


def train(recipe: Recipe) -> dict[str, Tensor]:
    network = Network(recipe.published, recipe.rank, WIDTH)
    network.trained["head.weight"].data = torch.eye(WIDTH)
    only = "en" if recipe.published == ENGLISH_ENCODER else ""
    every = reading.situations(only)
    needless = every.pop(NOTHING)
    needless.requests = [each for each in needless.requests if not reading.is_held_back(each[0])]
    situations = {
        title: situation
        for title, situation in every.items()
        if situation.requests and situation.facts and not reading.is_held_back(title)
    }
    follow_ups = [turns for situation in situations.values() for turns in situation.follow_ups]
    sayings = _sayings(only)
    titles = list(situations)
    weights = [len(situations[title].requests) ** 0.5 for title in titles]

    def request(title: str, situation: Situation) -> Text:
        """One request: alone, following up, or after a change of subject."""
        words, language = random.choice(situation.requests)
        chance = random.random()
        if chance < 0.1 and situation.follow_ups:
            earlier, latest = random.choice(situation.follow_ups)
            return Text(title, latest, earlier)
        if chance < 0.2 and title != NOTHING and follow_ups:
            return Text(title, random.choice(follow_ups)[1], words)
        if chance < 0.45:
            before = situations[random.choice(titles)] if chance < 0.38 else situation
            alike = [text for text, its in before.requests if its == language]
            return Text(title, words, random.choice(alike) if alike else "")
        return Text(title, words)

    def batch() -> tuple[list[Text], list[Text]]:
        requests = [request(NOTHING, needless) for _ in range(NEEDLESS_IN_A_BATCH)]
        facts = []
        for title in dict.fromkeys(random.choices(titles, weights, k=SITUATIONS_IN_A_BATCH)):
            requests += [request(title, situations[title]) for _ in range(EACH)]
            facts += [
                Text(title, text) for text, _ in random.choices(situations[title].facts, k=EACH)
            ]
        for fact in random.sample(list(sayings), SAYINGS_IN_A_BATCH):
            requests.append(Text(fact, random.choice(sayings[fact])))
            facts.append(Text(fact, fact))
        return requests, facts

    def vectors(texts: list[Text], prefix: str) -> Tensor:
        rows = [
            network.vocabulary.ids(prefix + loop.restyled(text.words), text.earlier, most=64)
            for text in texts
        ]
        order = sorted(range(len(rows)), key=lambda at: len(rows[at]))
        parts = torch.tensor(order).chunk(3)
        found = torch.cat([network.mean([rows[at] for at in part]) for part in parts])
        return functional.normalize(found[torch.tensor(order).argsort()])

    def loss(texts: tuple[list[Text], list[Text]]) -> Tensor:
        requests, facts = texts
        asked, kept = vectors(requests, REQUEST), vectors(facts, "")
        needs = torch.tensor([[one.group == fact.group for fact in facts] for one in requests])
        excused = needs.float() @ (kept @ kept.T > SAME_FACT).float() > 0
        over = SHARPNESS * (asked @ kept.T - FLOOR)
        strays = over.masked_fill(excused | needs, -1e4).logsumexp(1, keepdim=True)
        # A needed fact should beat the floor and every stray; the floor should beat every stray.
        rival = functional.softplus(strays)
        missed = (functional.softplus(rival - over) * needs).sum(1) / needs.sum(1).clamp(min=1)
        needs_nothing = torch.tensor([one.group == NOTHING for one in requests])
        return (missed + torch.where(needs_nothing, 1, 0.2) * rival[:, 0]).mean()

    steps = sum(len(one.requests) for one in situations.values()) // SITUATIONS_IN_A_BATCH
    loop.fit(network.trained.values(), recipe, lambda: [batch() for _ in range(steps)], loss)
    return dict(network.trained)


def _sayings(only: str) -> dict[str, list[str]]:
    """For each fact, texts that say or replace it. They keep particulars from blurring."""
    found = defaultdict(list)
    for pair in reading.pairs("compare", only):
        if pair.mark in "=x" and not reading.is_held_back(pair.fact):
            found[pair.fact].append(pair.text)
    return found
