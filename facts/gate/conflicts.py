"""Which kept fact a draft restates, or which ones it contradicts."""

from dataclasses import dataclass

from accounts.models import Scope
from facts.gate import comparison_rows
from facts.gate.comparison_rows import ComparisonRow
from facts.gate.reading import Reading
from facts.gate.target import Place
from facts.models import Fact
from facts.reader import reader
from sentences.compare import Relation
from sentences.particulars import are_same_words
from sentences.sentence import Sentence


@dataclass(frozen=True)
class Comparison:
    restated: Fact | None = None
    conflicts: tuple[Fact, ...] = ()


def compare(candidate: Fact, reading: Reading, place: Place) -> Comparison:
    tenant, target, coexisting = place.scope.tenant, place.target, reading.draft.coexists_with
    peers = _peers(place.neighbours, candidate.is_procedure, candidate.topic)
    if candidate.is_procedure:
        same = (
            fact for fact in comparison_rows.in_full(tenant, peers) if fact.words == candidate.words
        )
        return Comparison(restated=None if target else next(same, None))
    relations = by_relation(reading.sentence, peers)
    conflicts = [fact for fact in relations[Relation.CONTRADICTS] if fact.id not in coexisting]
    if target is None or not target.is_live:
        restatements = [
            fact
            for fact in relations[Relation.RESTATES]
            if fact.id not in coexisting or are_same_words(fact.text, candidate.text)
        ]
        for fact in comparison_rows.in_full(tenant, restatements):
            return Comparison(restated=fact)
    elif conflicts:  # A fact that the old wording also contradicted is no new conflict.
        [old] = reader().reopen([(target.text, target.index.model, target.index.sentence)])
        settled = by_relation(old, conflicts)[Relation.CONTRADICTS]
        conflicts = [fact for fact in conflicts if fact not in settled]
    return Comparison(conflicts=tuple(comparison_rows.in_full(tenant, conflicts)))


def ask_ahead(reading: Reading, scope: Scope) -> None:
    """Put to the model now what `compare` will probably ask, so that the lock is taken only once.

    Call it unlocked, inside `unlocked.remembering`. A wrong guess costs time and changes nothing.
    """
    draft = reading.draft
    peers = [] if draft.steps else _peers(comparison_rows.in_scope(scope), False, draft.topic)
    if peers and all(fact.text != draft.text for fact in peers):
        by_relation(reading.sentence, peers)


def by_relation(
    sentence: Sentence, facts: list[ComparisonRow]
) -> dict[Relation, list[ComparisonRow]]:
    grouped: dict[Relation, list[ComparisonRow]] = {relation: [] for relation in Relation}
    known = reader().reopen([(fact.text, fact.model, fact.stored) for fact in facts])
    found = reader().relations(sentence, known)
    for fact, relation in zip(facts, found, strict=True):
        grouped[relation].append(fact)
    return grouped


def _peers(
    facts: list[ComparisonRow], is_procedure: bool, topic: str | None
) -> list[ComparisonRow]:
    """Those to compare with: of the same kind, less any that has a topic if the draft has one."""
    return [f for f in facts if f.is_procedure == is_procedure and not (f.topic and topic)]
