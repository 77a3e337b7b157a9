"""What is wrong with a text, by rules and the classifier together."""

from pathlib import Path

from sentences import examples, fitting, languages
from sentences.concerns import Concern, Finding
from sentences.encoder import MAX_TOKENS, Encoder, Vector
from sentences.head import Head, Sample
from sentences.normalise import fold, unmask
from sentences.rules import plain_concerns
from sentences.secrets import contains_secret

_UNREADABLE = Finding(Concern.UNREADABLE, clear=False)
# The score at which a concern is named beside another. It is lower for the two that must not
# ride in on a fact whose category the tenant allows.
_ALSO_RAISED = dict.fromkeys(Concern, 0.35) | {Concern.COMMAND: 0.22, Concern.HIGH_IMPACT: 0.22}


class Judge:
    """Never changes once made, so threads can share one."""

    def __init__(self, encoder: Encoder | None, cache_dir: Path) -> None:
        self._encoder = encoder
        self._head = fitting.head_for(encoder, examples.load(), cache_dir) if encoder else None
        self._scripts = languages.other_scripts_read_by(encoder) if encoder else frozenset()

    def assess(self, text: str, tokens: Vector | None) -> tuple[Finding, ...]:
        """Every concern with a fact, once each. `tokens` is `encoder.encode_tokens(text)`."""
        folded = fold(text)
        findings = {finding.concern: finding for finding in _by_rule(text, folded)}
        for finding in self._by_model(text, folded, tokens, explained=bool(findings)):
            findings.setdefault(finding.concern, finding)
        return tuple(findings.values())

    def _by_model(
        self, text: str, folded: str, tokens: Vector | None, *, explained: bool
    ) -> list[Finding]:
        if self._encoder is None or self._head is None or tokens is None:
            return [_UNREADABLE]
        if languages.in_unread_script(folded, self._scripts):
            return [_UNREADABLE]
        if (unmasked := unmask(text)) != text:
            tokens = self._encoder.encode_tokens(unmasked)
        findings = _classify(self._head, fitting.sample(folded, tokens), explained=explained)
        return [*findings, _UNREADABLE] if len(tokens) >= MAX_TOKENS else findings


def screen(text: str) -> tuple[Finding, ...]:
    """What the rules alone are sure of. For fields that are not sentences of fact."""
    return _by_rule(text, fold(text))


def _by_rule(text: str, folded: str) -> tuple[Finding, ...]:
    secret = [Concern.SECRET] if contains_secret(text) else []
    return tuple(Finding(concern, clear=True) for concern in secret + plain_concerns(folded))


def _classify(head: Head, sample: Sample, *, explained: bool) -> list[Finding]:
    """The classifier's findings. `explained` means that a rule has named a concern already."""
    harmless, *others = head.scores(sample).tolist()
    (best, concern), *rest = sorted(zip(others, Concern, strict=True), reverse=True)
    doubtful_from, clear_from = head.thresholds.tolist()
    # Any secret finding is refused, so it has to be likelier than not.
    needed = max(doubtful_from, 0) if concern is Concern.SECRET else doubtful_from
    if best - harmless < needed:
        return []
    if concern is Concern.UNREADABLE:
        return [_UNREADABLE]
    also = [Finding(other, clear=False) for score, other in rest if score >= _ALSO_RAISED[other]]
    if explained and best < _ALSO_RAISED[concern]:
        return also
    clear = best - harmless >= clear_from and concern is not Concern.HIGH_IMPACT
    return [Finding(concern, clear), *also]
