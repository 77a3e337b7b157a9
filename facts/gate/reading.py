"""The gate's first half: running the models on a draft. It is slow, so it precedes the lock."""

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
from facts.gate import off_record
from facts.models import Fact, FactIndex, FactType
from facts.reader import Reader, reader
from sentences import evidence
from sentences.concerns import Finding
from sentences.evidence import Support
from sentences.judge import screen
from sentences.sentence import Sentence
from sentences.subjects import Subject

MAX_TEXT = 300
MAX_TOPIC = 100


@dataclass(frozen=True)
class Reading:
    draft: Draft
    sentence: Sentence
    subject: Subject | None
    model: str
    findings: tuple[tuple[str, Finding], ...]  # Each with the name of its field.
    support: Support  # From the cited turn.
    off_record: str = ""  # A reason's code, if the words were said in confidence or in a pause.

    def index_for(self, fact: Fact) -> FactIndex:
        sentence = self.sentence.to_bytes()
        return FactIndex(fact=fact, model=self.model, sentence=sentence, subject=self.subject or "")


def read(actor: Actor, draft: Draft) -> Reading:
    """Clean the draft's text, look for what may not be kept, and check it against the cited turn.

    Raises Invalid for text that cannot be stored. If the models are missing, it raises
    Unavailable, except for an agent's write, which `decide` will hold for a person.
    """
    draft, models = _cleaned(draft), reader()
    if actor.agent is None or actor.via == Via.IMPORT:
        models.require()
    if len(draft.text) > MAX_TEXT:
        return read_formats(draft)
    subject, findings = _judged(models, draft)
    cited = cite(actor, draft.source.conversation, draft.source.turn)
    return Reading(
        draft,
        models.read(draft.text),
        subject,
        models.model,
        findings,
        _support(models, cited, draft),
        off_record.refusal_code(actor, draft, cited),
    )


def read_concerns(draft: Draft) -> Reading:
    """A reading with findings and no vector, for judging a stored fact again."""
    draft, models = _cleaned(draft), reader()
    models.require()
    subject, findings = _judged(models, draft)
    return Reading(draft, Sentence.read(draft.text, None), subject, "", findings, Support.UNKNOWN)


def read_formats(draft: Draft) -> Reading:
    """A reading with no model: for a text that is too long to keep, or for use under the lock."""
    texts = [("text", draft.text), *side_texts(draft)]
    findings = tuple((name, finding) for name, text in texts for finding in screen(text))
    sentence = Sentence.read(draft.text, None)
    return Reading(draft, sentence, None, "", findings, Support.UNKNOWN)


def cite(actor: Actor, name: str, turn: int | None) -> Citation:
    """Look up the cited turn. An import cites none, as its turn may have expired or be private."""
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
_PROSE = ("topic", "source.quote", "steps", "pitfalls")


def _judged(models: Reader, draft: Draft) -> tuple[Subject | None, tuple[tuple[str, Finding], ...]]:
    judged = models.judge(draft.text)
    findings = [("text", finding) for finding in judged.findings]
    for name, text in side_texts(draft):
        found = models.judge_aside(text) if name in _PROSE else screen(text)
        findings += [(name, finding) for finding in found]
    return judged.subject, tuple(findings)


def _support(models: Reader, cited: Citation, draft: Draft) -> Support:
    turn, before, quote = cited.turn, cited.before, draft.source.quote
    if turn is None:
        return Support.UNKNOWN
    if quote and not evidence.quotes(turn.text, quote):
        return Support.NO
    asked = before.text if before and before.role == TurnRole.ASSISTANT else ""
    support = models.support(turn.text, draft.text, asked)
    return Support.DOUBT if draft.may_be_pasted and support != Support.NO else support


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
