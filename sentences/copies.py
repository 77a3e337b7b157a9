"""Finding the passages that state or presuppose a fact, among more than a model could read.

Cheap measures put the passages in order of likeness. The pair model then reads from the top, until
it has gone a good way without a clear find.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

import numpy as np

from sentences import language, pairs
from sentences.models.loading import Models
from sentences.models.weights import Floats
from sentences.passages import sentences_of
from sentences.sentence import Sentence, unit, vectors

# These were chosen on tests/sentences/copies.txt and the held-back training examples.
CLEAR, LIKELY = 0.97, 0.85  # By the pair model alone.
HOPELESS = 0.01
# The log odds that a passage is a copy, as a weighted sum: of the pair model's log odds, those of
# the other pair model, the cosine of the passage and the fact, and one. Outside English the pair
# model often takes one statement about a person for another, and the cosine counts for more.
WEIGHTS, WEIGHTS_ABROAD = (0.74, 0.25, 4.4, -2.58), (0.65, 0.37, 9.7, -7.34)
DOUBTFUL_FROM = -0.4
MISSES_IN_A_ROW = 100
# Of the passages with the most alike words, this many are given a vector if they came with none.
MOST_ENCODED = 100
WORDS_WEIGHT = 0.5  # In the order of reading, beside the meaning.
# A passage that still has none is taken to be a little less like the fact than its words are.
UNENCODED_WEIGHT = 0.7
PERSONAL_BONUS = 0.75
VECTORS_PER_TEXT = 4

# A passage that is about its speaker or listener usually says so.
_PERSONAL = re.compile(
    r"\b(?:i|im|ive|me|my|we|our|you|your|user|ich|mein\w*|du|dein\w*|ihr\w*|mis?|tus?|je|j|mon|ma"
    r"|mes|vous|votre|mi[oa]|tu[oa]|eu|meu|minha|você|saya|aku|anda)\b|[我你您私僕]|うち|저는|제가",
    re.IGNORECASE,
)


class Certainty(IntEnum):
    DOUBTFUL = 1
    LIKELY = 2
    CLEAR = 3


class Passage(NamedTuple):
    speaker: str  # One of the markers in `pairs`.
    text: str


def encode(models: Models, text: str) -> bytes:
    """Vectors to keep with a text. They find a copy that shares no word with its fact."""
    chosen = _worth_encoding(sentences_of(text))
    return b"".join(Sentence.read(each, models).packed_vector for each in chosen)


def decode(sentences: list[str], encoded: bytes) -> dict[str, bytes]:
    """What `encode` made of a text, by sentence."""
    if not encoded:
        return {}
    chosen = _worth_encoding(sentences)
    size = len(encoded) // len(chosen)
    return {each: encoded[at * size : (at + 1) * size] for at, each in enumerate(chosen)}


class Haystack:
    """Passages, made ready to be searched for one fact after another."""

    def __init__(
        self, models: Models, passages: Sequence[Passage], encoded: Mapping[str, bytes]
    ) -> None:
        self._models, self._passages, self._encoded = models, passages, dict(encoded)
        pieces = [self._pieces(passage.text) for passage in passages]
        self._starts = np.cumsum([0, *map(len, pieces)])[:-1]
        every = np.fromiter(chain.from_iterable(pieces), np.intp)
        distinct, self._piece_at, counts = np.unique(every, return_inverse=True, return_counts=True)
        self._counts = dict(zip(distinct.tolist(), counts.tolist(), strict=True))
        self._words = self._word_vectors(distinct.tolist())
        self._is_personal = np.array([bool(_PERSONAL.search(each.text)) for each in passages])

    def copies(
        self, fact: str, before_reading: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[Passage, Certainty]]:
        """`before_reading` is called each time the pair model runs, and may raise to stop it."""
        is_english, misses = language.is_english(self._models, fact), 0
        for passage in self._likeliest_first(fact):
            before_reading()
            english = is_english and language.is_english(self._models, passage.text)
            certainty = self._certainty(passage, fact, english=english)
            if certainty:
                yield passage, certainty
            misses = 0 if certainty == Certainty.CLEAR else misses + 1
            if misses == MISSES_IN_A_ROW:
                return

    def _certainty(self, passage: Passage, fact: str, *, english: bool) -> Certainty | None:
        text = "".join(passage)
        chance = pairs.ask(self._models, text, fact, english=english).shows
        if chance < HOPELESS:
            return None
        second_opinion = pairs.ask(self._models, text, fact, english=not english).shows
        ours, its = unit(_halves(self._vectors([passage.text, fact]))[:, 0])
        signs = (_log_odds(chance), _log_odds(second_opinion), ours @ its, 1)
        if np.dot(WEIGHTS if english else WEIGHTS_ABROAD, signs) < DOUBTFUL_FROM:
            return None
        if chance < LIKELY:
            return Certainty.DOUBTFUL
        return Certainty.CLEAR if chance >= CLEAR else Certainty.LIKELY

    def _likeliest_first(self, fact: str) -> Sequence[Passage]:
        if len(self._passages) <= MISSES_IN_A_ROW:
            return self._passages
        by_words = _standardised(self._word_likeness(fact)) + PERSONAL_BONUS * self._is_personal
        texts = [passage.text for passage in self._passages]
        most_alike = set(np.argsort(-by_words)[:MOST_ENCODED].tolist())
        having = [at for at, text in enumerate(texts) if text in self._encoded or at in most_alike]
        cosines = _cosines(self._vectors([texts[at] for at in having]), self._vectors([fact]))
        by_meaning = UNENCODED_WEIGHT * by_words
        by_meaning[having] = _standardised(cosines) + by_meaning[having].mean()
        return [self._passages[at] for at in np.argsort(-(WORDS_WEIGHT * by_words + by_meaning))]

    def _vectors(self, texts: Sequence[str]) -> Floats:
        for text in set(texts).difference(self._encoded):
            self._encoded[text] = Sentence.read(text, self._models).packed_vector
        return vectors([Sentence(text, b"", self._encoded[text]) for text in texts])

    def _word_likeness(self, fact: str) -> Floats:
        """How nearly each passage has each of the fact's words. Rare words count for most."""
        pieces = self._pieces(fact)
        counts = np.array([self._counts.get(piece, 1) for piece in pieces])
        weights = np.log(len(self._passages) / counts + 1) ** 2
        nearest = [
            np.maximum.reduceat((self._words @ word)[self._piece_at], self._starts)
            for word in self._word_vectors(pieces)
        ]
        return (weights @ np.array(nearest)).astype(np.float32)

    def _pieces(self, text: str) -> list[int]:
        return self._models.vocabulary.pieces(text) or [self._models.vocabulary.unknown]

    def _word_vectors(self, pieces: Sequence[int]) -> Floats:
        # All word vectors lean one way. Less that lean, unrelated words are far apart.
        embeddings = self._models.embeddings
        return unit(embeddings.words(pieces) - embeddings.words(range(5, 30_000, 30)).mean(axis=0))


def _worth_encoding(every: list[str]) -> list[str]:
    """Sentences about a person come first, and then the ends, where asides are made."""
    if len(every) <= VECTORS_PER_TEXT:
        return every
    order = sorted(
        range(len(every)),
        key=lambda at: (not _PERSONAL.search(every[at]), min(at, len(every) - 1 - at)),
    )
    return [every[at] for at in order[:VECTORS_PER_TEXT]]


def _halves(rows: Floats) -> Floats:
    """Each vector as its multilingual half and its English half, which may be all zeros."""
    return rows.reshape(len(rows), 2, -1)


def _cosines(rows: Floats, fact: Floats) -> Floats:
    """By the halves that both have, so that a passage in another language is not marked down."""
    is_english = _halves(rows)[:, 1].any(axis=1)
    return rows @ fact[0] * np.where(is_english == _halves(fact)[0, 1].any(), 1, math.sqrt(2))


def _log_odds(chance: float) -> float:
    return math.log((chance + 0.001) / (1.001 - chance))


def _standardised(scores: Floats) -> Floats:
    return (scores - scores.mean()) / (scores.std() or 1)
