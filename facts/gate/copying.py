"""An agent may not carry a fact from one scope to another, whatever evidence it has."""

from accounts.actor import Actor
from conversations.access import Citation
from facts.access import recalls
from facts.gate import comparison_rows, conflicts
from facts.gate.comparison_rows import ComparisonRow
from facts.gate.reading import Reading
from facts.gate.target import Place
from facts.reasons import Reason
from sentences.compare import Relation


def echoed(actor: Actor, reading: Reading, place: Place) -> list[ComparisonRow]:
    """The facts that the agent was just given, and that the draft only repeats."""
    if actor.agent is None:
        return []
    ids = recalls.recently_given(actor)
    given = [fact for fact in place.neighbours if fact.id in ids]
    if elsewhere := ids - {fact.id for fact in given}:
        given += comparison_rows.in_use_or_stopped(actor.tenant, elsewhere)
    return conflicts.by_relation(reading.sentence, given)[Relation.RESTATES]


def reason(
    actor: Actor, reading: Reading, cited: Citation, place: Place, echoes: list[ComparisonRow]
) -> Reason | None:
    """The reason to refuse a copy, or None. It is doubtful if the person may have said it again."""
    if any(fact.scope_id == place.scope.pk or fact in place.neighbours for fact in echoes):
        return None
    originals = echoes or _same_personal_facts(actor, reading, place)
    if not originals:
        return None
    said_at = max(fact.said_at for fact in comparison_rows.in_full(actor.tenant, originals))
    may_be_afresh = cited.turn.created_at > said_at if cited.turn else not echoes
    return Reason("copied_from_other_scope", "scope", doubtful=may_be_afresh)


def _same_personal_facts(actor: Actor, reading: Reading, place: Place) -> list[ComparisonRow]:
    """Compared even if none was recalled, as an agent can list them without leaving a record."""
    if actor.person is None or place.scope.is_personal:
        return []
    personal = comparison_rows.personal(actor.person, actor.require_agent())
    return conflicts.by_relation(reading.sentence, personal)[Relation.RESTATES]
