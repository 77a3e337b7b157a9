"""Which facts a request needs, best first. Often the answer is none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sentences.models.loading import Models
from sentences.models.weights import Floats
from sentences.passages import sentences_of
from sentences.sentence import REQUEST, TERM_HASH, Sentence, cosines, encode, hash_terms
from sentences.words import is_unspaced, terms

FLOOR = 0.14
# Beside a strong match, a fact this much weaker is left out.
MARGIN = 0.25
# A candidate that holds all of the query's words gains this much; one that holds half, a quarter.
WORDS_WEIGHT = 0.4
MOST_TERMS = 48
MOST_TOKENS = 64
# A longer query is read in parts, or what it pastes would drown what it asks.
LONG_QUERY = 240
MOST_QUESTIONS = 3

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


def rank(
    models: Models | None, query: str, candidates: Sequence[Sentence], earlier: Sequence[str] = ()
) -> list[Match]:
    """`earlier` is what the person said before the query, oldest first."""
    if not candidates:
        return []
    read = [at for at, each in enumerate(candidates) if models and each.packed_vector]
    before = " ".join(" ".join(_parts(text)) for text in reversed(earlier[-2:]))
    parts = _parts(query)
    meanings = np.zeros((len(candidates), len(parts)))
    if models and read and parts:
        requests = np.array([_request_vector(models, part, before) for part in parts])
        meanings[read] = cosines([candidates[at] for at in read], requests)
    best: dict[int, Match] = {}
    for part, meaning in zip(parts, meanings.T, strict=True):
        coverage = _coverage(part, candidates)
        # Where the model has no opinion, a shared word is the only evidence, so it is enough.
        unaided = coverage > 0
        unaided[read] = False
        words = WORDS_WEIGHT * coverage**2 + FLOOR * unaided
        scores = meaning + words
        enough = unaided | (scores >= max(FLOOR, scores.max() - MARGIN))
        for at in np.flatnonzero(enough).tolist():
            if at not in best or scores[at] > best[at].score:
                best[at] = Match(at, float(scores[at]), float(meaning[at]), float(words[at]))
    return sorted(best.values(), key=lambda match: -match.score)


def _parts(query: str) -> list[str]:
    """The query; or, of a long one, its opening, its close and its last few questions."""
    if len(query) <= LONG_QUERY:
        return [query]
    every = sentences_of(query)
    questions = [each for each in every if each.endswith(("?", "？"))][-MOST_QUESTIONS:]
    return list(dict.fromkeys([*every[-1:], *questions, *every[:2], *every[-2:-1]]))


def _request_vector(models: Models, query: str, before: str) -> Floats:
    return encode(models, REQUEST + query, before, most=MOST_TOKENS)


def _coverage(query: str, candidates: Sequence[Sentence]) -> Scores:
    """The share of the query's words that each candidate holds, rare words counting for more."""
    asked = list(dict.fromkeys(terms(query)))
    asked = ([term for term in asked if term not in _LIGHT_TERMS] or asked)[:MOST_TERMS]
    if not asked:
        return np.zeros(len(candidates))
    contains = _containing(asked, candidates)
    spread = np.maximum(contains.sum(axis=1), 1)
    rarity = np.log((len(candidates) + 4) / (spread + 0.5))
    return rarity @ contains / rarity.sum()


def _containing(asked: Sequence[str], candidates: Sequence[Sentence]) -> NDArray[np.bool_]:
    """A row for each term, true for the candidates that hold it."""
    hashes = np.frombuffer(b"".join([each.term_hashes for each in candidates]), TERM_HASH)
    counts = [len(each.term_hashes) // TERM_HASH.itemsize for each in candidates]
    owners = np.repeat(np.arange(len(candidates)), counts)
    contains = np.zeros((len(asked), len(candidates)), bool)
    rows, columns = np.nonzero(hash_terms(asked)[:, None] == hashes)
    contains[rows, owners[columns]] = True
    for row, term in enumerate(asked):
        # A word of one character may stand alone on one side and within a phrase on the other.
        if is_unspaced(term) and len(term) == 1:
            contains[row] = [term in each.text for each in candidates]
        elif is_unspaced(term):
            contains[row, owners[np.isin(hashes, hash_terms(term))]] = True
    return contains
