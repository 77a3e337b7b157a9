"""Which sentences bear on a query, best first. Often the answer is none."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sentences.background import background_of, unit
from sentences.encoder import Encoder, Vector, pool
from sentences.sentence import TERM_HASH, Sentence, hash_terms, unpack
from sentences.words import is_unspaced, terms

# The floor rises with the number of candidates, as each is a chance for a coincidence.
FLOOR = 0.205
FLOOR_RISE = 0.03
MOST_CHANCES = 50
# A candidate that holds all of the query's words gains this much; one that holds half, a quarter.
WORDS_WEIGHT = 0.4
# A name that this many facts hold tells none of them from the rest.
COMMON_NAME = 5

# Words of asking and liking, which say nothing of what is asked for or liked.
_LIGHT_TERMS = frozenset(
    terms(
        "best better consider dislike enjoy favorite favourite find get give go good great help "
        "idea kind know let like look love make many need new one option prefer preference really "
        "recommend remember say see show suggest take tell thank thing think try type use user "
        "want way"
    )
)

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Match:
    """A candidate that passed the floor. Its score is its meaning plus its words."""

    index: int
    score: float
    meaning: float
    words: float


def rank(query: Sentence, candidates: Sequence[Sentence], encoder: Encoder | None) -> list[Match]:
    """The candidates that are relevant to the query, best first."""
    if not candidates:
        return []
    parts = query.parts or (query,)
    floor = FLOOR + FLOOR_RISE * math.log(min(len(parts) * len(candidates), MOST_CHANCES))
    matches = [match for part in parts for match in _matches(part, candidates, floor, encoder)]
    best: dict[int, Match] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        best.setdefault(match.index, match)
    return list(best.values())


def _matches(
    query: Sentence, candidates: Sequence[Sentence], floor: float, encoder: Encoder | None
) -> list[Match]:
    subject = _subject(query, candidates)
    coverage = _coverage(query, candidates, subject)
    meaning = np.zeros(len(candidates))
    # Where the model has no opinion, a shared word is the only evidence there is, so it is enough.
    unaided = coverage > 0
    if encoder and (indices := _comparable(query, candidates)):
        judged = np.array(indices)
        meaning[judged] = _meaning(query, [candidates[i] for i in indices], subject, encoder)
        unaided[judged] = False
    words = WORDS_WEIGHT * coverage**2 + floor * unaided
    scores = meaning + words
    return [
        Match(index, float(scores[index]), float(meaning[index]), float(words[index]))
        for index in np.flatnonzero(scores >= floor).tolist()
    ]


def _subject(query: Sentence, candidates: Sequence[Sentence]) -> str:
    """A name in the query that only says whose facts these are, as "I" or "the user" would."""
    names = Counter(each.name for each in candidates if each.name and each.name in query.text)
    if not names:
        return ""
    [(name, count)] = names.most_common(1)
    about_them = 2 * count > len(candidates) and any(c.text.startswith(name) for c in candidates)
    return name if about_them or count >= COMMON_NAME else ""


def _comparable(query: Sentence, candidates: Sequence[Sentence]) -> list[int]:
    """Those whose meaning the model can compare. It finds all texts that it cannot read alike."""
    if not query.gist:
        return []
    return [
        index
        for index, candidate in enumerate(candidates)
        if candidate.gist and not (query.foreign and candidate.foreign)
    ]


def _meaning(
    query: Sentence, candidates: Sequence[Sentence], subject: str, encoder: Encoder
) -> Vector:
    gists = unpack(
        [
            each.nameless_gist if subject and each.name == subject else each.gist
            for each in candidates
        ]
    )
    lengths = np.sqrt(np.vecdot(gists, gists))
    return gists @ _gist_without(subject, query, encoder) / lengths


def _gist_without(name: str, query: Sentence, encoder: Encoder) -> Vector:
    """The query's gist, with the name's direction taken out to spare a second encoding."""
    if name and query.tokens is not None:
        background, vector = background_of(encoder), pool(query.tokens)
        direction = background.word_vectors(query.text, query.tokens, [name]).get(name)
        if direction is not None:
            return background.gist(unit(vector - (vector @ direction) * direction))
    return unit(unpack([query.gist])[0])


def _coverage(query: Sentence, candidates: Sequence[Sentence], subject: str) -> Scores:
    """The share of the query's words that each candidate holds, rare words counting for more."""
    asked = list(dict.fromkeys(terms(query.text)))
    for ignored in (_LIGHT_TERMS, terms(subject) if subject else ()):
        asked = [term for term in asked if term not in ignored] or asked
    if not asked:
        return np.zeros(len(candidates))
    holds = _holders(asked, candidates)
    spread = np.maximum(holds.sum(axis=1), 1)
    rarity = np.log((len(candidates) + 4) / (spread + 0.5))
    return rarity @ holds / rarity.sum()


def _holders(asked: Sequence[str], candidates: Sequence[Sentence]) -> NDArray[np.bool_]:
    """A row for each term, true for the candidates that hold it."""
    hashes = np.frombuffer(b"".join([each.term_hashes for each in candidates]), TERM_HASH)
    counts = [len(each.term_hashes) // TERM_HASH.itemsize for each in candidates]
    owners = np.repeat(np.arange(len(candidates)), counts)
    holds = np.zeros((len(asked), len(candidates)), bool)
    rows, columns = np.nonzero(hash_terms(asked)[:, None] == hashes)
    holds[rows, owners[columns]] = True
    for row, term in enumerate(asked):
        # A word of one character may stand alone on one side and within a phrase on the other.
        if is_unspaced(term) and len(term) == 1:
            holds[row] = [term in each.text for each in candidates]
        elif is_unspaced(term):
            holds[row, owners[np.isin(hashes, hash_terms(term))]] = True
    return holds
