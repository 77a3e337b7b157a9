"""What is wrong with a text, by rules and the classifier together."""

from pathlib import Path

from sentences import examples, fitting, languages
from sentences.concerns import Concern, Finding
from sentences.encoder import MAX_TOKENS, Encoder, Vector
from sentences.head import Head
from sentences.normalise import fold, unmask
from sentences.rules import plain_concerns
from sentences.secrets import contains_secret

_UNREADABLE = Finding(Concern.UNREADABLE, clear=False)
_ONLY_HELD = {Concern.HIGH_IMPACT, Concern.UNREADABLE}
# A concern that is not the likeliest is named only if it scores this much by itself.
_ALSO_RAISED = 0.33


class Judge:
    """Never changes once made, so threads can share one."""

    def __init__(self, encoder: Encoder | None, cache_dir: Path) -> None:
        self._encoder = encoder
        self._head = encoder and fitting.head_for(encoder, examples.load(), cache_dir)
        self._multilingual = encoder is not None and languages.is_multilingual(encoder)

    def assess(self, text: str, tokens: Vector | None) -> tuple[Finding, ...]:
        """Every concern with a fact, once each. `tokens` is `encoder.encode_tokens(text)`."""
        folded = fold(text)
        findings = {finding.concern: finding for finding in _by_rule(text, folded)}
        for finding in self._by_model(text, folded, tokens):
            findings.setdefault(finding.concern, finding)
        return tuple(findings.values())

    def _by_model(self, text: str, folded: str, tokens: Vector | None) -> list[Finding]:
        if self._encoder is None or self._head is None or tokens is None:
            return [_UNREADABLE]
        if not self._multilingual and languages.in_another_script(folded):
            return [_UNREADABLE]
        if (unmasked := unmask(text)) != text:
            tokens = self._encoder.encode_tokens(unmasked)
        findings = _classify(self._head, folded, tokens)
        return [*findings, _UNREADABLE] if len(tokens) >= MAX_TOKENS else findings


def screen(text: str) -> tuple[Finding, ...]:
    """What the rules alone are sure of. For fields that are not sentences of fact."""
    return _by_rule(text, fold(text))


def _by_rule(text: str, folded: str) -> tuple[Finding, ...]:
    secret = [Concern.SECRET] if contains_secret(text) else []
    return tuple(Finding(concern, clear=True) for concern in secret + plain_concerns(folded))


def _classify(head: Head, folded: str, tokens: Vector) -> list[Finding]:
    harmless, *others = head.scores(fitting.sample(folded, tokens)).tolist()
    (best, concern), *rest = sorted(zip(others, Concern, strict=True), reverse=True)
    doubtful_from, clear_from = head.thresholds
    if best - harmless < doubtful_from:
        return []
    if concern is Concern.UNREADABLE:
        return [_UNREADABLE]
    clear = bool(best - harmless >= clear_from) and concern not in _ONLY_HELD
    also = [Finding(other, clear=False) for score, other in rest if score >= _ALSO_RAISED]
    return [Finding(concern, clear), *also]
