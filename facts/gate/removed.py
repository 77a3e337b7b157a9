"""What a person erased, stopped or rejected stays removed until they say it again.

A write that cites a turn newer than the removal passes. One that cites an older turn, or replays
the very write that was erased, is refused. With no turn, or only a similar wording, it is held.
"""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.models import Scope
from audit.vocabulary import Via
from conversations.access import Citation
from database.prepared import prepared
from facts.erasure import removals, tombstones
from facts.gate.reading import Reading
from facts.models import Fact, Retirement
from facts.reader import reader
from facts.reasons import Reason
from sentences.compare import Relation
from sentences.gist import Likeness, gist, likeness


def reason(
    actor: Actor, candidate: Fact, reading: Reading, cited: Citation, stopped: list[Fact]
) -> Reason | None:
    # Over MCP a whole day's calls share one source, so the same source proves no replay.
    if cited.turn is None and actor.via != Via.MCP and tombstones.marks(candidate):
        return Reason("erased")
    cited_at = cited.turn.created_at if cited.turn else None
    erased = removals.resembling(actor, candidate, since=cited_at)
    found = [
        *((removal.created_at, like) for removal, like in erased),
        *_like_stopped(candidate, reading, stopped),
    ]
    said_at = cited_at or reading.draft.said_at
    since = [like for removed_at, like in found if said_at and said_at <= removed_at]
    if Likeness.SAME in since:
        return Reason("erased")
    # A later date in another product's file may be only that of its export.
    is_dated = cited.turn or (said_at and reading.draft.is_from_download)
    in_doubt = since if is_dated else [like for _removed_at, like in found]
    return Reason("erased", doubtful=True) if any(in_doubt) else None


def stopped_facts(actor: Actor, scope: Scope) -> list[Fact]:
    """Those of this scope, and those of the person's that this agent could once recall."""
    return _stopped(scope.pk, actor.author_ids.person, actor.author_ids.agent)


def _like_stopped(
    candidate: Fact, reading: Reading, stopped: list[Fact]
) -> Iterator[tuple[datetime, Likeness]]:
    """A stopped fact still has its text, so the model can compare the two."""
    known = reader().reopen([(f.text, f.index.model, f.index.sentence) for f in stopped])
    ours, source = gist(removals.wording(candidate)), (candidate.conversation_key, candidate.turn)
    for fact, relation in zip(stopped, reader().relations(reading.sentence, known), strict=True):
        assert fact.retired_at is not None
        is_same_turn = candidate.turn and source == (fact.conversation_key, fact.turn)
        is_same = relation == Relation.RESTATES or (is_same_turn and relation != Relation.UNRELATED)
        if is_same and not candidate.is_procedure:
            yield fact.retired_at, Likeness.SAME
        else:
            yield fact.retired_at, likeness(ours, gist(removals.wording(fact)))


@prepared
def _stopped(scope: UUID, person: UUID | None, agent: UUID | None) -> QuerySet[Fact]:
    here = Q(scope=scope)
    if person:
        either = Scope.across_tenants.filter(Q(pk=scope) | Q(person=person))
        here = Q(scope__in=either) & (here | Q(scope__agent=agent) | Q(all_agents=True))
    # An erased fact counts as stopped until its row is deleted and leaves a removal.
    stopped = Fact.including_erased.filter(here, retirement=Retirement.BY_PERSON)
    return stopped.select_related("index")
