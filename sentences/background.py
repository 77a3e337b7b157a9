"""What a sentence model makes of ordinary text, so that ranking can look past it.

A model finds two texts alike if they share a frame ("I prefer…"), a language or a person's name.
Recall wants texts that share a subject.
"""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Self

import numpy as np

from sentences.encoder import Encoder, Vector
from sentences.words import FUNCTION_WORDS, has_other_script

# A direction is damped once ordinary texts, or frames around one subject, vary along it this much.
ORDINARY_VARIANCE = 0.015
FRAME_VARIANCE = 0.0005
TOPIC_WEIGHT = 0.35
TOPIC_TEMPERATURE = 0.06
# A multilingual model places a translation at least this near its original.
TRANSLATION_COSINE = 0.6

_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][a-zß-ÿ]+\b")


@dataclass(frozen=True)
class _Boundary:
    """A plane between two kinds of vector, found by ridge regression."""

    normal: Vector
    threshold: float

    @classmethod
    def between(cls, inside: Vector, outside: Vector) -> Self:
        middle = (inside.mean(axis=0) + outside.mean(axis=0)) / 2
        rows = np.concatenate([inside, outside]) - middle
        sides = np.repeat([1, -1], [len(inside), len(outside)])
        normal = np.linalg.solve(rows @ rows.T + np.eye(len(rows)), sides) @ rows
        return cls(normal.astype(np.float32), float(middle @ normal))

    def holds(self, vector: Vector) -> bool:
        return bool(vector @ self.normal > self.threshold)


class Background:
    def __init__(self, encoder: Encoder) -> None:
        examples = tomllib.loads(
            files("sentences").joinpath("data/background.toml").read_text(encoding="utf-8")
        )
        self._encoder = encoder
        ordinary = encoder.encode_many(examples["ordinary"])
        self._learn_commonplace(ordinary, examples["frames"], examples["subjects"])
        self._learn_languages(ordinary, examples["translations"])
        self._learn_topics(examples["topics"])
        self._learn_names(examples["name_frames"], examples["names"], examples["other_capitals"])

    def gist(self, vectors: Vector) -> Vector:
        """Unit vectors for what texts are about, from the model's vectors for them."""
        centred = unit(vectors - self._centre)
        matter = unit(centred - (centred @ self._axes.T * self._damping) @ self._axes)
        nearness = np.exp(centred @ self._cues.T / TOPIC_TEMPERATURE)
        topic = nearness @ self._topic_of_cue / nearness.sum(axis=-1, keepdims=True)
        return unit(matter + TOPIC_WEIGHT * topic)

    def is_foreign(self, text: str, vector: Vector) -> bool:
        """Whether the text is, even in part, in a language that the model does not read."""
        return not self._multilingual and (has_other_script(text) or self._foreign.holds(vector))

    def first_name_in(self, text: str, tokens: Vector) -> str:
        """The first word that the model takes for a person's name, or an empty string."""
        words = {word for word in _CAPITALISED.findall(text) if word.lower() not in FUNCTION_WORDS}
        vectors = self.word_vectors(text, tokens, words)
        return next((word for word, vector in vectors.items() if self._names.holds(vector)), "")

    def word_vectors(self, text: str, tokens: Vector, words: Collection[str]) -> dict[str, Vector]:
        """A unit vector for each of these capitalised words, where the model first read it."""
        offsets = self._encoder.tokenizer.encode(text).offsets
        found: dict[str, Vector] = {}
        for match in _CAPITALISED.finditer(text):
            if match[0] in words and match[0] not in found:
                first, last = match.span()
                rows = [
                    row for row, (start, end) in enumerate(offsets) if start < last and end > first
                ]
                if rows:  # The model reads only the beginning of a long text.
                    found[match[0]] = unit(tokens[rows].sum(axis=0))
        return found

    def _learn_commonplace(
        self, ordinary: Vector, frames: Sequence[str], subjects: Sequence[str]
    ) -> None:
        self._centre = ordinary.mean(axis=0)
        framed = [self._encoder.encode_many([f.format(s) for f in frames]) for s in subjects]
        manner = np.concatenate([vectors - vectors.mean(axis=0) for vectors in framed])
        deviations = [
            (ordinary - self._centre) / (len(ordinary) * ORDINARY_VARIANCE) ** 0.5,
            manner / (len(manner) * FRAME_VARIANCE) ** 0.5,
        ]
        _, spread, self._axes = np.linalg.svd(np.concatenate(deviations), full_matrices=False)
        self._damping = 1 - 1 / np.sqrt(1 + spread**2)

    def _learn_languages(self, ordinary: Vector, translations: Mapping[str, Sequence[str]]) -> None:
        english = self._encoder.encode_many(list(translations))
        others = np.stack([self._encoder.encode_many(texts) for texts in translations.values()])
        nearness = np.einsum("ij,ikj->ik", english, others)
        self._multilingual = np.median(nearness) >= TRANSLATION_COSINE
        self._foreign = _Boundary.between(
            np.concatenate(others), np.concatenate([ordinary, english])
        )

    def _learn_topics(self, topics: Mapping[str, Sequence[str]]) -> None:
        groups = [self._encoder.encode_many(cues) for cues in topics.values()]
        middle = np.concatenate(groups).mean(axis=0)
        self._cues = unit(np.concatenate(groups) - middle)
        self._topic_of_cue = unit(
            np.stack([group.mean(axis=0) - middle for group in groups for _ in group])
        )

    def _learn_names(
        self, frames: Sequence[str], names: Sequence[str], others: Sequence[str]
    ) -> None:
        inside: list[Vector] = []
        outside: list[Vector] = []
        for start in range(0, len(names), 2):
            first, second = names[start : start + 2], others[start : start + 2]
            for turn, words in enumerate(([*first, *second], [*second, *first])):
                text = frames[(start + turn) % len(frames)].format(*words)
                vectors = self.word_vectors(text, self._encoder.encode_tokens(text), words)
                inside += [vectors[word] for word in first]
                outside += [vectors[word] for word in second]
        self._names = _Boundary.between(np.stack(inside), np.stack(outside))


@lru_cache(maxsize=2)
def background_of(encoder: Encoder) -> Background:
    return Background(encoder)


def unit(vectors: Vector) -> Vector:
    return vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None]
