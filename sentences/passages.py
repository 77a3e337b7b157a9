"""Cutting a long text into pieces that a model can read."""

import re

_SENTENCE = re.compile(
    r"\S.{0,300}?(?:[.!?](?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?=\s)|[。！？]|$)|\S.{0,200}\s|\S.{0,200}",
    re.MULTILINE,
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence or line starts and ends. One that runs on is cut at a space."""
    return [match.span() for match in _SENTENCE.finditer(text)]


def sentences_of(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]
