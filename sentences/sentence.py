"""A text with all that ranking needs to know of it, worked out once."""

import struct
from dataclasses import dataclass, field
from typing import Self
from zlib import crc32

import numpy as np

from sentences.encoder import Encoder, Vector, pool
from sentences.words import terms

_HEADER = struct.Struct("<H")
_HALF = np.dtype("<f2")


@dataclass(frozen=True)
class Sentence:
    text: str
    vector: Vector | None = field(compare=False, repr=False)
    term_hashes: bytes = field(repr=False)

    @classmethod
    def read(cls, text: str, encoder: Encoder | None, tokens: Vector | None = None) -> Self:
        """Pass `tokens` if `encoder.encode_tokens(text)` has been called already."""
        hashes = sorted({crc32(term.encode()) for term in terms(text)})
        vector = None
        if encoder:
            vector = pool(encoder.encode_tokens(text) if tokens is None else tokens)
        return cls(text, vector, np.array(hashes, "<u4").tobytes())

    def to_bytes(self) -> bytes:
        vector = b"" if self.vector is None else self.vector.astype(_HALF).tobytes()
        return _HEADER.pack(len(vector) // 2) + vector + self.term_hashes

    @classmethod
    def from_bytes(cls, text: str, blob: bytes) -> Self:
        (size,) = _HEADER.unpack_from(blob)
        vector = np.frombuffer(blob, _HALF, size, _HEADER.size).astype(np.float32) if size else None
        return cls(text, vector, bytes(blob[_HEADER.size + 2 * size :]))
