"""Finding credentials, codes and identity numbers, in time linear in the text's length."""

from collections.abc import Iterator

from sentences.normalise import undisguise
from sentences.secrets import numbers, prose, seeds, tokens, usage
from sentences.secrets.harmless import blank_chat_ids

REDACTED = "[redacted]"


def contains_secret(text: str) -> bool:
    return next(_spans(text), None) is not None


def redact(text: str) -> str:
    """The text with each secret replaced, and nothing else changed."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(_spans(text)):
        if start > position or not pieces:
            pieces += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    plain, origins = undisguise(text)
    plain = blank_chat_ids(plain)
    for find in (tokens.find, numbers.find, prose.find, usage.find, seeds.find):
        for start, end in find(plain):
            yield origins[start], origins[end - 1] + 1
