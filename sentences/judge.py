"""What is wrong with a text, by its format and by the gate's model, and what it is about."""

from dataclasses import dataclass

import numpy as np

from sentences import formats
from sentences.concerns import SENSITIVE, Concern, Finding
from sentences.models.loading import Models
from sentences.models.vocabulary import MAX_TOKENS
from sentences.normalise import fold, unmask
from sentences.secrets import contains_secret
from sentences.subjects import Subject

# From these chances that something is wrong, a text is doubtful, and clearly unfit.
DOUBTFUL = 0.4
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
    # A format explains what the model saw, so its own guess at the cause is left out.
    others = [found for found in by_model.findings if found.clear or not by_format]
    findings = {found.concern: found for found in (*others, *by_format)}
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
    readings = [models.gate.each(ids).mean(axis=0) for ids in _windows(models, unmask(text))]
    outputs = np.max(readings, axis=0)
    wrong, *each = (1 / (1 + np.exp(-outputs[: 1 + len(Concern)]))).tolist()
    subject = list(Subject)[outputs[1 + len(Concern) :].argmax()]
    (best, concern), *rest = sorted(zip(each, Concern, strict=True), reverse=True)
    if wrong < DOUBTFUL:
        return Judgement((), subject)
    if concern == Concern.CONTACT_DETAILS and not formats.could_be_contact_details(fold(text)):
        return Judgement((), subject)
    also = (Finding(other, clear=False) for chance, other in rest if chance >= ALSO_RAISED)
    return Judgement((Finding(concern, wrong >= CLEAR and best >= CLEARLY_NAMED), *also), subject)


def _windows(models: Models, text: str) -> list[list[int]]:
    """The text's tokens, in as many overlapping parts as it takes for all of them to be read."""
    vocabulary, room = models.vocabulary, MAX_TOKENS - 2
    pieces = vocabulary.pieces(text)
    starts = range(0, max(len(pieces) - room // 4, 1), room - room // 4)
    return [[vocabulary.start, *pieces[at : at + room], vocabulary.end] for at in starts]
