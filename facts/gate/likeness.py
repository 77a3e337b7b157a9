"""How a draft stands to what is already kept, to what the agent was given, and to what is gone."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q

from accounts.actor import Actor
from facts import tombstones
from facts.access import recalls
from facts.gate.placing import Place, sentence_of
from facts.gate.reading import Reading
from facts.models import Evidence, Fact, Retirement
from facts.reader import reader
from facts.reasons import Reason
from sentences.compare import Relation, relate
from sentences.normalise import fold
from sentences.sentence import Sentence


@dataclass(frozen=True)
class Likeness:
    restated: Fact | None = None
    conflicts: tuple[Fact, ...] = ()


def compare(candidate: Fact, reading: Reading, place: Place) -> Likeness:
    target = place.target
    peers = [
        fact
        for fact in place.neighbours
        if fact.is_procedure == candidate.is_procedure
        # Two topics are two slots, whatever their words.
        and not (fact.topic and candidate.topic)
    ]
    if candidate.is_procedure:
        same = (fact for fact in peers if fact.words == candidate.words)
        return Likeness(restated=None if target else next(same, None))
    relations = _relations(reading.sentence, peers)
    conflicts = [
        fact
        for fact in relations[Relation.CONTRADICTS]
        if fact.pk not in reading.draft.coexists_with
    ]
    if target is None or not target.is_live:
        for fact in relations[Relation.RESTATES]:
            if same_text(fact, candidate) or fact.pk not in reading.draft.coexists_with:
                return Likeness(restated=fact)
    elif conflicts:  # What the old wording lived beside, the new one may too.
        settled = _relations(sentence_of(target), conflicts)[Relation.CONTRADICTS]
        conflicts = [fact for fact in conflicts if fact not in settled]
    return Likeness(conflicts=tuple(conflicts))


def same_text(fact: Fact, other: Fact) -> bool:
    return fold(fact.text).rstrip(".") == fold(other.text).rstrip(".")


def echoed(actor: Actor, candidate: Fact, reading: Reading) -> list[Fact]:
    """The facts that the agent was just given, and that the draft only repeats."""
    if actor.agent is None or candidate.evidence == Evidence.CHECKED:
        return []
    if not (given := recalls.recently_given(actor)):
        return []
    facts = actor.tenant.facts.filter(pk__in=given).select_related("index", "scope")
    still_matter = Q(retired_at=None) | Q(retirement=Retirement.BY_PERSON)
    return _relations(reading.sentence, list(facts.filter(still_matter)))[Relation.RESTATES]


def replay_refusals(
    actor: Actor, candidate: Fact, place: Place, echoes: list[Fact]
) -> Iterator[Reason]:
    """An agent may not carry a fact to another scope, or bring back what a person removed."""
    if actor.agent is None or candidate.evidence == Evidence.CHECKED:
        return
    if any(fact == place.target or fact in place.neighbours for fact in echoes):
        return
    if any(fact.retired_at for fact in echoes) or tombstones.marks(candidate):
        yield Reason("erased")
    elif any(fact.scope_id != place.scope.pk for fact in echoes):
        yield Reason("copied_from_other_scope", "scope")


def _relations(sentence: Sentence, facts: list[Fact]) -> dict[Relation, list[Fact]]:
    grouped: dict[Relation, list[Fact]] = {relation: [] for relation in Relation}
    found = relate(sentence, [sentence_of(fact) for fact in facts], reader().encoder)
    for fact, relation in zip(facts, found, strict=True):
        grouped[relation].append(fact)
    return grouped
