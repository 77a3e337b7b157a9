"""How a draft stands to what is already kept, to what the agent was given, and to what is gone."""

from collections.abc import Iterator
from dataclasses import dataclass

from accounts.actor import Actor
from facts.access import recalls
from facts.erasure import tombstones
from facts.gate import comparison_rows
from facts.gate.comparison_rows import ComparisonRow
from facts.gate.reading import Reading
from facts.gate.target import Place
from facts.models import Evidence, Fact
from facts.reader import reader
from facts.reasons import Reason
from sentences.compare import Relation
from sentences.particulars import are_same_words
from sentences.sentence import Sentence


@dataclass(frozen=True)
class Comparison:
    restated: Fact | None = None
    conflicts: tuple[Fact, ...] = ()


def compare(candidate: Fact, reading: Reading, place: Place) -> Comparison:
    tenant, target, coexisting = place.scope.tenant, place.target, reading.draft.coexists_with
    peers = [
        fact
        for fact in place.neighbours
        if fact.is_procedure == candidate.is_procedure
        # Two topics are two slots, whatever their words.
        and not (fact.topic and candidate.topic)
    ]
    if candidate.is_procedure:
        same = (
            fact for fact in comparison_rows.in_full(tenant, peers) if fact.words == candidate.words
        )
        return Comparison(restated=None if target else next(same, None))
    relations = _relations(reading.sentence, peers)
    conflicts = [fact for fact in relations[Relation.CONTRADICTS] if fact.id not in coexisting]
    if target is None or not target.is_live:
        restatements = [
            fact
            for fact in relations[Relation.RESTATES]
            if fact.id not in coexisting or are_same_words(fact.text, candidate.text)
        ]
        for fact in comparison_rows.in_full(tenant, restatements):
            return Comparison(restated=fact)
    elif conflicts:  # What the old wording lived beside, the new one may too.
        [old] = reader().reopen([(target.text, target.index.model, target.index.sentence)])
        settled = _relations(old, conflicts)[Relation.CONTRADICTS]
        conflicts = [fact for fact in conflicts if fact not in settled]
    return Comparison(conflicts=tuple(comparison_rows.in_full(tenant, conflicts)))


def echoed(actor: Actor, candidate: Fact, reading: Reading, place: Place) -> list[ComparisonRow]:
    """The facts that the agent was just given, and that the draft only repeats."""
    if actor.agent is None or candidate.evidence == Evidence.CHECKED:
        return []
    ids = recalls.recently_given(actor)
    given = [fact for fact in place.neighbours if fact.id in ids]
    if elsewhere := ids - {fact.id for fact in given}:
        given += comparison_rows.in_use_or_stopped(actor.tenant, elsewhere)
    return _relations(reading.sentence, given)[Relation.RESTATES]


def replay_refusals(
    actor: Actor, candidate: Fact, place: Place, echoes: list[ComparisonRow]
) -> Iterator[Reason]:
    """An agent may not carry a fact to another scope, or bring back what a person removed."""
    if actor.agent is None or candidate.evidence == Evidence.CHECKED:
        return
    target = place.target and place.target.pk
    if any(fact.id == target or fact in place.neighbours for fact in echoes):
        return
    if any(fact.retirement for fact in echoes) or tombstones.marks(candidate):
        yield Reason("erased")
    elif any(fact.scope_id != place.scope.pk for fact in echoes):
        yield Reason("copied_from_other_scope", "scope")


def _relations(
    sentence: Sentence, facts: list[ComparisonRow]
) -> dict[Relation, list[ComparisonRow]]:
    grouped: dict[Relation, list[ComparisonRow]] = {relation: [] for relation in Relation}
    known = reader().reopen([(fact.text, fact.model, fact.stored) for fact in facts])
    found = reader().relations(sentence, known)
    for fact, relation in zip(facts, found, strict=True):
        grouped[relation].append(fact)
    return grouped
