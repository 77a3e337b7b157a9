"""Finding the passages that state or presuppose a fact, among more than a model could read.

Cheap measures put the passages in order of likeness. The pair model then reads from the top, until
it has gone a good way without a clear find.
"""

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

# Chosen on the held-back examples. The model for other languages is the less sure of a copy.
CLEAR, LIKELY, DOUBTFUL, DOUBTFUL_ABROAD = 0.97, 0.85, 0.7, 0.2
MISSES_IN_A_ROW = 100
# Of the passages with the most alike words, this many are given a vector if they came with none.
MOST_ENCODED = 200
# A passage that still has none is taken to be a little less like the fact than its words are.
UNENCODED_WEIGHT = 0.7
PERSONAL_BONUS = 0.5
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
            chance = pairs.ask(self._models, "".join(passage), fact, english=english).shows
            misses = 0 if chance >= CLEAR else misses + 1
            if chance >= LIKELY:
                yield passage, Certainty.CLEAR if chance >= CLEAR else Certainty.LIKELY
            elif chance >= (DOUBTFUL if english else DOUBTFUL_ABROAD):
                yield passage, Certainty.DOUBTFUL
            if misses == MISSES_IN_A_ROW:
                return

    def _likeliest_first(self, fact: str) -> Sequence[Passage]:
        if len(self._passages) <= MISSES_IN_A_ROW:
            return self._passages
        by_words = _standardised(self._word_likeness(fact)) + PERSONAL_BONUS * self._is_personal
        texts = [passage.text for passage in self._passages]
        for text in {texts[at] for at in np.argsort(-by_words)[:MOST_ENCODED]} - set(self._encoded):
            self._encoded[text] = Sentence.read(text, self._models).packed_vector

        having = [at for at, text in enumerate(texts) if text in self._encoded]
        read = [Sentence(texts[at], b"", self._encoded[texts[at]]) for at in having]
        by_meaning = UNENCODED_WEIGHT * by_words
        cosines = vectors(read) @ vectors([Sentence.read(fact, self._models)])[0]
        by_meaning[having] = _standardised(cosines) + by_meaning[having].mean()
        return [self._passages[at] for at in np.argsort(-(by_words + by_meaning))]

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


def _standardised(scores: Floats) -> Floats:
    return (scores - scores.mean()) / (scores.std() or 1)
