"""Searching one person's texts for erased wordings. It runs the models, and changes nothing."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from accounts.models import Tenant
from facts.erasure import texts
from facts.erasure.texts import Passage, Sought, Text, Wording
from facts.reader import reader
from sentences import copies, gist, names, pairs
from sentences.copies import Certainty
from sentences.normalise import fold

# Work is counted in readings by the pair model, of about 5 ms each.
READINGS_TO_LOAD = 2
TURNS_PER_READING = 40
WORDINGS_PER_READING = 5
PASSAGES_PER_READING = 2000

# A trace step is often JSON, where "é" may be "\u00e9" and a word may follow "\n" directly.
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\[nrt"/\\])+')


class OutOfTime(Exception):
    pass


@dataclass
class Budget:
    readings: float
    is_strict: bool = True  # Otherwise a wording that has been begun is finished.

    def spend(self, readings: float = 1) -> None:
        self.readings -= readings
        if self.is_strict:
            self.require_some()

    def require_some(self) -> None:
        if self.readings < 0:
            raise OutOfTime

    def expect(self, readings: float) -> None:
        """Give up now on work that would run out before its end."""
        if self.is_strict and self.readings < readings:
            raise OutOfTime


class Matcher:
    """With no models it finds exact wordings only, and its caller must search again later."""

    def __init__(
        self, tenant: Tenant, sought: Sought, person: UUID | None, before: datetime, budget: Budget
    ) -> None:
        self._tenant, self._sought, self._person, self._budget = tenant, sought, person, budget
        self._models = reader().models
        turns = tenant.turns.filter(conversation__person=person).count() if person else 0
        budget.spend(READINGS_TO_LOAD + turns / TURNS_PER_READING)
        self._holders: dict[copies.Passage, list[Text]] = defaultdict(list)
        self._vectors: dict[str, bytes] = {}
        for text in texts.of_owner(tenant, sought, person, before, reader().model):
            self._vectors |= text.vectors
            for passage in text.passages:
                self._holders[copies.Passage(text.speaker, passage)].append(text)
        self._plain = {each: _unescaped(each.text) for each in self._holders}
        self._folded = {each: fold(plain) for each, plain in self._plain.items()}

    def find(self, wording: Wording) -> list[Passage]:
        if not self._holders:
            return []
        self._budget.spend(1 / WORDINGS_PER_READING + len(self._holders) / PASSAGES_PER_READING)
        found: dict[copies.Passage, Certainty] = {}
        for passage, certainty in (*self._by_meaning(wording), *self._by_words(wording)):
            found[passage] = max(certainty, found.get(passage, certainty))
        # A fact learned in the person's own words is as much a copy as the sentence that they said.
        for passage, certainty in list(found.items()):
            learned = copies.Passage(pairs.FACT, passage.text)
            if passage.speaker == pairs.PERSON and learned in self._holders:
                found[learned] = max(certainty, found.get(learned, certainty))
        return [
            Passage(
                text.store,
                text.row,
                texts.key_of(self._tenant, text.row, passage.text),
                passage.text,
                self._person,
                is_doubtful=certainty < Certainty.CLEAR or text.store == "facts",
            )
            for passage, certainty in found.items()
            for text in self._holders[passage]
            # A fact is worth more than a passage, so a doubt is not enough to erase one.
            if certainty > Certainty.DOUBTFUL or text.store != "facts"
        ]

    def _by_words(self, wording: Wording) -> Iterator[tuple[copies.Passage, Certainty]]:
        exact = names.exact_wording(wording.text, is_fact=wording.is_statement)
        unique = list(self._unique_names(wording))
        restates = gist.restatements_of(wording.text)
        for passage, folded in self._folded.items():
            for name in unique:
                if names.has_name(self._plain[passage], folded, name):
                    yield passage, Certainty.CLEAR if name == name.lower() else Certainty.DOUBTFUL
            is_fact = passage.speaker == pairs.FACT
            if exact(folded) or (wording.is_statement and restates(folded, is_fact)):
                yield passage, Certainty.CLEAR

    def _by_meaning(self, wording: Wording) -> Iterable[tuple[copies.Passage, Certainty]]:
        if not (wording.is_statement and self._models):
            return ()
        self._budget.expect(min(len(self._holders), copies.MISSES_IN_A_ROW))
        return self._haystack.copies(wording.text, self._budget.spend)

    def _unique_names(self, wording: Wording) -> Iterator[str]:
        if wording.is_statement and self._models:
            for name in names.unique_names(self._models, wording.text):
                if not any(names.has_name(text, fold(text), name) for text in self._still_kept):
                    yield name

    @cached_property
    def _still_kept(self) -> list[str]:
        """A name that a team's other facts hold is the team's, and gives no one fact away."""
        if self._sought.is_personal:
            return []
        kept = self._tenant.facts.filter(scope=self._sought.scope, retired_at=None)
        erased = {wording.text for wording in self._sought.wordings}
        return [text for text in kept.values_list("text", flat=True) if text not in erased]

    @cached_property
    def _haystack(self) -> copies.Haystack:
        assert self._models is not None
        return copies.Haystack(self._models, list(self._holders), self._vectors)


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    unescaped = _ESCAPES.sub(lambda match: json.loads(f'"{match[0]}"'), text)
    return f"{text} {unescaped}"
