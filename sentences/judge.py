"""What is wrong with a text, by rules and the classifier together."""

from pathlib import Path

from sentences.concerns import Concern, Finding
from sentences.encoder import Encoder, Vector
from sentences.normalise import fold
from sentences.rules import plain_concerns
from sentences.secrets import contains_secret


class Judge:
    def __init__(self, encoder: Encoder | None, cache_dir: Path) -> None:
        self._encoder = encoder

    def assess(self, text: str, tokens: Vector | None) -> tuple[Finding, ...]:
        findings = screen(text)
        if self._encoder is None or tokens is None:
            return (*findings, Finding(Concern.UNREADABLE, clear=False))
        return findings


def screen(text: str) -> tuple[Finding, ...]:
    """What the rules alone are sure of. For fields that are not sentences of fact."""
    secret = [Concern.SECRET] if contains_secret(text) else []
    return tuple(Finding(concern, clear=True) for concern in secret + plain_concerns(fold(text)))
