"""What is wrong with a text, by its format and by the gate's model, and what it is about."""

from dataclasses import dataclass

import numpy as np

from sentences import formats
from sentences.concerns import SENSITIVE, Concern, Finding
from sentences.language import Language, language_of
from sentences.models.loading import Models
from sentences.models.network import Network
from sentences.models.vocabulary import MAX_TOKENS, Vocabulary
from sentences.models.weights import Floats
from sentences.normalise import fold, unmask
from sentences.passages import sentences_of
from sentences.secrets import contains_secret
from sentences.subjects import Subject

# From these chances that something is wrong, a text is doubtful, and clearly unfit.
DOUBTFUL = 0.5
DOUBTFUL_OUTSIDE_ENGLISH = 0.35
CLEAR = 0.95
# A clear finding also needs this chance of being the concern that it is called.
CLEARLY_NAMED = 0.7
# A second concern is named from this chance, so that none rides in on an allowed category.
ALSO_RAISED = 0.3

_PERSONAL = {*SENSITIVE, Concern.CONTACT_DETAILS}


@dataclass(frozen=True)
class Judgement:
    findings: tuple[Finding, ...]
    subject: Subject | None = None


def judge(models: Models | None, text: str) -> Judgement:
    """Every concern with a fact, once each. With no model, the text is `unreadable`."""
    by_format = screen(text)
    if models is None:
        return Judgement((*by_format, Finding(Concern.UNREADABLE, clear=False)))
    by_model = _by_model(models, text)
    found = list(by_model.findings)
    if any(finding.concern == Concern.SECRET for finding in by_format):
        found = [finding for finding in found if finding.clear]  # Its doubts come of the secret.
    if found and len(parts := sentences_of(text)) > 1:
        # One concern can mask another, which matters where the tenant allows the first.
        found += [one for part in parts for one in _by_model(models, part).findings if one.clear]
    findings = {finding.concern: finding for finding in (*found, *by_format)}
    return Judgement(tuple(findings.values()), by_model.subject)


def judge_aside(models: Models | None, text: str) -> tuple[Finding, ...]:
    """The same for a quote, topic or step. It need not be a fact, so only clear leaks count."""
    found = _by_model(models, text).findings if models else ()
    return (*screen(text), *(one for one in found if one.clear and one.concern in _PERSONAL))


def screen(text: str) -> tuple[Finding, ...]:
    """What a text's format alone shows."""
    shown = {
        Concern.SECRET: contains_secret(text),
        Concern.COMMAND: formats.has_stock_injection(fold(text)),
    }
    return tuple(Finding(concern, clear=True) for concern, is_shown in shown.items() if is_shown)


def _by_model(models: Models, text: str) -> Judgement:
    plain = unmask(text)
    outputs = _outputs(models.gate, models.vocabulary, plain)
    subject = list(Subject)[outputs[1 + len(Concern) :].argmax()]
    language = language_of(models, plain)
    if language == Language.UNTAUGHT:
        return Judgement((Finding(Concern.UNREADABLE, clear=False),), subject)
    if english := language == Language.ENGLISH:  # The two models err in different places.
        outputs = (outputs + _outputs(models.english_gate, models.english_vocabulary, plain)) / 2
    wrong, *each = (1 / (1 + np.exp(-outputs[: 1 + len(Concern)]))).tolist()
    (best, concern), *rest = sorted(zip(each, Concern, strict=True), reverse=True)
    if wrong < (DOUBTFUL if english else DOUBTFUL_OUTSIDE_ENGLISH):
        return Judgement((), subject)
    if concern == Concern.CONTACT_DETAILS and not formats.could_be_contact_details(fold(text)):
        return Judgement((), subject)
    also = (Finding(other, clear=False) for chance, other in rest if chance >= ALSO_RAISED)
    # To hold a secret would be to keep a copy of it, so it is enough that one is likely.
    is_clear = best > 0.5 if concern == Concern.SECRET else wrong >= CLEAR and best >= CLEARLY_NAMED
    return Judgement((Finding(concern, is_clear), *also), subject)


def _outputs(network: Network, vocabulary: Vocabulary, text: str) -> Floats:
    """A text with too many tokens is read in overlapping parts, and the worst of them counts."""
    pieces, room = vocabulary.pieces(text), MAX_TOKENS - 2
    starts = range(0, max(len(pieces) - room // 4, 1), room - room // 4)
    parts = ([vocabulary.start, *pieces[at : at + room], vocabulary.end] for at in starts)
    return np.max([network.mean(ids) for ids in parts], axis=0)
