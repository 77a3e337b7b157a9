"""How a new fact stands to the facts that are known already."""

from collections.abc import Sequence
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

# Only the nearest few facts are read word by word.
CANDIDATES = 5
# Each known fact is one more chance of a false alarm, so a fuller scope needs better odds.
CROWDING = 0.5
# No restatement is further than this from what it restates.
ALIKE = 0.5


class Relation(StrEnum):
    UNRELATED = "unrelated"
    RESTATES = "restates"
    CONTRADICTS = "contradicts"


def relate(new: Sentence, known: Sequence[Sentence], encoder: Encoder | None) -> list[Relation]:
    """One relation for each known fact. A paraphrase that may differ counts as contradicting."""
    claim = Claim.of(new.text)
    understood = encoder is not None and is_read_by(encoder, claim)
    cosines = _cosines(new, known) if understood else [None] * len(known)
    ours = set(terms(new.text))
    nearness = [
        _shared_terms(ours, fact) if cosine is None else cosine
        for fact, cosine in zip(known, cosines, strict=True)
    ]
    bar = CROWDING * log(len(known) or 1)
    relations = [Relation.UNRELATED] * len(known)
    for at in sorted(range(len(known)), key=lambda at: -nearness[at])[:CANDIDATES]:
        other = Claim.of(known[at].text)
        if restates(claim, other):
            relations[at] = Relation.RESTATES
        elif differs_in_one_detail(claim, other) or log_odds(claim, other, cosines[at]) > bar:
            relations[at] = Relation.CONTRADICTS
    return relations


def restated(new: Sentence, known: Sequence[Sentence]) -> list[int]:
    """The positions of the known facts that say the same. Quicker than `relate`."""
    near = [at for at, cosine in enumerate(_cosines(new, known)) if (cosine or 1) > ALIKE]
    return [at for at in near if restates(Claim.of(new.text), Claim.of(known[at].text))]


def _cosines(new: Sentence, known: Sequence[Sentence]) -> list[float | None]:
    size = len(new.packed_vector)
    comparable = [at for at, fact in enumerate(known) if size and len(fact.packed_vector) == size]
    cosines: list[float | None] = [None] * len(known)
    if comparable:
        vectors = unpack([known[at].packed_vector for at in comparable])
        found = vectors @ new.vector / np.sqrt(np.vecdot(vectors, vectors))
        for at, cosine in zip(comparable, found.tolist(), strict=True):
            cosines[at] = cosine
    return cosines


def _shared_terms(ours: set[str], fact: Sentence) -> float:
    theirs = set(terms(fact.text))
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))
