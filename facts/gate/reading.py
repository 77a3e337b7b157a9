"""What can be learned from a draft's text. It needs the model, so it runs before the lock."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.text import storable
from audit.vocabulary import Via
from conversations.access import Citation, citation
from conversations.models import TurnRole
from facts.drafts import Draft, Source
from facts.models import FactType, Origin
from facts.reader import reader
from sentences import evidence
from sentences.concerns import Finding
from sentences.judge import screen
from sentences.sentence import Sentence

MAX_TEXT = 300
MAX_TOPIC = 100
_ASSENT = re.compile(
    r"\W*(yes|yeah|yep|yup|sure|ok(ay)?|correct|right|exactly|please do|that'?s (right|correct)"
    r"|s[ií]m?|oui|ja|はい|是|对)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reading:
    draft: Draft
    sentence: Sentence
    findings: tuple[tuple[str, Finding], ...]  # Each with the name of its field.
    turn_says_it: bool
    turn_assents: bool
    in_confidence: bool


def read(actor: Actor, draft: Draft) -> Reading:
    draft = _cleaned(draft)
    if len(draft.text) > MAX_TEXT:
        sentence, found = Sentence.read(draft.text, None), screen(draft.text)
    else:
        sentence, found = reader().read_and_judge(draft.text)
    findings = [("text", finding) for finding in found]
    findings += [(name, finding) for name, text in side_texts(draft) for finding in screen(text)]
    cited = cite(actor, draft.source.conversation, draft.source.turn)
    said = cited.turn.text if cited.turn else ""
    return Reading(
        draft,
        sentence,
        tuple(findings),
        turn_says_it=bool(said) and _says(said, draft, sentence),
        turn_assents=draft.origin == Origin.CONFIRMED and _assents(cited, sentence),
        in_confidence=any(map(evidence.in_confidence, filter(None, (said, draft.source.quote)))),
    )


def cite(actor: Actor, name: str, turn: int | None) -> Citation:
    """An import's source is only a label: its turn may since have expired or become private."""
    return Citation() if actor.via == Via.IMPORT else citation(actor, name, turn)


def side_texts(draft: Draft) -> Iterator[tuple[str, str]]:
    """Every text of a draft besides its main one, by the name of its field."""
    source = draft.source
    texts = [
        ("topic", draft.topic),
        *((f"source.{name}", getattr(source, name)) for name in _SOURCE_TEXTS),
        *(("steps", step) for step in draft.steps),
        *(("pitfalls", pitfall) for pitfall in draft.pitfalls),
    ]
    return ((name, text) for name, text in texts if text)


_SOURCE_TEXTS = ("conversation", "run", "tool", "field", "quote")


def _says(said: str, draft: Draft, sentence: Sentence) -> bool:
    if draft.source.quote and not evidence.quotes(said, draft.source.quote):
        return False
    return evidence.supports(said, sentence, reader().encoder)


def _assents(cited: Citation, sentence: Sentence) -> bool:
    """Whether the person said yes, when the agent had just put the fact to them."""
    asked = cited.before
    if not (cited.turn and asked and asked.role == TurnRole.ASSISTANT):
        return False
    return bool(_ASSENT.match(cited.turn.text)) and evidence.supports(
        asked.text, sentence, reader().encoder
    )


def _cleaned(draft: Draft) -> Draft:
    text = storable("text", draft.text)
    if not text:
        raise Invalid("text", _("Write the fact. It has no visible characters."))
    # Names in a source are compared exactly, so they are checked but left as they are.
    for name in _SOURCE_TEXTS:
        storable(f"source.{name}", getattr(draft.source, name))
    topic = draft.topic and storable("topic", draft.topic)
    if topic and len(topic) > MAX_TOPIC:  # Composing lengthens some characters.
        raise Invalid("topic", _("Use at most %(most)d characters.") % {"most": MAX_TOPIC})
    steps = tuple(filter(None, (storable("steps", step) for step in draft.steps)))
    if draft.type == FactType.PROCEDURE and not steps:
        raise Invalid("steps", _("A procedure needs at least one step."))
    source: Source = replace(draft.source, quote=storable("source.quote", draft.source.quote))
    return replace(
        draft,
        text=text,
        source=source,
        topic=topic,
        steps=steps,
        pitfalls=tuple(filter(None, (storable("pitfalls", line) for line in draft.pitfalls))),
    )
