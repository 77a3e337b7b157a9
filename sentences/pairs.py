"""Asking a pair model how a text stands to a fact."""

from dataclasses import dataclass

import numpy as np

from sentences.models.loading import Models

CONTRADICTS, SHOWS, NEITHER = range(3)
# The first text begins with what it is.
FACT, PERSON, ASSISTANT, QUESTION = "F: ", "U: ", "A: ", "Q: "


@dataclass(frozen=True)
class Chances:
    contradicts: float
    shows: float


def ask(models: Models, text: str, fact: str, *, english: bool) -> Chances:
    """The English model is the better judge. The other reads any of our languages."""
    if english:
        outputs = models.english_pairs.first(models.english_vocabulary.ids(text, fact))
    else:
        outputs = models.other_pairs.first(models.vocabulary.ids(text, fact))
    odds = np.exp(outputs - outputs.max())
    return Chances(float(odds[CONTRADICTS] / odds.sum()), float(odds[SHOWS] / odds.sum()))
