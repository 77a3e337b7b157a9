"""How a new fact stands to the facts that are known already."""

from collections.abc import Sequence
from enum import StrEnum

from sentences.claims import Claim
from sentences.compare.restatement import restates
from sentences.compare.signals import signals
from sentences.encoder import Encoder
from sentences.sentence import Sentence


class Relation(StrEnum):
    UNRELATED = "unrelated"
    RESTATES = "restates"
    CONTRADICTS = "contradicts"


def relate(new: Sentence, known: Sequence[Sentence], encoder: Encoder | None) -> list[Relation]:
    claim = Claim.of(new.text)
    return [_relate(new, claim, fact) for fact in known]


def _relate(new: Sentence, claim: Claim, fact: Sentence) -> Relation:
    other = Claim.of(fact.text)
    if restates(claim, other):
        return Relation.RESTATES
    close = 0.5 if new.vector is None or fact.vector is None else float(new.vector @ fact.vector)
    signs = signals(claim, other, close)
    score = close + 0.2 * (signs["same_attribute"] + signs["changed"] + signs["overlap"])
    score -= 0.3 * (signs["many_valued"] + signs["added"])
    return Relation.CONTRADICTS if score > 0.72 else Relation.UNRELATED
