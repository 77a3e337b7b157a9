"""The record of which turns were cited for a fact, and finding them again to erase them."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import takewhile
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.models import Tenant
from conversations.actions import withheld
from conversations.models import Turn, TurnRole
from facts.models import CitedTurn, Fact, Proposal

# A turn may be posted after the write that cites it. One much later only has the same number.
LATEST_POSTING = timedelta(days=1)
LONGEST_REPLY = 50  # In turns, tool calls included.


def record(turn: Turn, *, fact: Fact | None = None, proposal: Proposal | None = None) -> None:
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
    cited = (*recorded, *_named_by(actor.tenant, [content]))
    withheld.journal(actor, [(turn.conversation_id, turn.number) for turn in cited])


def exchanges(
    tenant: Tenant, facts: QuerySet[Fact], proposals: QuerySet[Proposal], wordings: Iterable[Any]
) -> dict[UUID, UUID]:
    """Each turn ever cited for these, and the reply that followed, with its conversation."""
    recorded = CitedTurn.objects.filter(Q(fact__in=facts) | Q(proposal__in=proposals))
    cited = {
        *tenant.turns.filter(pk__in=list(recorded.values_list("turn_id", flat=True))),
        *_named_by(tenant, [*wordings, *facts]),
    }
    found: dict[UUID, UUID] = {}
    for turn in cited:
        later = tenant.turns.filter(conversation=turn.conversation_id, number__gt=turn.number)
        following = later.order_by("number").values_list("pk", "role")[:LONGEST_REPLY]
        reply = [pk for pk, _ in takewhile(lambda row: row[1] != TurnRole.USER, following)]
        found |= dict.fromkeys([turn.pk, *reply], turn.conversation_id)
    return found


def _named_by(tenant: Tenant, wordings: Iterable[Any]) -> Iterator[Turn]:
    named = {
        (w.conversation_key, w.turn): w.said_at
        for w in sorted(wordings, key=lambda w: w.said_at)
        if w.conversation_key and w.turn
    }
    for (key, number), said_at in named.items():
        yield from tenant.turns.filter(
            conversation=key, number=number, created_at__lt=said_at + LATEST_POSTING
        )
