"""Erasure. With `preview`, each action returns the receipt that it would give, and does nothing."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import members, scopes
from accounts.actions import logins
from accounts.actions.people import require_not_self
from accounts.actor import Actor
from accounts.errors import Conflict, Forbidden, NotFound
from accounts.models import Agent, Person, Scope, Tenant, User
from audit import chain
from audit.models import Event, as_json
from audit.vocabulary import Action
from conversations.actions import forget, freshness
from facts import signals
from facts.access import facts
from facts.actions import versions
from facts.erasure import sweeps, tombstones
from facts.erasure.sweeps import Sweep
from facts.models import Erasure, Evidence, Fact, FactIndex, Proposal, ProposalStatus, Tombstone

# The stores whose rows are journalled by id, since what found them is gone after a restore.
JOURNALLED_STORES = ("facts", "proposals", "summaries", "states", "turns", "steps", "notes")


def erase_fact(actor: Actor, fact_id: UUID, *, preview: bool = False) -> Erasure:
    def find() -> Sweep:
        if actor.is_compliance:
            return sweeps.of_facts([members.one(actor.tenant.facts.all(), pk=fact_id)])
        return sweeps.of_facts([facts.managed_fact(actor, fact_id)])

    return _erase(actor, find, preview)


def erase_conversation(actor: Actor, conversation_id: UUID, *, preview: bool = False) -> Erasure:
    def find() -> Sweep:
        conversation = members.one(actor.tenant.conversations.all(), pk=conversation_id)
        if not actor.speaks_for(conversation.person):
            raise NotFound(_("No such conversation."))
        return sweeps.of_conversation(conversation)

    return _erase(actor, find, preview)


def erase_memory(
    actor: Actor, person: Person, agent: Agent | None = None, *, preview: bool = False
) -> Erasure:
    """What one agent, or every agent, keeps about a person. Their account and roles stay."""
    _require_speaks_for(actor, person)
    return _erase(actor, lambda: sweeps.of_memory(person, agent), preview, agent=agent and agent.pk)


def erase_person(actor: Actor, person: Person, *, preview: bool = False) -> Erasure:
    _require_speaks_for(actor, person)
    require_not_self(actor, person)
    if preview:
        return receipt(sweeps.of_person(person), preview=True)
    with chain.writing(actor):
        person = members.one(actor.tenant.people.all(), pk=person.pk)
        FactIndex.objects.filter(fact__author=person).update(author_left=True)
        erasure = carry_out(actor, sweeps.of_person(person))
        Fact.history.filter(author=person).update(author=None)
        Fact.history.filter(approver=person).update(approver=None)
        login = person.login
        person.user.delete()  # With it go the person, their scopes, grants and credentials.
        logins.drop_if_unused(login)
        return erasure


def erase_scope(actor: Actor, scope: Scope, *, preview: bool = False) -> Erasure:
    if preview:
        return receipt(
            sweeps.of_scope(members.one(scopes.administered(actor), pk=scope.pk)), preview=True
        )
    with chain.writing(actor):
        scope = members.one(scopes.administered(actor), pk=scope.pk)
        erasure = carry_out(actor, sweeps.of_scope(scope))
        scope.delete()
        return erasure


def erase_tenant(actor: Actor, *, preview: bool = False) -> Erasure:
    """Everything of the tenant's but its chain, which holds ids alone and proves the erasure."""
    if actor.credential:
        raise Forbidden(_("Only an admin or the operator can erase a tenant."))
    actor.require_admin()
    tenant = actor.tenant
    if preview:
        return receipt(sweeps.of_tenant(tenant), preview=True)
    with chain.writing(actor):
        if tenant.holds.filter(released_at=None).exists():
            raise Conflict(_("A legal hold is in place. Release it first."))
        erasure = carry_out(actor, sweeps.of_tenant(tenant))
        staff = list(User.objects.filter(people__tenant=tenant))
        User.objects.filter(pk__in=tenant.people.values("pk")).delete()
        User.objects.filter(pk__in=tenant.agents.values("pk")).delete()
        for login in staff:
            logins.drop_if_unused(login)
        Tenant.objects.filter(pk=tenant.pk).delete()
        return erasure


def discard(actor: Actor, proposal: Proposal, status: ProposalStatus) -> Event:
    """Close a proposal that came to nothing, and erase its text."""
    erasure = receipt(sweeps.of_proposal(proposal), preview=True)
    erasure.counts = {"proposals": 1}
    _keep_if_held(erasure, sweeps.of_proposal(proposal))
    save_receipt(erasure)
    if proposal.evidence == Evidence.IMPORTED:
        Tombstone.across_tenants.bulk_create(tombstones.for_erased(proposal.scope, proposal))
    chain.outlive_restore(actor, Action.PROPOSAL_ERASED, target=proposal.pk, status=status)
    return versions.close_proposal(actor, proposal, status)


