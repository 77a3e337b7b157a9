"""The models, loaded once in each process, and the questions that facts put to them."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

from django.conf import settings
from django.utils.translation import gettext as _

from accounts.errors import Unavailable
from facts.unlocked import slow
from sentences import compare, evidence, judge, particulars, telling
from sentences.compare import Relation
from sentences.concerns import Finding
from sentences.evidence import Support
from sentences.judge import Judgement
from sentences.models import loading
from sentences.models.loading import Models
from sentences.models.published import ModelUnavailable
from sentences.sentence import FORMAT, Sentence

logger = logging.getLogger(__name__)

RETRY_SECONDS = 30
# Of the facts that another model read, one request reads this many again. The rest are matched by
# their words until `facts.upkeep.reindex` reaches them.
MOST_READ_AGAIN = 250

Stored = tuple[str, str, bytes | memoryview]  # A fact's text, what read it, and what that made.


@dataclass(frozen=True, eq=False)
class Reader:
    models: Models | None
    model: str = ""  # What a stored sentence must have been read by, to be of use today.
    made_at: float = field(default_factory=time.monotonic)

    def require(self) -> Models:
        """For work that must wait while the models are missing. A request gets a 503."""
        if self.models is None:
            raise Unavailable(_("Text cannot be checked just now. Try again in a few minutes."))
        return self.models

    @slow
    def read(self, text: str) -> Sentence:
        return Sentence.read(text, self.models)

    @slow
    def judge(self, text: str) -> Judgement:
        return judge.judge(self.models, text)

    @slow
    def judge_aside(self, text: str) -> tuple[Finding, ...]:
        return judge.judge_aside(self.models, text)

    @slow
    def support(self, turn: str, fact: str, asked: str) -> Support:
        return evidence.support(self.models, turn, fact, asked) if self.models else Support.UNKNOWN

    @slow
    def near_words(self, text: str) -> frozenset[str]:
        return telling.near_words(self.models, text) if self.models else frozenset()

    def relations(self, new: Sentence, known: Sequence[Sentence]) -> list[Relation]:
        """How the new fact stands to each known one."""
        same = {each.text for each in known if particulars.are_same_words(new.text, each.text)}
        found = dict.fromkeys(same, Relation.RESTATES)
        near = {known[at].text for at in compare.nearest(new, known)} - same
        if near and self.models:
            found |= self._relate(new.text, frozenset(near))
        return [found.get(each.text, Relation.UNRELATED) for each in known]

    def reopen(self, stored: Sequence[Stored]) -> list[Sentence]:
        """Stored facts' sentences, whichever model read them."""
        stale = [text for text, model, _ in stored if model != self.model]
        again = self._read_each(frozenset(stale[:MOST_READ_AGAIN])) if stale else {}
        return [
            Sentence.from_bytes(text, blob)
            if model == self.model
            else again.get(text) or Sentence.read(text, None)
            for text, model, blob in stored
        ]

    @slow
    def _relate(self, new: str, known: frozenset[str]) -> dict[str, Relation]:
        return {text: self._relate_pair(new, text) for text in known}

    @slow
    def _relate_pair(self, new: str, known: str) -> Relation:
        return compare.relate(self.require(), new, known)

    @slow
    def _read_each(self, texts: frozenset[str]) -> dict[str, Sentence]:
        return {text: Sentence.read(text, self.models) for text in texts}


_readers: dict[str, Reader] = {}
_loading = Lock()


def reader() -> Reader:
    """Missing models are looked for again now and then, so that no restart is needed."""
    folder = settings.MODEL_FOLDER
    if _is_due(_readers.get(folder)):
        with _loading:
            if _is_due(_readers.get(folder)):
                _readers[folder] = _load(folder)
    return _readers[folder]


def fetch_model() -> None:
    """Download the models, with progress, unless they are here. Raises ModelUnavailable."""
    loading.fetch(settings.MODEL_FOLDER)


def _is_due(last: Reader | None) -> bool:
    return not last or (not last.models and time.monotonic() - last.made_at > RETRY_SECONDS)


def _load(folder: str) -> Reader:
    try:
        return Reader(loading.load(folder), f"{loading.fingerprint()}#{FORMAT}")
    except ModelUnavailable:
        logger.warning("No models: recall is by words, and agents' writes are held.")
        return Reader(None)
