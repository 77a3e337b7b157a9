"""Applying journalled erasures and holds to a database that has lost them."""

from uuid import UUID

from accounts.actor import Actor
from accounts.models import Hold, Person, Scope, Tenant
from audit.journal import Entry, replays
from audit.vocabulary import Action
from conversations.models import Conversation
from facts import sweeps
from facts.actions import erase, holds
from facts.models import Proposal, ProposalStatus, Tombstone


@replays(Action.FACT_ERASED)
def _erase_fact(tenant_id: UUID, entry: Entry) -> None:
    for tenant in Tenant.objects.filter(pk=tenant_id):
        # The backup may be older than the fact, and still hold the turn that it came from.
        sweep = sweeps.Sweep(tenant, Action.FACT_ERASED, UUID(entry["target"]))
        if fact := tenant.facts.filter(pk=entry["target"]).first():
            sweep = sweeps.of_retired_fact(fact) if entry.get("retired") else sweeps.of_fact(fact)
        for store, ids in entry["rows"].items():
            rows = getattr(sweep, store)
            setattr(sweep, store, rows | rows.model._default_manager.filter(pk__in=ids))
        erase.carry_out(Actor.system(tenant), sweep)
        _mark(tenant, entry)


@replays(Action.PROPOSAL_ERASED)
def _erase_proposal(tenant_id: UUID, entry: Entry) -> None:
    pending = Proposal.across_tenants.filter(status=ProposalStatus.PENDING)
    for proposal in pending.filter(pk=entry["target"]):
        erase.discard(Actor.system(proposal.tenant), proposal, ProposalStatus(entry["status"]))


@replays(Action.CONVERSATION_ERASED)
def _erase_conversation(tenant_id: UUID, entry: Entry) -> None:
    for conversation in Conversation.across_tenants.filter(pk=entry["target"]):
        erase.erase_conversation(Actor.system(conversation.tenant), conversation.pk)


@replays(Action.MEMORY_ERASED, Action.PERSON_ERASED)
def _erase_person(tenant_id: UUID, entry: Entry) -> None:
    for person in Person.across_tenants.filter(pk=entry["target"]):
        actor = Actor.system(person.tenant)
        if entry["action"] == Action.PERSON_ERASED:
            erase.erase_person(actor, person)
        elif entry["agent"] is None:
            erase.erase_memory(actor, person)
        elif agent := person.tenant.agents.filter(pk=entry["agent"]).first():
            erase.erase_memory(actor, person, agent)
    for tenant in Tenant.objects.filter(pk=tenant_id):
        _mark(tenant, entry)


@replays(Action.SCOPE_ERASED)
def _erase_scope(tenant_id: UUID, entry: Entry) -> None:
    for scope in Scope.across_tenants.filter(pk=entry["target"]):
        erase.erase_scope(Actor.system(scope.tenant), scope)


@replays(Action.TENANT_ERASED)
def _erase_tenant(tenant_id: UUID, entry: Entry) -> None:
    for tenant in Tenant.objects.filter(pk=tenant_id):
        erase.erase_tenant(Actor.system(tenant))


@replays(Action.HOLD_PLACED)
def _place_hold(tenant_id: UUID, entry: Entry) -> None:
    for tenant in Tenant.objects.filter(pk=tenant_id).exclude(holds=entry["hold"]["id"]):
        ids = entry["hold"]
        scope_id = UUID(ids["scope_id"]) if ids["scope_id"] else None
        hold = Hold(
            id=UUID(ids["id"]), tenant=tenant, person_key=ids["person_key"], scope_id=scope_id
        )
        holds.begin_hold(Actor.system(tenant), hold)


@replays(Action.HOLD_RELEASED)
def _release_hold(tenant_id: UUID, entry: Entry) -> None:
    for hold in Hold.across_tenants.filter(pk=entry["hold"], released_at=None):
        holds.release_hold(Actor.system(hold.tenant), hold.pk)


def _mark(tenant: Tenant, entry: Entry) -> None:
    Tombstone.across_tenants.bulk_create(
        Tombstone(tenant=tenant, digest=digest, expires_at=expires_at)
        for digest, expires_at in entry["tombstones"]
    )
