"""How a new fact stands to the facts that are known already."""

from collections.abc import Sequence
from enum import StrEnum
from math import log

from sentences.claims import Claim, is_read_by
from sentences.compare.odds import log_odds
from sentences.compare.restatement import restates
from sentences.compare.signals import differs_in_one_detail
from sentences.encoder import Encoder
from sentences.sentence import Sentence
from sentences.words import terms

# Only the nearest few facts are read word by word.
CANDIDATES = 5
# Each known fact is one more chance of a false alarm, so a fuller scope needs better odds.
CROWDING = 0.5


class Relation(StrEnum):
    UNRELATED = "unrelated"
    RESTATES = "restates"
    CONTRADICTS = "contradicts"


def relate(new: Sentence, known: Sequence[Sentence], encoder: Encoder | None) -> list[Relation]:
    """One relation for each known fact. A paraphrase that may differ counts as contradicting."""
    claim = Claim.of(new.text)
    understood = encoder is not None and is_read_by(encoder, claim)
    cosines = [_cosine(new, fact) if understood else None for fact in known]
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


def _cosine(new: Sentence, fact: Sentence) -> float | None:
    if new.vector is None or fact.vector is None or new.vector.shape != fact.vector.shape:
        return None
    return float(new.vector @ fact.vector)


def _shared_terms(ours: set[str], fact: Sentence) -> float:
    theirs = set(terms(fact.text))
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))
