"""What a person's own turn shows: that they said a fact, or that they asked us not to keep it."""

import re

from sentences.claims import Claim, idea
from sentences.encoder import Encoder
from sentences.normalise import fold
from sentences.sentence import Sentence
from sentences.wording import Kind


def supports(turn: str, fact: Sentence, encoder: Encoder | None) -> bool:
    claim, said = Claim.of(fact.text), Claim.of(turn)
    if claim.details(Kind.NUMBER, Kind.DATE, Kind.NAME, Kind.LANGUAGE) - said.stems:
        return False
    if claim.disputes(said) or claim.opposes(said):
        return False
    return 2 * sum(idea(word) in said.ideas for word in claim.content) >= len(claim.content)


def quotes(turn: str, quote: str) -> bool:
    return bool(fold(quote)) and fold(quote) in fold(turn)


def in_confidence(turn: str) -> bool:
    return bool(
        re.search(
            r"(?<!i )(don't|do not) (remember|save|store) (this|that)|off the record|between us|keep this private",
            fold(turn),
        )
    )
