"""The record of which turns were cited for a fact, and finding them again to erase them."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from accounts.actor import Actor
from accounts.models import Tenant
from conversations.actions import withheld
from conversations.models import Turn, TurnRole
from facts.models import CitedTurn, Fact, Proposal

# A turn may be posted after the write that cites it. One much later only has the same number.
LATEST_POSTING = timedelta(days=1)
LONGEST_REPLY = 50  # In turns, tool calls included.


class Place(NamedTuple):
    """A turn without its text."""

    pk: UUID
    conversation_id: UUID
    number: int


def record(
    turn: Turn | Place, *, fact: Fact | None = None, proposal: Proposal | None = None
) -> None:
    """A restatement makes no version, and a settled proposal loses its source, so this is kept."""
    CitedTurn.objects.get_or_create(turn_id=turn.pk, fact=fact, proposal=proposal)


def hand_over(proposal: Proposal, fact: Fact) -> None:
    """The proposal is about to lose its source, and the fact says what it said."""
    proposal.cited_turns.update(proposal=None, fact=fact)
    for turn in _named_by(proposal.tenant, [proposal]):
        record(turn, fact=fact)


def withhold(actor: Actor, content: Fact | Proposal) -> None:
    """It is being stopped or rejected. Its turns must not become new ones after a restore."""
    recorded = actor.tenant.turns.filter(pk__in=content.cited_turns.values("turn_id"))
    cited: list[Turn | Place] = [*recorded, *_named_by(actor.tenant, [content])]
    withheld.journal(actor, [(turn.conversation_id, turn.number) for turn in cited])


def exchanges(
    tenant: Tenant, facts: QuerySet[Fact], proposals: QuerySet[Proposal], wordings: Iterable[Any]
) -> dict[UUID, UUID]:
    """Each turn ever cited for these, and the reply that followed, with its conversation."""
    recorded = CitedTurn.objects.filter(Q(fact__in=facts) | Q(proposal__in=proposals))
    turns = tenant.turns.filter(pk__in=list(recorded.values_list("turn_id", flat=True)))
    # A fact's latest version is among the wordings, so the fact names no other turn.
    places = (*map(Place._make, turns.values_list(*Place._fields)), *_named_by(tenant, wordings))
    cited = {turn.pk: turn for turn in places}
    found = {turn.pk: turn.conversation_id for turn in places}
    earlier = tenant.turns.filter(
        conversation=OuterRef("conversation"), number__lt=OuterRef("number"), role=TurnRole.USER
    )
    replies = (
        tenant.turns.filter(conversation__in=set(found.values()))
        .filter(number__gt=min((turn.number for turn in places), default=0))
        .exclude(role=TurnRole.USER)
        .annotate(answers=Subquery(earlier.order_by("-number").values("pk")[:1]))
        .filter(answers__in=cited)
    )
    for pk, number, answers in replies.values_list("pk", "number", "answers"):
        if number <= cited[answers].number + LONGEST_REPLY:
            found[pk] = cited[answers].conversation_id
    return found


def _named_by(tenant: Tenant, wordings: Iterable[Any]) -> list[Place]:
    named = {
        (w.conversation_key, w.turn): w.said_at
        for w in sorted(wordings, key=lambda w: w.said_at)
        if w.conversation_key and w.turn
    }
    turns = tenant.turns.filter(
        conversation__in={key for key, _ in named}, number__in={number for _, number in named}
    )
    return [
        Place(pk, key, number)
        for pk, key, number, created_at in turns.values_list(*Place._fields, "created_at")
        if (key, number) in named and created_at < named[key, number] + LATEST_POSTING
    ]
