"""What a sentence model makes of ordinary text, so that ranking can look past it.

A model finds two texts alike if they share a frame ("I prefer…"), a language or a person's name.
Recall wants texts that share a subject.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

import numpy as np

from sentences.encoder import Encoder, Vector
from sentences.words import FUNCTION_WORDS, has_other_script

# A direction is damped once ordinary texts, or frames around one subject, vary along it this much.
ORDINARY_VARIANCE = 0.015
FRAME_VARIANCE = 0.001
TOPIC_WEIGHT = 0.25
TOPIC_TEMPERATURE = 0.06
# A model reads a script if it places a translation into it at least this near the original.
TRANSLATION_COSINE = 0.6
NAME_RIDGE = 1.0

_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][a-zß-ÿ]+\b")


class Background:
    def __init__(self, encoder: Encoder) -> None:
        examples = tomllib.loads(
            files("sentences").joinpath("data/background.toml").read_text(encoding="utf-8")
        )
        self._encoder = encoder
        ordinary = encoder.encode_many(examples["ordinary"])
        self._centre = ordinary.mean(axis=0)

        translations = [
            (encoder.encode(english), encoder.encode_many(others), others)
            for english, others in examples["translations"].items()
        ]
        self.reads_other_scripts = all(
            vector @ original >= TRANSLATION_COSINE
            for original, vectors, texts in translations
            for vector, text in zip(vectors, texts, strict=True)
            if has_other_script(text)
        )

        framed = [
            encoder.encode_many([frame.format(subject) for frame in examples["frames"]])
            for subject in examples["subjects"]
        ]
        languages = [vectors - original for original, vectors, _ in translations]
        commonplace = [
            _scaled([ordinary - self._centre, *languages], ORDINARY_VARIANCE),
            _scaled([vectors - vectors.mean(axis=0) for vectors in framed], FRAME_VARIANCE),
        ]
        _, spread, self._axes = np.linalg.svd(np.concatenate(commonplace), full_matrices=False)
        self._damping = 1 - 1 / np.sqrt(1 + spread**2)

        topics = encoder.encode_many(examples["topics"])
        self._topics = unit(topics - topics.mean(axis=0))

        self._name_direction, self._name_threshold = self._fit_names(
            examples["name_frames"], examples["names"], examples["other_capitals"]
        )

    def gist(self, vector: Vector) -> Vector:
        """A unit vector for what a text is about, from the model's vector for it."""
        centred = unit(vector - self._centre)
        matter = unit(centred - (self._axes @ centred * self._damping) @ self._axes)
        nearness = np.exp(self._topics @ centred / TOPIC_TEMPERATURE)
        return unit(matter + TOPIC_WEIGHT * (nearness / nearness.sum()) @ self._topics)

    def first_name_in(self, text: str, tokens: Vector) -> str:
        """The first word that the model takes for a person's name, or an empty string."""
        words = [word for word in _CAPITALISED.findall(text) if word.lower() not in FUNCTION_WORDS]
        for word, vector in self.word_vectors(text, tokens, words).items():
            if vector @ self._name_direction > self._name_threshold:
                return word
        return ""

    def word_vectors(self, text: str, tokens: Vector, words: Sequence[str]) -> dict[str, Vector]:
        """A unit vector for each of these capitalised words, where the model first read it."""
        offsets = self._encoder.tokenizer.encode(text).offsets
        starts, ends = np.array(offsets).T
        found: dict[str, Vector] = {}
        for match in _CAPITALISED.finditer(text, 0, ends.max()):
            if match[0] in words and match[0] not in found:
                rows = tokens[(starts < match.end()) & (ends > match.start())]
                found[match[0]] = unit(rows.mean(axis=0))
        return found

    def _fit_names(
        self, frames: Sequence[str], names: Sequence[str], others: Sequence[str]
    ) -> tuple[Vector, float]:
        """Ridge regression from a word's vector to whether it is a name."""
        vectors, labels = [], []
        for start in range(0, len(names), 2):
            first, second = names[start : start + 2], others[start : start + 2]
            for turn, words in enumerate(([*first, *second], [*second, *first])):
                text = frames[(start + turn) % len(frames)].format(*words)
                found = self.word_vectors(text, self._encoder.encode_tokens(text), words)
                vectors += found.values()
                labels += [1 if word in names else -1 for word in found]
        centre = np.mean(vectors, axis=0)
        rows = vectors - centre
        direction = np.linalg.solve(rows @ rows.T + NAME_RIDGE * np.eye(len(rows)), labels) @ rows
        return direction, float(centre @ direction)


@lru_cache(maxsize=2)
def background_of(encoder: Encoder) -> Background:
    return Background(encoder)


def unit(vectors: Vector) -> Vector:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _scaled(deviations: Sequence[Vector], variance: float) -> Vector:
    """The rows, scaled so that a direction with this variance has a singular value of one."""
    rows = np.concatenate(deviations)
    return rows / (len(rows) * variance) ** 0.5
