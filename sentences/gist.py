"""Telling from their words alone whether two texts are one fact. It works on hashed words too."""

import re
from collections.abc import Callable, Set
from enum import IntEnum

from sentences.normalise import fold
from sentences.words import terms

# Words that one wording of a fact has and another does without.
_FILLER = frozenset(
    terms(
        "user person currently now really usually always works job employed profession named "
        "called name owns keeps got nutzer benutzer arbeitet als hat einen namens heisst usuario "
        "trabaja tiene llamado llamada utilisateur travaille comme utente lavora come ha trabalha "
        "tem um pengguna bekerja sebagai seorang adalah punya memiliki"
    )
)
_SYNONYMS = {
    term: group.split()[0]
    for group in (
        "live based resides resident home wohnt lebt vive habite vit abita mora tinggal",
        "like loves enjoys prefers preference wants favourite favorite",
        "dislike hates",
    )
    for term in terms(group)
}
_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|nicht|kein\w*|pas|non|nao|tidak)\b|n't|[不没]|ない"
)
_OF_THE_PERSON = re.compile(r"(?:^|(?<=: ))(?:i|you|(?:the )?user)\b(?!: )")
_HEDGED = re.compile(
    r"\?|\b(?:was|were|had|did|will|would|could|should|might|lived|worked|used)\b|'d|'ll"
)
# Words that say how a person stands to a subject, and do not name one.
RELATIONS = frozenset({"not", *_SYNONYMS.values()})
SIMILAR_SHARE = 0.75


class Likeness(IntEnum):
    NONE = 0
    SIMILAR = 1
    SAME = 2


def gist(text: str) -> frozenset[str]:
    """The words that any wording of the fact is likely to keep."""
    return frozenset(_words(text))


def likeness(one: Set[str], other: Set[str]) -> Likeness:
    if one == other:
        return Likeness.SAME
    shared, most = len(one & other), max(len(one), len(other))
    adds_one_word = shared > 0 and len(one ^ other) == 1
    return Likeness.SIMILAR if adds_one_word or shared / most >= SIMILAR_SHARE else Likeness.NONE


def restatements_of(fact: str) -> Callable[[str, bool], bool]:
    """Tells whether a folded sentence is the fact again, but for its subject and filler words.

    The second argument is true of another fact, which needs no "I", "you" or "the user".
    """
    wanted = _words(fact)
    clue = max(set(wanted) - RELATIONS, key=len, default="")[:-1]

    def is_one(sentence: str, is_fact: bool) -> bool:
        if clue not in sentence or _HEDGED.search(sentence):
            return False
        subject = _OF_THE_PERSON.search(sentence)
        said = sentence[subject.start() :] if subject else sentence
        return bool(subject or is_fact) and _words(said) == wanted

    return is_one


def _words(text: str) -> list[str]:
    words = [_SYNONYMS.get(term, term) for term in terms(text)]
    negation = ["not"] if _NEGATION.search(fold(text)) else []
    return ([word for word in words if word not in _FILLER] or words or [fold(text)]) + negation
