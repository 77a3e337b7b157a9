"""A text with all that ranking needs to know of it, worked out once and kept as bytes."""

import math
import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from sentences.background import background_of, unit
from sentences.encoder import Encoder, Vector, pool
from sentences.words import terms

# Raise this when the layout, the terms or the background change, so that facts are read again.
FORMAT = 1
TERM_HASH = np.dtype("<u4")
LONG_QUERY = 3  # sentences
MOST_PARTS = 6

_HEADER = struct.Struct("<HH?")
_SENTENCE_END = re.compile(r"(?<=\w\w\w[.?!])\s+|(?<=[。？！])|\n")


@dataclass(frozen=True)
class Sentence:
    text: str
    term_hashes: bytes = field(default=b"", repr=False)  # A query has none.
    # The vectors take a byte for each dimension, and are empty where there was no model.
    packed_vector: bytes = field(default=b"", repr=False)
    gist: bytes = field(default=b"", repr=False)
    # The first person named, and the gist of the text as that person would have said it.
    name: str = field(default="", repr=False)
    nameless_gist: bytes = field(default=b"", repr=False)
    # Whether the text is, even in part, in a language that the model does not read.
    foreign: bool = False
    # The rest is not stored: ranking needs it of the query only.
    tokens: Vector | None = field(default=None, repr=False, compare=False)
    parts: tuple["Sentence", ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def vector(self) -> Vector | None:
        """The model's unit vector for the text."""
        return unit(unpack([self.packed_vector])[0]) if self.packed_vector else None

    @classmethod
    def read(cls, text: str, encoder: Encoder | None, tokens: Vector | None = None) -> Self:
        """Read a fact. Pass `tokens` if `encoder.encode_tokens(text)` has been called already."""
        hashes = hash_terms(dict.fromkeys(terms(text))).tobytes()
        sentence = replace(cls._read_meaning(text, encoder, tokens), term_hashes=hashes)
        if encoder is None or sentence.tokens is None:
            return sentence
        background = background_of(encoder)
        if not (name := background.first_name_in(text, sentence.tokens)):
            return sentence
        nameless = background.gist(encoder.encode(_in_first_person(text, name)))
        return replace(sentence, name=name, nameless_gist=_pack(nameless))

    @classmethod
    def read_query(cls, text: str, encoder: Encoder | None) -> Self:
        """Read a request. A long one is read in parts, or its story would drown its question."""
        sentences = [piece for piece in _SENTENCE_END.split(text) if piece.strip()]
        if encoder is None or len(sentences) < LONG_QUERY:
            return cls._read_meaning(text, encoder)
        step = math.ceil(len(sentences) / MOST_PARTS)
        pieces = (" ".join(sentences[at : at + step]) for at in range(0, len(sentences), step))
        parts = tuple(cls._read_meaning(piece, encoder) for piece in pieces)
        vector = pool(unpack([part.packed_vector for part in parts]))
        return cls(text, packed_vector=_pack(vector), parts=parts)

    @classmethod
    def _read_meaning(
        cls, text: str, encoder: Encoder | None, tokens: Vector | None = None
    ) -> Self:
        if encoder is None:
            return cls(text)
        if tokens is None:
            tokens = encoder.encode_tokens(text)
        background, vector = background_of(encoder), pool(tokens)
        return cls(
            text,
            packed_vector=_pack(vector),
            gist=_pack(background.gist(vector)),
            foreign=background.is_foreign(text, vector),
            tokens=tokens,
        )

    def to_bytes(self) -> bytes:
        name = self.name.encode()
        header = _HEADER.pack(len(self.gist), len(name), self.foreign)
        return (
            header + self.packed_vector + self.gist + self.nameless_gist + name + self.term_hashes
        )

    @classmethod
    def from_bytes(cls, text: str, blob: bytes | memoryview) -> Self:
        size, name_size, foreign = _HEADER.unpack_from(blob)
        body = bytes(blob[_HEADER.size :])
        name_at = size * (3 if name_size else 2)
        terms_at = name_at + name_size
        return cls(
            text,
            body[terms_at:],
            body[:size],
            body[size : 2 * size],
            body[name_at:terms_at].decode(),
            body[2 * size : name_at],
            foreign,
        )


def hash_terms(words: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([crc32(word.encode()) for word in words], TERM_HASH)


def unpack(packed: Sequence[bytes]) -> Vector:
    """One row for each packed vector, pointing the same way but longer."""
    return np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1).astype(np.float32)


def _pack(vector: Vector) -> bytes:
    return np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()


def _in_first_person(text: str, name: str) -> str:
    return re.sub(rf"\b{name}\b(['’]s)?", lambda match: "my" if match[1] else "I", text)
