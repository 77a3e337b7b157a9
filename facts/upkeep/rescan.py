"""Checking stored facts against a policy that has tightened.

A rescan is planned as chunks of facts, so that several workers can share it. Blocked terms, tools
and lifetimes need no model. The model reads the facts again only if a category is at stake.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.access import members
from accounts.actor import Actor
from accounts.models import Tenant
from accounts.policy import Policy, tool_fields
from audit import chain
from audit.vocabulary import Action
from facts.actions import versions
from facts.drafts import Draft, Source
from facts.gate import Reading, capacity, safety
from facts.gate.reading import read_concerns
from facts.models import Evidence, Fact, Retirement
from facts.reader import reader
from jobs.running import TryLater, for_each, in_chunks, job, renew_lease
from jobs.sending import wake
from sentences.concerns import SENSITIVE

SCOPES_AT_ONCE = 200
RULES_CHUNK, MODEL_CHUNK = 500, 50


def is_under_way(tenant: Tenant) -> bool:
    chunks = (apply_rules.jobs | apply_model.jobs).filter(tenant_id=tenant.pk)
    return bool(tenant.rescan_due_at) or chunks.exists()


@job(threads=2, per_tenant=1)
def plan(tenant_id: UUID) -> bool:
    """Put every fact in use into a chunk. These replace what is left of an earlier rescan."""
    tenant = Tenant.objects.filter(pk=tenant_id, rescan_due_at__isnull=False).first()
    if tenant is None:
        return False
    sizes = {apply_rules: RULES_CHUNK}
    if not tenant.rescan_skips_model:
        sizes[apply_model] = MODEL_CHUNK
    for kind in sizes:
        kind.jobs.filter(tenant_id=tenant_id).delete()
    for scopes in in_chunks(tenant.scopes.values_list("pk", flat=True), SCOPES_AT_ONCE):
        in_use = Fact.across_tenants.filter(scope__in=scopes, retired_at=None)
        ids = list(in_use.values_list("pk", flat=True))
        for kind, size in sizes.items():
            kind.add((tenant_id, *chunk) for chunk in in_chunks(ids, size))
        renew_lease()
    unchanged = Tenant.objects.filter(pk=tenant_id, rescan_due_at=tenant.rescan_due_at)
    has_tightened_again = not unchanged.update(rescan_due_at=None, rescan_skips_model=False)
    wake("facts.tasks.rescan_facts")
    return has_tightened_again


def start_chunks() -> None:
    apply_rules.start()
    if reader().models:  # Otherwise they wait.
        apply_model.start()


@job(threads=1, per_tenant=8)
def apply_rules(tenant_id: UUID, *fact_ids: str) -> None:
    """Shorten or retire the facts that the policy no longer allows. Their pages say so."""
    for tenant in Tenant.objects.filter(pk=tenant_id):
        actor, policy, facts = Actor.system(tenant), tenant.policy, _in_use(fact_ids)
        latest = timezone.now() + timedelta(days=policy.max_days)
        too_long = facts.filter(expires_at__gt=latest).exclude(
            scope__person__key__in=members.restricted_keys()
        )
        try:
            for_each(facts, partial(_retire_if, actor, is_unfit=breaks_rules))
        finally:
            for_each(too_long, partial(_shorten, actor))


@job(threads=1, per_tenant=8)
def apply_model(tenant_id: UUID, *fact_ids: str) -> None:
    """Retire the facts of a category that is no longer allowed."""
    if reader().models is None:
        raise TryLater("A rescan waits for the models.")
    for tenant in Tenant.objects.filter(pk=tenant_id):
        for_each(_in_use(fact_ids), partial(_judge_again, Actor.system(tenant)))


def as_stored(fact: Fact) -> Draft:
    """All of a fact's text, for the gate to read again."""
    return replace(Draft.changing(fact), topic=fact.topic, source=Source(quote=fact.quote))


def _in_use(ids: Sequence[str | UUID]) -> QuerySet[Fact]:
    facts = Fact.across_tenants.filter(pk__in=ids, retired_at=None)
    return facts.select_related("scope__tenant", "agent")


def _shorten(actor: Actor, seen: Fact) -> None:
    """Counted from today, so that nothing lapses before a mistaken policy can be noticed."""
    with chain.writing(actor):
        for fact in _in_use([seen.pk]):
            if (allowed := capacity.expiry(fact, fact.expires_at)) < fact.expires_at:
                fact.expires_at = allowed
                versions.save_version(actor, fact, Action.FACT_UPDATED, reason="expiry_changed")


def _judge_again(actor: Actor, fact: Fact) -> None:
    reading = read_concerns(as_stored(fact))
    _retire_if(actor, fact, lambda fact, policy: offends(fact, reading, policy))


def _retire_if(actor: Actor, seen: Fact, is_unfit: Callable[[Fact, Policy], bool]) -> None:
    """It is asked again under the lock: a mistaken policy may have been put right meanwhile."""
    if is_unfit(seen, actor.tenant.policy):
        with chain.writing(actor):
            for fact in _in_use([seen.pk]):
                # New words have passed the gate under the new policy. A new expiry has not.
                is_reworded = fact.differs(seen, (*Fact.WORDS, "topic", "quote"))
                if not is_reworded and is_unfit(fact, fact.scope.tenant.policy):
                    versions.retire(actor, fact, Retirement.POLICY)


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
    weighed = safety.weigh(
        reading, policy, is_instruction=fact.is_instruction, is_personal=fact.scope.is_personal
    )
    if weighed.lacking_consent(fact):
        return True
    unconfirmed = () if fact.vouched else weighed.doubts
    codes = {reason.code for reason in (*weighed.refusals, *unconfirmed)}
    return bool(codes & {*SENSITIVE, "secret"})
