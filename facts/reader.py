"""The sentence model and the judge of text, loaded once in each process."""

import logging
from dataclasses import dataclass
from functools import cache, cached_property

from django.conf import settings

from sentences import encoder as encoders
from sentences.background import background_of
from sentences.concerns import Finding
from sentences.judge import Judge
from sentences.sentence import FORMAT, Sentence

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reader:
    encoder: encoders.Encoder | None
    judge: Judge

    @cached_property
    def model(self) -> str:
        """What a stored sentence must have been read by, to be of use today."""
        return f"{self.encoder.name if self.encoder else ''}#{FORMAT}"

    def read(self, text: str) -> Sentence:
        return Sentence.read(text, self.encoder)

    def read_query(self, text: str) -> Sentence:
        return Sentence.read_query(text, self.encoder)

    def read_and_judge(self, text: str) -> tuple[Sentence, tuple[Finding, ...]]:
        tokens = self.encoder.encode_tokens(text) if self.encoder else None
        return Sentence.read(text, self.encoder, tokens), self.judge.assess(text, tokens)

    def reopen(self, text: str, model: str, stored: bytes | memoryview) -> Sentence:
        """A stored fact's sentence. One that another model read is matched by its words."""
        if model != self.model:
            return Sentence.read(text, None)
        return Sentence.from_bytes(text, stored)


def reader() -> Reader:
    return _load(settings.SENTENCE_MODEL)


def fetch_model() -> None:
    """Download the model, with progress, unless it is here. Raises EncoderUnavailable."""
    encoders.load(settings.SENTENCE_MODEL, download=True)


@cache
def _load(model: str) -> Reader:
    try:
        encoder = encoders.load(model)
        background_of(encoder)  # Now, so that no request waits for it.
    except encoders.EncoderUnavailable:
        logger.warning("No sentence model: recall is by words, and every write is doubtful.")
        encoder = None
    return Reader(encoder, Judge(encoder, settings.MODEL_CACHE_DIR))