def carry_out(actor: Actor, sweep: Sweep, **journalled: Any) -> Erasure:
    """Empty each store of what the sweep found. The caller holds the chain."""
    erasure = receipt(sweep, preview=False)
    _keep_if_held(erasure, sweep)
    _journal(actor, sweep, journalled)

    sweep.notes.delete()
    sweep.recalls.delete()
    sweep.steps.delete()
    sweep.turns.delete()
    forget.drop_summaries(sweep.summaries)
    forget.drop_state(sweep.states)
    forget.blank(sweep.conversations)
    for fact_id, version in sweep.sources.values_list("id", "version"):
        sweep.tenant.facts.filter(pk=fact_id, version=version).update(**Fact.NO_SOURCE)
    sweep.sources.update(**Fact.NO_SOURCE)
    for fact in sweep.facts.select_related("scope"):
        versions.reopen_proposals(fact)
        if fact.pk != sweep.target:
            _record_fact(actor, fact, sweep)
    sweep.proposals.delete()
    sweep.facts.delete()  # With each go its versions and its vector.
    Tombstone.across_tenants.bulk_create(sweep.tombstones)
    _stop_readers(actor, sweep)

    save_receipt(erasure)
    chain.record(
        actor,
        sweep.action,
        target=sweep.target,
        subject=sweep.person.pk if sweep.person else None,
        scope=sweep.scope.pk if sweep.scope else None,
        reason="requested" if actor.person or actor.credential else actor.via,
        receipt=erasure.pk,
        counts=erasure.counts,
        held=erasure.is_held,
    )
    return erasure


def receipt(sweep: Sweep, *, preview: bool) -> Erasure:
    people = [*Person.across_tenants.filter(pk__in=sweep.others), *filter(None, [sweep.person])]
    scope_ids = {
        *sweep.facts.values_list("scope", flat=True),
        *([sweep.scope.pk] if sweep.scope else []),
    }
    erasure = Erasure(
        tenant=sweep.tenant,
        action=sweep.action,
        target=sweep.target,
        person_key=sweep.person.key if sweep.person else "",
        reach=as_json(
            {
                "people": sorted({person.pk for person in people}),
                "person_keys": sorted({person.key for person in people}),
                "scopes": sorted(scope_ids),
            }
        ),
        counts=sweep.counts(),
    )
    for _receiver, counts in signals.erasing.send(Erasure, erasure=erasure, preview=preview):
        erasure.counts |= counts
    if preview and is_under_hold(erasure):
        erasure.held_copy = {}
    return erasure


def is_under_hold(erasure: Erasure) -> bool:
    assert erasure.tenant is not None
    reach = erasure.reach
    return members.holds_on(erasure.tenant, reach["person_keys"], reach["scopes"]).exists()


def _erase(actor: Actor, find: Callable[[], Sweep], preview: bool, **journalled: Any) -> Erasure:
    if preview:
        return receipt(find(), preview=True)
    with chain.writing(actor):
        return carry_out(actor, find(), **journalled)


def _stop_readers(actor: Actor, sweep: Sweep) -> None:
    if sweep.latest_recalls:
        chain.warn_readers(actor)  # A recall that is recorded from here on starts again.
        sweep.include_late_readers()
    freshness.require_rereading(sweep.readers.exclude(pk__in=sweep.summaries))


def _keep_if_held(erasure: Erasure, sweep: Sweep) -> None:
    """Under a hold the rows still go, so no query can show them; compliance keeps one copy."""
    if is_under_hold(erasure):
        erasure.held_copy = sweep.copy()


def save_receipt(erasure: Erasure) -> None:
    # Only SQLite's files are ours to compact.
    erasure.scrubbed_at = None if connection.vendor == "sqlite" else timezone.now()
    erasure.save()


def _journal(actor: Actor, sweep: Sweep, details: dict[str, Any]) -> None:
    stores = JOURNALLED_STORES if sweep.action in (Action.FACT_ERASED, Action.SCOPE_ERASED) else ()
    chain.outlive_restore(
        actor,
        sweep.action,
        target=sweep.target,
        rows={name: list(getattr(sweep, name).values_list("pk", flat=True)) for name in stores},
        tombstones=[[stone.digest, stone.expires_at] for stone in sweep.tombstones],
        **details,
    )


def _record_fact(actor: Actor, fact: Fact, sweep: Sweep) -> None:
    """An event of its own, so that the tenant's indexes hear of each fact that went."""
    chain.record(
        actor,
        Action.FACT_ERASED,
        target=fact.pk,
        subject=versions.subject_of(fact),
        scope=fact.scope_id,
        reason=sweep.action,
    )


def _require_speaks_for(actor: Actor, person: Person) -> None:
    if person.tenant_id != actor.tenant.pk or not actor.speaks_for(person):
        raise Forbidden(_("Only the person, or the app on their word, can erase their memory."))
