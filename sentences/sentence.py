"""A text with all that ranking needs to know of it, worked out once and kept as bytes."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from sentences.language import is_english
from sentences.models.loading import Models
from sentences.models.vocabulary import MAX_TOKENS
from sentences.models.weights import Floats
from sentences.words import terms

# Raise this when the layout or the terms change, so that facts are read again.
FORMAT = 2
TERM_HASH = np.dtype("<u4")
REQUEST = "Q: "  # The model reads a request after this, and a fact after nothing.

_UNPACKED_AT_ONCE = 256  # Unpacked, a vector takes eight times the memory.
_HEADER = struct.Struct("<H")


@dataclass(frozen=True)
class Sentence:
    text: str
    term_hashes: bytes = field(repr=False)
    # A byte for each dimension. It is empty where there was no model.
    packed_vector: bytes = field(repr=False)

    @classmethod
    def read(cls, text: str, models: Models | None) -> Self:
        hashes = hash_terms(dict.fromkeys(terms(text))).tobytes()
        if models is None:
            return cls(text, hashes, b"")
        vector = encode(models, text)
        packed = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)
        return cls(text, hashes, packed.tobytes())

    def to_bytes(self) -> bytes:
        return _HEADER.pack(len(self.packed_vector)) + self.packed_vector + self.term_hashes

    @classmethod
    def from_bytes(cls, text: str, blob: bytes | memoryview) -> Self:
        end = _HEADER.size + _HEADER.unpack_from(blob)[0]
        return cls(text, bytes(blob[end:]), bytes(blob[_HEADER.size : end]))


def encode(models: Models, text: str, before: str = "", *, most: int = MAX_TOKENS) -> Floats:
    """A unit vector. Its first half is the multilingual encoder's. The second is the English
    encoder's, which knows more of everyday life, or zeros for text in another language."""
    shared = unit(models.recall.mean(models.vocabulary.ids(text, before, most=most)))
    english = np.zeros_like(shared)
    if is_english(models, f"{text.removeprefix(REQUEST)} {before}"):
        ids = models.english_recall_vocabulary.ids(text, before, most=most)
        english = unit(models.english_recall.mean(ids))
    return unit(np.concatenate([shared, english]))


def hash_terms(words: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([crc32(word.encode()) for word in words], TERM_HASH)


def vectors(sentences: Sequence[Sentence]) -> Floats:
    """A unit vector for each sentence. They must all have been read by the model."""
    packed = np.frombuffer(b"".join([each.packed_vector for each in sentences]), np.int8)
    return unit(packed.reshape(len(sentences), -1).astype(np.float32))


def cosines(sentences: Sequence[Sentence], others: Floats) -> Floats:
    """A row for each sentence, with its cosine to each of these unit vectors."""
    starts = range(0, len(sentences), _UNPACKED_AT_ONCE)
    return np.concatenate(
        [vectors(sentences[at : at + _UNPACKED_AT_ONCE]) @ others.T for at in starts]
    )


def unit(rows: Floats) -> Floats:
    return rows / np.sqrt(np.vecdot(rows, rows))[..., None]
