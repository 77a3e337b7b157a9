"""How a new fact stands to one that is kept: it restates it, contradicts it, or neither."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from sentences import language, pairs, particulars
from sentences.models.loading import Models
from sentences.sentence import TERM_HASH, Sentence, unit, vectors

# The pair model reads only the nearest few facts, and none that is plainly about something else.
CANDIDATES = 3
FAR = 0.3
SHARED_WORDS_WEIGHT = 0.3
# The mean chance, over both orders, from which a person is asked about a contradiction.
CONTRADICTS = 0.7
# Outside English the pair model is less sure, and the two facts must also be this alike.
CONTRADICTS_OUTSIDE_ENGLISH, ALIKE_OUTSIDE_ENGLISH = 0.5, 0.65
# A restatement is dropped, so each fact must clearly show the other.
RESTATES = 0.8
WORTH_REVERSING = 0.1


class Relation(StrEnum):
    UNRELATED = "unrelated"
    RESTATES = "restates"
    CONTRADICTS = "contradicts"


def nearest(new: Sentence, known: Sequence[Sentence]) -> list[int]:
    """The positions of the facts worth comparing with the new one. No model runs."""
    ours = set(np.frombuffer(new.term_hashes, TERM_HASH).tolist())
    shared = [
        len(ours.intersection(np.frombuffer(each.term_hashes, TERM_HASH).tolist()))
        for each in known
    ]
    nearness = np.array(shared) / max(len(ours), 1)
    if read := [at for at, each in enumerate(known) if each.packed_vector and new.packed_vector]:
        cosines = vectors([known[at] for at in read]) @ vectors([new])[0]
        nearness[read] = cosines + SHARED_WORDS_WEIGHT * nearness[read]
    order = np.argsort(-nearness, kind="stable")[:CANDIDATES].tolist()
    return [at for at in order if nearness[at] >= FAR or known[at].text == new.text]


def relate(models: Models, new: str, known: str) -> Relation:
    """Two facts that may be one, but differ in a particular, count as contradicting."""
    english = language.is_english(models, new) and language.is_english(models, known)
    forwards = pairs.ask(models, pairs.FACT + new, known, english=english)
    if forwards.contradicts + forwards.shows < WORTH_REVERSING:
        return Relation.UNRELATED
    backwards = pairs.ask(models, pairs.FACT + known, new, english=english)
    shows = min(forwards.shows, backwards.shows)
    if english and shows >= RESTATES and particulars.agree(new, known):
        return Relation.RESTATES
    contradicts = (forwards.contradicts + backwards.contradicts) / 2
    enough = CONTRADICTS if english else CONTRADICTS_OUTSIDE_ENGLISH
    if contradicts + shows >= enough and (english or _are_alike(models, new, known)):
        return Relation.CONTRADICTS
    return Relation.UNRELATED


def _are_alike(models: Models, *texts: str) -> bool:
    one, other = (unit(models.recall.mean(models.vocabulary.ids(text))) for text in texts)
    return bool(one @ other >= ALIKE_OUTSIDE_ENGLISH)
