"""Erasing a fact, a conversation, a person's memory, a person, a scope or a tenant.

Each `erase_` function returns the receipt. With `preview`, it counts what would go and changes
nothing. What a legal hold or a restriction covers is copied to the receipt for compliance staff.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.access import members, scopes
from accounts.actions.people import require_not_self
from accounts.actor import Actor
from accounts.errors import Forbidden, NotFound
from accounts.models import Agent, Person, Scope
from audit import chain
from audit.models import Event
from audit.vocabulary import Action
from conversations.models import Turn
from facts.access import facts
from facts.actions import versions
from facts.erasure import (
    citations,
    deleting,
    removals,
    search,
    selections,
    sweeps,
    tenants,
    tombstones,
    wholes,
)
from facts.erasure.stores import Sweep
from facts.erasure.texts import Passage
from facts.models import (
    Erasure,
    Evidence,
    Fact,
    Proposal,
    ProposalStatus,
    Removal,
    RemovalKind,
    Tombstone,
)


@dataclass(frozen=True)
class Preview:
    """What erasing some facts would remove. The lists hold only what is the actor's own."""

    erasure: Erasure
    twins: list[Fact]  # The same words, kept for another agent or out of use.
    turns: list[Turn]  # They were cited, or are the reply, and go whole.
    passages: list[Passage]
    following: list[Turn]  # Those of a fact or proposal among the passages. They go if it goes.


def erase_fact(actor: Actor, fact_id: UUID, *, preview: bool = False) -> Erasure:
    """Delete a fact with its versions, proposals and cited turns, then search for other copies.

    It is for the fact's person, a manager of its scope, or compliance staff.
    """
    return (
        preview_facts(actor, [fact_id]).erasure if preview else erase_facts(actor, {fact_id: None})
    )


def erase_facts(
    actor: Actor,
    seen: Mapping[UUID, int | None],
    *,
    spared: Collection[str] = (),
    rejected: Sequence[Proposal] = (),
    at_the_end: Callable[[Erasure], object] = lambda erasure: None,
) -> Erasure:
    """Erase facts with one receipt. `seen` has each one's id, and the version that was shown.

    `spared` holds the keys of doubtful passages that are to stay. `rejected` are proposals of the
    actor's that go too, and are counted on the receipt. `at_the_end` is called in the transaction
    that erases the last fact.
    """
    with chain.writing(actor):
        chosen = _erasable_facts(actor, seen)
        for fact, version in zip(chosen, seen.values(), strict=True):
            fact.require_version(version)
        receipts = [_discard(actor, each, ProposalStatus.REJECTED)[0] for each in rejected]
        if chosen:
            erasure = selections.erase(actor, chosen, sorted(spared), at_the_end)
            # A proposal to change one of the facts goes with it, and is counted then.
            apart = [each for each in rejected if each.fact_id not in seen]
            return _counting(erasure, proposals=len(apart))
        at_the_end(receipts[0])
        return _counting(receipts[0], proposals=len(rejected) - 1)


def preview_facts(actor: Actor, fact_ids: Collection[UUID]) -> Preview:
    chosen = _erasable_facts(actor, fact_ids)
    sweep, person = sweeps.of_facts(chosen), actor.author_ids.person
    twins = sweep.facts.filter(scope__person=person).exclude(pk__in=fact_ids)
    turns = _own_turns(sweep, person)
    erasure = _previewed(sweep)
    whole = {row.pk for row in (*chosen, *twins, *turns)}
    passages = [each for each in sweep.passages if each.person == person and each.row not in whole]
    following = [turn for turn in _own_turns(sweep, person) if turn.pk not in whole]
    return Preview(erasure, list(twins.select_related("scope__agent")), turns, passages, following)


def erase_conversation(actor: Actor, conversation_id: UUID, *, preview: bool = False) -> Erasure:
    """Delete a conversation's turns, summary and task state. The facts learned from it stay."""

    def find() -> Sweep:
        conversation = members.one(actor.tenant.conversations.all(), pk=conversation_id)
        if not actor.speaks_for(conversation.person):
            raise NotFound(_("No such conversation."))
        return sweeps.of_conversation(conversation)

    if preview:
        return _previewed(find())
    with chain.writing(actor):
        return carry_out(actor, find())


def erase_memory(
    actor: Actor, person: Person, agent: Agent | None = None, *, preview: bool = False
) -> Erasure:
    """Delete what one agent, or every agent, keeps of a person. Their account and roles stay."""
    _require_speaks_for(actor, person)
    if preview:
        return _previewed(sweeps.of_all_kept(person, agent))
    with chain.writing(actor):
        return wholes.erase(actor, sweeps.of_memory(person, agent), agent)


