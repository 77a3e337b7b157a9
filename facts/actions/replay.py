"""Applying journalled erasures, stops, holds and rollbacks to a database that has lost them."""

from datetime import datetime
from uuid import UUID

from accounts.actor import Actor
from accounts.models import Agent, Hold, Person, Tenant
from audit.journal import Entry, replays
from audit.vocabulary import Action
from conversations.models import Conversation
from facts.actions import rollback, versions
from facts.erasure import deleting, erase, legal_holds, sweeps, wholes
from facts.erasure.stores import Sweep
from facts.erasure.texts import Passage
from facts.models import Fact, Proposal, ProposalStatus, Removal, Retirement, Tombstone


@replays(Action.FACT_ERASED, Action.COPIES_ERASED)
def _erase_facts(tenant_id: UUID, entry: Entry) -> None:
    """A backup may hold copies that were gone by the time of the erasure, so it is searched too."""
    for tenant in Tenant.objects.filter(pk=tenant_id):
        sweep = Sweep(tenant, Action.FACT_ERASED, UUID(entry["target"]))
        if facts := list(tenant.facts.filter(pk__in=entry["rows"]["facts"])):
            facts.sort(key=lambda fact: fact.pk != sweep.target)
            is_upkeep = entry.get("retired")
            sweep = sweeps.of_retired_fact(facts[0]) if is_upkeep else sweeps.of_facts(facts)
        _carry_out(sweep, entry)
        _mark(tenant, entry)


@replays(Action.FACT_RETIRED, Action.FACT_RESTORED)
def _stop_or_bring_back(tenant_id: UUID, entry: Entry) -> None:
    for fact in Fact.across_tenants.filter(pk=entry["target"]):
        actor = Actor.system(fact.tenant)
        if entry["action"] == Action.FACT_RETIRED and fact.retired_at is None:
            versions.retire(actor, fact, Retirement.BY_PERSON)
        elif entry["action"] == Action.FACT_RESTORED and _may_return(fact):
            fact.retired_at, fact.retirement = None, ""
            versions.save_version(actor, fact, Action.FACT_RESTORED)


def _may_return(fact: Fact) -> bool:
    rivals = fact.scope.facts.filter(topic=fact.topic, retired_at=None)
    return fact.retirement == Retirement.BY_PERSON and not (fact.topic and rivals.exists())


@replays(Action.PROPOSAL_ERASED)
def _erase_proposal(tenant_id: UUID, entry: Entry) -> None:
    pending = Proposal.across_tenants.filter(status=ProposalStatus.PENDING)
    for proposal in pending.filter(pk=entry["target"]):
        erase.discard(Actor.system(proposal.tenant), proposal, ProposalStatus(entry["status"]))
    for tenant in Tenant.objects.filter(pk=tenant_id):
        _mark(tenant, entry)


@replays(Action.CONVERSATION_ERASED)
def _erase_conversation(tenant_id: UUID, entry: Entry) -> None:
    for conversation in Conversation.across_tenants.filter(pk=entry["target"]):
        erase.erase_conversation(Actor.system(conversation.tenant), conversation.pk)


@replays(Action.MEMORY_ERASED, Action.PERSON_ERASED)
def _erase_person(tenant_id: UUID, entry: Entry) -> None:
    for person in Person.across_tenants.filter(pk=entry["target"]):
        actor = Actor.system(person.tenant)
        if entry["action"] == Action.PERSON_ERASED:
            wholes.erase_at_once(actor, sweeps.of_person(person))
        elif entry["agent"] is None:
            wholes.erase_at_once(actor, sweeps.of_memory(person, None))
        elif agent := person.tenant.agents.filter(pk=entry["agent"]).first():
            wholes.erase_at_once(actor, sweeps.of_memory(person, agent), agent)
    _keep_removals(tenant_id, entry)


@replays(wholes.REMOVALS_KEPT)
def _keep_removals(tenant_id: UUID, entry: Entry) -> None:
    for tenant in Tenant.objects.filter(pk=tenant_id):
        _mark(tenant, entry)


@replays(Action.SCOPE_ERASED)
def _erase_scope(tenant_id: UUID, entry: Entry) -> None:
    for tenant in Tenant.objects.filter(pk=tenant_id):
        scope_id = UUID(entry["target"])
        if scope := tenant.scopes.filter(pk=scope_id).first():
            deleting.unhide(scope=scope)
            _carry_out(sweeps.of_scope(scope), entry)
            scope.delete()
        else:
            _carry_out(Sweep(tenant, Action.SCOPE_ERASED, scope_id), entry)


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
        legal_holds.begin_hold(Actor.system(tenant), hold)


@replays(Action.HOLD_RELEASED)
def _release_hold(tenant_id: UUID, entry: Entry) -> None:
    for hold in Hold.across_tenants.filter(pk=entry["hold"], released_at=None):
        legal_holds.end_hold(Actor.system(hold.tenant), hold)


@replays(Action.AGENT_ROLLED_BACK)
def _roll_back(tenant_id: UUID, entry: Entry) -> None:
    for agent in Agent.across_tenants.filter(pk=entry["agent"]):
        rollback.replay(Actor.system(agent.tenant), agent, datetime.fromisoformat(entry["since"]))


def _carry_out(sweep: Sweep, entry: Entry) -> None:
    """The backup may be older than a fact, and still hold the turn that it came from."""
    for store, ids in entry["rows"].items():
        sweep.include(store, map(UUID, ids))
    found = [
        Passage(store, UUID(row), key)
        for store, row, key in entry.get("passages", ())
        if store in ("turns", "steps", "summaries", "states")
    ]
    sweeps.add_passages(sweep, found)
    for fact_id, version in entry.get("quotes", ()):
        quoting = Fact.history.filter(id=fact_id, version=version)
        sweep.include("quotes", quoting.values_list("pk", flat=True))
    if "removals" in entry:  # They are put back with their own dates.
        sweep.removals = []
    erase.carry_out(Actor.system(sweep.tenant), sweep, spared=entry.get("spared", []))


def _mark(tenant: Tenant, entry: Entry) -> None:
    Tombstone.across_tenants.bulk_create(
        Tombstone(tenant=tenant, digest=digest, expires_at=expires_at)
        for digest, expires_at in entry.get("tombstones", ())
    )
    removals = (Removal(**columns) for columns in entry.get("removals", ()))
    Removal.across_tenants.bulk_create(removals, ignore_conflicts=True)
