"""What a recall chooses from, in one statement. Only the few that it picks are read in full."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Agent, Person, Tenant
from audit.vocabulary import Via
from database.prepared import prepared
from facts.access import facts
from facts.models import Fact, FactType
from facts.reader import reader
from facts.recall.prompt import Recalled
from sentences.sentence import Sentence

_JOINED = {"scope": "scope__name", "subject": "index__subject"}
_SHOWN = [_JOINED.get(field.name, field.name) for field in fields(Recalled)]
_COLUMNS = [*_SHOWN, "vouched", "index__model", "index__sentence"]
_TEXT, _ALWAYS, _ORDER = map(_COLUMNS.index, ("text", "always", "standing_order"))
_TYPE, _SUBJECT = map(_COLUMNS.index, ("type", "index__subject"))
_VOUCHED, _MODEL, _SENTENCE = range(len(_SHOWN), len(_COLUMNS))


class Candidates:
    def __init__(self, actor: Actor, projects: Iterable[str]) -> None:
        agent, now = actor.require_agent(), timezone.now()
        self._rows = _recallable.raw(actor.tenant, actor.person, agent, tuple(projects), now)

    def __len__(self) -> int:
        return len(self._rows)

    def sentences(self) -> list[Sentence]:
        return reader().reopen([(row[_TEXT], row[_MODEL], row[_SENTENCE]) for row in self._rows])

    def always_given(self) -> list[int]:
        """The positions of the standing orders and `always` facts."""
        return [at for at, row in enumerate(self._rows) if row[_ALWAYS] or row[_ORDER]]

    def subjects(self) -> Counter[str]:
        """How many facts each subject has. Procedures, and facts yet to be read, have none."""
        return Counter(
            row[_SUBJECT]
            for row in self._rows
            if row[_SUBJECT] and row[_TYPE] != FactType.PROCEDURE
        )

    def items(self, subject: str = "") -> list[Recalled]:
        """All of them, or those on one subject, the latest confirmed first."""
        wanted = (at for at, row in enumerate(self._rows) if subject in ("", row[_SUBJECT]))
        return sorted(map(self.item, wanted), key=attrgetter("confirmed_at", "id"), reverse=True)

    def is_vouched(self, at: int) -> bool:
        return bool(self._rows[at][_VOUCHED])

    def item(self, at: int) -> Recalled:
        return Recalled(*self._rows.finish(self._rows[at])[: len(_SHOWN)])


@prepared
def _recallable(
    tenant: Tenant, person: Person | None, agent: Agent, projects: tuple[str, ...], now: datetime
) -> QuerySet[Fact, Any]:
    actor = Actor(tenant, Via.API, person, agent)
    return facts.recallable(actor, projects, now).values_list(*_COLUMNS)