def erase_person(actor: Actor, person: Person, *, preview: bool = False) -> Erasure:
    """Delete a person with their memory, roles and credentials. Facts that they shared stay."""
    _require_speaks_for(actor, person)
    require_not_self(actor, person)
    if preview:
        return _previewed(sweeps.of_person(person))
    with chain.writing(actor):
        person = members.one(actor.tenant.people.all(), pk=person.pk)
        return wholes.erase(actor, sweeps.of_person(person))


def erase_scope(actor: Actor, scope: Scope, *, preview: bool = False) -> Erasure:
    """Delete a shared scope with its facts, proposals and grants."""
    if preview:
        return _previewed(sweeps.of_scope(members.one(scopes.administered(actor), pk=scope.pk)))
    with chain.writing(actor):
        scope = members.one(scopes.administered(actor), pk=scope.pk)
        return wholes.erase(actor, sweeps.of_scope(scope))


def erase_tenant(actor: Actor, *, preview: bool = False) -> Erasure:
    """Delete a tenant. Only its chain and receipts stay. Raises Conflict under a legal hold."""
    if actor.credential:
        raise Forbidden(_("Only an admin or the operator can erase a tenant."))
    actor.require_admin()
    return _previewed(sweeps.of_tenant(actor.tenant)) if preview else tenants.erase(actor)


def erase_proposal(actor: Actor, proposal: Proposal) -> Erasure:
    """Erase a waiting proposal's text, and close it as lapsed. Call it inside `chain.writing`."""
    proposal.disputes.all().delete()
    return _discard(actor, proposal, ProposalStatus.LAPSED)[0]


def discard(actor: Actor, proposal: Proposal, status: ProposalStatus) -> Event:
    """Close a proposal that was rejected or has lapsed, and erase its text."""
    return _discard(actor, proposal, status)[1]


def _discard(actor: Actor, proposal: Proposal, status: ProposalStatus) -> tuple[Erasure, Event]:
    sweep = sweeps.of_proposal(proposal)
    erasure = deleting.receipt(sweep, preview=True)
    erasure.counts = {"proposals": 1}
    deleting.keep_if_held(erasure, sweep)
    deleting.save_receipt(erasure)
    if proposal.evidence == Evidence.IMPORTED:
        Tombstone.across_tenants.bulk_create(tombstones.for_erased(proposal.scope, proposal))
    is_turned_down = status == ProposalStatus.REJECTED and not proposal.retires
    left = [removals.of(proposal.scope, proposal, RemovalKind.REJECTED)] if is_turned_down else []
    Removal.across_tenants.bulk_create(left)
    if is_turned_down:
        citations.withhold(actor, proposal)
    chain.outlive_restore(
        actor,
        Action.PROPOSAL_ERASED,
        target=proposal.pk,
        status=status,
        removals=[removal.as_journalled() for removal in left],
    )
    return erasure, versions.close_proposal(actor, proposal, status)


def carry_out(actor: Actor, sweep: Sweep, **journalled: Any) -> Erasure:
    """Delete what the sweep lists. The search for copies starts when `chain.writing` ends."""
    erasure = deleting.carry_out(actor, sweep, **journalled)
    search.begin(actor, erasure, sweep, journalled.get("spared", ()))
    return erasure


def _counting(erasure: Erasure, *, proposals: int) -> Erasure:
    if proposals:
        erasure.counts["proposals"] += proposals
        erasure.save(update_fields=["counts"])
    return erasure


def _previewed(sweep: Sweep) -> Erasure:
    is_whole = search.preview(sweep)
    erasure = deleting.receipt(sweep, preview=True)
    erasure.searches_later = not is_whole
    return erasure


def _own_turns(sweep: Sweep, person: UUID | None) -> list[Turn]:
    turns = sweep.turns.filter(conversation__person=person).order_by("created_at")
    return list(turns.select_related("conversation__agent"))


def _erasable_facts(actor: Actor, fact_ids: Collection[UUID]) -> list[Fact]:
    """One query finds them all. The right to erase is then checked once for each scope."""
    visible = actor.tenant.facts.all() if actor.is_compliance else facts.facts(actor)
    found = visible.in_bulk(fact_ids)
    chosen = [found.get(pk) or members.one(visible, pk=pk) for pk in fact_ids]
    if not actor.is_compliance:
        for fact in {fact.scope_id: fact for fact in chosen}.values():
            facts.managed_fact(actor, fact.pk)
    return chosen


def _require_speaks_for(actor: Actor, person: Person) -> None:
    if person.tenant_id != actor.tenant.pk or not actor.speaks_for(person):
        raise Forbidden(_("Only the person, or the app on their word, can erase their memory."))
