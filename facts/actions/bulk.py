"""What a person does in one go. If anything changed after they saw it, nothing is done."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Conflict, NotFound, Stale
from audit import chain
from conversations.actions import modes
from facts.access import facts
from facts.actions import lifetime
from facts.erasure import erase
from facts.models import Erasure, Fact

FACTS_AT_ONCE = 3


def stop_using_facts(actor: Actor, seen: Mapping[UUID, int | None]) -> list[Fact]:
    """`seen` holds each fact's id, and the version that the person saw."""
    return _change_each(actor, seen, partial(lifetime.stop_using, actor))


def confirm_fact(
    actor: Actor,
    fact_id: UUID,
    *,
    version: int | None,
    rivals: Mapping[UUID, int | None],
    keep_both: bool,
) -> list[Fact]:
    """Answer “Still true?” with yes, and return the rivals that this stopped.

    `rivals` are the facts that the person was shown as contradicting it.
    """
    with chain.writing(actor):
        fact = facts.managed_fact(actor, fact_id)
        fact.require_version(version)
        if {rival.pk: rival.version for rival in fact.rivals} != rivals:
            raise Stale(_("What contradicts it changed after you saw it, so nothing was done."))
        lifetime.confirm(actor, fact_id)
        return [] if keep_both else stop_using_facts(actor, rivals)


def pin_facts(actor: Actor, seen: Mapping[UUID, int | None]) -> list[Fact]:
    return _change_each(actor, seen, partial(lifetime.adjust, actor, pinned=True))


def make_private(actor: Actor, conversation_id: UUID) -> Erasure:
    """Keep nothing more of a conversation, and erase what is kept of it already."""
    with chain.writing(actor):
        modes.make_private(actor, conversation_id)
        return erase.erase_conversation(actor, conversation_id)


def _change_each(
    actor: Actor, seen: Mapping[UUID, int | None], change: Callable[..., Fact]
) -> list[Fact]:
    """The facts that were changed. Once some are, one that someone else gets to first is left."""
    rest = list(seen)[FACTS_AT_ONCE:]
    for pk in rest:
        facts.managed_fact(actor, pk).require_version(seen[pk])
    with chain.writing(actor):
        changed = [change(pk, version=seen[pk]) for pk in list(seen)[:FACTS_AT_ONCE]]
    for pk in rest:
        with suppress(Conflict, NotFound, Stale):
            changed.append(change(pk, version=seen[pk]))
    return changed
