"""How a new fact stands to the facts that are known already."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from math import log

import numpy as np

from sentences.claims import Claim, is_read_by
from sentences.compare.odds import log_odds
from sentences.compare.restatement import restates
from sentences.compare.signals import differs_in_one_detail
from sentences.encoder import Encoder
from sentences.sentence import Sentence, unpack
from sentences.words import terms

# Only the nearest few facts are read word by word, and none that is plainly about something else.
CANDIDATES = 4
FAR = 0.2
FAR_FOR_RUNNER_UP = 0.35
# Each known fact is one more chance of a false alarm, so a fuller scope needs better odds,
# unless one fact is much nearer than the rest.
CROWDING = 0.65
STANDING_OUT = 1.3
# No restatement is further than this from what it restates.
ALIKE = 0.5


class Relation(StrEnum):
    UNRELATED = "unrelated"
    RESTATES = "restates"
    CONTRADICTS = "contradicts"


def relate(new: Sentence, known: Sequence[Sentence], encoder: Encoder | None) -> list[Relation]:
    """One relation for each known fact. A paraphrase that may differ counts as contradicting."""
    relations = [Relation.UNRELATED] * len(known)
    cosines = _cosines(new, known)
    if all(cosine is not None and cosine < FAR for cosine in cosines):
        return relations
    claim = Claim.of(new.text)
    if encoder is None or not is_read_by(encoder, claim):
        cosines = [None] * len(known)
    for at, bar in _candidates(new, known, cosines):
        other, cosine = Claim.of(known[at].text), cosines[at]
        if (cosine is None or cosine > ALIKE) and restates(claim, other):
            relations[at] = Relation.RESTATES
        elif differs_in_one_detail(claim, other) or log_odds(claim, other, cosine) > bar:
            relations[at] = Relation.CONTRADICTS
    return relations


def _candidates(
    new: Sentence, known: Sequence[Sentence], cosines: Sequence[float | None]
) -> Iterator[tuple[int, float]]:
    """The positions of the facts worth reading, each with the log odds that a conflict needs."""
    ours = set(terms(new.text)) if None in cosines else set()
    nearness = [
        _shared_terms(ours, fact) if cosine is None else cosine
        for fact, cosine in zip(known, cosines, strict=True)
    ]
    nearest = sorted(range(len(known)), key=lambda at: -nearness[at])[:CANDIDATES]
    for at in nearest:
        rival = max((nearness[other] for other in nearest if other != at), default=0.0)
        lead = max(0.0, nearness[at] - rival)
        if at == nearest[0] or cosines[at] is None or nearness[at] >= FAR_FOR_RUNNER_UP:
            yield at, max(0.0, CROWDING - STANDING_OUT * lead) * log(len(known))


def restated(new: Sentence, known: Sequence[Sentence]) -> list[int]:
    """The positions of the known facts that say the same. Quicker than `relate`."""
    near = [at for at, cosine in enumerate(_cosines(new, known)) if (cosine or 1) > ALIKE]
    return [at for at in near if restates(Claim.of(new.text), Claim.of(known[at].text))]


def _cosines(new: Sentence, known: Sequence[Sentence]) -> list[float | None]:
    size = len(new.packed_vector)
    comparable = [at for at, fact in enumerate(known) if size and len(fact.packed_vector) == size]
    cosines: list[float | None] = [None] * len(known)
    if comparable and new.vector is not None:
        vectors = unpack([known[at].packed_vector for at in comparable])
        found = vectors @ new.vector / np.sqrt(np.vecdot(vectors, vectors))
        for at, cosine in zip(comparable, found.tolist(), strict=True):
            cosines[at] = cosine
    return cosines


def _shared_terms(ours: set[str], fact: Sentence) -> float:
    theirs = set(terms(fact.text))
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))
