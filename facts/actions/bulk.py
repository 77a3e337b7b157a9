"""What a person does in one go, so that it happens whole or not at all."""

from collections.abc import Sequence
from uuid import UUID

from accounts.actor import Actor
from audit import chain
from conversations.actions import modes
from facts.access import facts
from facts.actions import lifetime
from facts.erasure import erase, sweeps
from facts.models import Erasure


def stop_using_facts(actor: Actor, fact_ids: Sequence[UUID]) -> None:
    with chain.writing(actor):
        for fact_id in fact_ids:
            lifetime.stop_using(actor, fact_id)


def pin_facts(actor: Actor, fact_ids: Sequence[UUID]) -> None:
    with chain.writing(actor):
        for fact_id in fact_ids:
            lifetime.adjust(actor, fact_id, pinned=True)


def erase_facts(actor: Actor, fact_ids: Sequence[UUID]) -> list[Erasure]:
    with chain.writing(actor):
        chosen = [facts.managed_fact(actor, fact_id).pk for fact_id in fact_ids]
        left = actor.tenant.facts  # Erasing one takes its retired twins too.
        return [erase.erase_fact(actor, pk) for pk in chosen if left.filter(pk=pk).exists()]


def preview_erasing_facts(actor: Actor, fact_ids: Sequence[UUID]) -> Erasure:
    """One preview for them all, in which a turn that repeats several counts once."""
    chosen = [facts.managed_fact(actor, fact_id) for fact_id in fact_ids]
    return erase.receipt(sweeps.of_facts(chosen), preview=True)


def make_private(actor: Actor, conversation_id: UUID) -> Erasure:
    """Keep nothing more of a conversation, and erase what is kept of it already."""
    with chain.writing(actor):
        modes.make_private(actor, conversation_id)
        return erase.erase_conversation(actor, conversation_id)
