"""Holding stored facts to a policy that has tightened."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from accounts.access import members
from accounts.actor import Actor
from accounts.models import Tenant
from accounts.policy import Policy, tool_fields
from audit import chain
from audit.vocabulary import Action
from facts import gate
from facts.actions import versions
from facts.drafts import Draft, Source
from facts.gate import Reading, capacity, safety
from facts.models import Evidence, Fact, Retirement
from facts.reader import reader
from sentences.concerns import SENSITIVE


def rescan_due() -> int:
    if reader().models is None:
        return 0  # It stays due.
    return sum(rescan(tenant) for tenant in Tenant.objects.filter(rescan_due_at__isnull=False))


def rescan(tenant: Tenant) -> int:
    """Shorten or retire the facts that the policy no longer allows. Their pages say so."""
    actor, retired = Actor.system(tenant), 0
    _shorten_lifetimes(actor)
    for scope in list(tenant.scopes.all()):
        for fact in list(scope.facts.filter(retired_at=None).select_related("agent")):
            reading = gate.read(actor, as_stored(fact))
            retired += offends(fact, reading, tenant.policy) and _retire(actor, fact, reading)
    # If the policy tightened again meanwhile, the rescan stays due.
    Tenant.objects.filter(pk=tenant.pk, rescan_due_at=tenant.rescan_due_at).update(
        rescan_due_at=None
    )
    return retired


def as_stored(fact: Fact) -> Draft:
    """All of a fact's text, for the gate to read again."""
    return replace(Draft.changing(fact), topic=fact.topic, source=Source(quote=fact.quote))


def _shorten_lifetimes(actor: Actor) -> None:
    """Counted from today, so that nothing lapses before a mistaken policy can be noticed."""
    tenant = actor.tenant
    latest = timezone.now() + timedelta(days=tenant.policy.max_days)
    in_use = tenant.facts.filter(scope__in=tenant.scopes.all(), retired_at=None)
    too_long = in_use.filter(expires_at__gt=latest).exclude(
        scope__person__key__in=members.restricted_keys()
    )
    for pk in list(too_long.values_list("pk", flat=True)):
        with chain.writing(actor):
            for fact in Fact.across_tenants.filter(pk=pk, retired_at=None):
                if (allowed := capacity.expiry(fact, fact.expires_at)) < fact.expires_at:
                    fact.expires_at = allowed
                    versions.save_version(actor, fact, Action.FACT_UPDATED, reason="expiry_changed")


def _retire(actor: Actor, fact: Fact, reading: Reading) -> bool:
    """Only if it still offends: a mistaken policy may have been put right since the scan began."""
    with chain.writing(actor):
        unchanged = actor.tenant.facts.filter(pk=fact.pk, version=fact.version)
        same = unchanged.select_related("scope__tenant", "agent").first()
        if same is None or not offends(same, reading, same.scope.tenant.policy):
            return False
        versions.retire(actor, same, Retirement.POLICY)
        return True


def breaks_rules(fact: Fact, policy: Policy) -> bool:
    """Whether it holds a blocked term or came from a tool that is not allowed."""
    if fact.evidence == Evidence.ALLOWLISTED and fact.agent:
        allowed = tool_fields(fact.agent.tools) | tool_fields(policy.tools)
        if (fact.tool, fact.field) not in allowed:
            return True
    return any(safety.blocked(as_stored(fact), policy))


def offends(fact: Fact, reading: Reading, policy: Policy) -> bool:
    if breaks_rules(fact, policy):
        return True
    is_instruction = fact.is_procedure or fact.standing_order
    weighed = safety.weigh(
        reading, policy, is_instruction=is_instruction, is_personal=fact.scope.is_personal
    )
    if weighed.lacking_consent(fact):
        return True
    unconfirmed = () if fact.vouched else weighed.holds
    codes = {reason.code for reason in (*weighed.refusals, *unconfirmed)}
    return bool(codes & {*SENSITIVE, "secret"})
