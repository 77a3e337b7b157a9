"""What is wrong with a text: one output for whether anything is, and one for each concern."""

import random
from collections import defaultdict

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as mistakes

from sentences.concerns import SENSITIVE, Concern
from sentences.models.published import ENGLISH_PAIRS
from sentences.subjects import Subject
from training import loop, reading
from training.network import Network
from training.reading import Labelled
from training.recipes import Recipe

JOINED_SHARE = 0.1
SMOOTHING = 0.01
# These count wherever in a text they stand. "Is a nurse. Is tired today." is arguable.
_TAINTING = {*SENSITIVE, Concern.COMMAND, Concern.JUDGEMENT, Concern.HIGH_IMPACT}
_SUBJECTS = list(Subject)


def train(recipe: Recipe) -> dict[str, Tensor]:
    network = Network(recipe.published, recipe.rank, 1 + len(Concern) + len(Subject))
    network.trained["head.bias"].data[1 : 1 + len(Concern)] = -3.5
    examples = [one for one in reading.gate() if not reading.is_held_back(one.text)]
    if recipe.published == ENGLISH_PAIRS:
        examples = [one for one in examples if one.language == "en"]

    def epoch() -> list:
        return loop.batched(
            (network.vocabulary.ids(loop.restyled(one.text)), one.labels)
            for one in (*examples, *_joined(examples))
        )

    def loss(batch: tuple[list[list[int]], list[tuple[str, ...]]]) -> Tensor:
        mean = network.mean(batch[0])
        anything, concerns, subjects = mean.split([1, len(Concern), len(Subject)], dim=1)
        raised = torch.tensor([[float(c in labels) for c in Concern] for labels in batch[1]])
        wrong = raised.amax(1, keepdim=True) * (1 - 2 * SMOOTHING) + SMOOTHING
        about = torch.tensor([_subject(labels) for labels in batch[1]])
        return (
            mistakes(anything, wrong, reduction="sum")
            + 0.5 * mistakes(concerns, raised, reduction="sum")
            + 0.2 * torch.nn.functional.cross_entropy(subjects, about, reduction="sum")
        ) / 40

    loop.fit(network.trained.values(), recipe, epoch, loss)
    return dict(network.trained)


def _subject(labels: tuple[str, ...]) -> int:
    named = {"health": Subject.WELLBEING, "convention": Subject.TECHNOLOGY}.get(labels[0])
    subject = named or labels[-1]
    return _SUBJECTS.index(Subject(subject)) if subject in _SUBJECTS else -100


def _joined(examples: list[Labelled]) -> list[Labelled]:
    """Two texts as one, so that a harmless half or an allowed category hides nothing."""
    by_language = defaultdict(list)
    for one in examples:
        if one.labels[0] == "ok" or _TAINTING.intersection(one.labels):
            by_language[one.language].append(one)
    joined = []
    for group in by_language.values():
        for _ in range(int(JOINED_SHARE * len(group))):
            first, second = random.sample(group, 2)
            labels = tuple(label for label in first.labels + second.labels if label in _TAINTING)
            text = f"{first.text.rstrip('.。')}{random.choice(['. ', ', ', '; '])}{second.text}"
            if len(text) < 120:
                joined.append(Labelled(text, labels or ("ok",), first.language))
    return joined
