"""Which sentences bear on a query, best first. Often the answer is none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentences.encoder import Encoder
from sentences.sentence import Sentence

FLOOR = 0.2


@dataclass(frozen=True)
class Match:
    index: int
    score: float
    meaning: float
    words: float


def rank(query: Sentence, candidates: Sequence[Sentence], encoder: Encoder | None) -> list[Match]:
    asked = set(np.frombuffer(query.term_hashes, "<u4").tolist())
    cosines = {
        index: float(candidate.vector @ query.vector)
        for index, candidate in enumerate(candidates)
        if encoder and candidate.vector is not None and query.vector is not None
    }
    usual = sum(cosines.values()) / (len(cosines) + 3)
    matches = []
    for index, candidate in enumerate(candidates):
        shared = asked.intersection(np.frombuffer(candidate.term_hashes, "<u4").tolist())
        words = len(shared) / max(len(asked), 1) * (0.2 if index in cosines else 1)
        meaning = cosines.get(index, usual) - usual
        if meaning + words >= FLOOR:
            matches.append(Match(index, meaning + words, meaning, words))
    return sorted(matches, key=lambda match: -match.score)
