"""Holding stored facts to a policy that has tightened."""

from dataclasses import replace

from accounts.actor import Actor
from accounts.models import Tenant
from accounts.policy import tool_fields
from audit import chain
from facts import gate
from facts.actions import versions
from facts.drafts import Draft, Source
from facts.gate import safety
from facts.models import Evidence, Fact, Retirement
from sentences.concerns import SENSITIVE


def rescan_due() -> int:
    return sum(rescan(tenant) for tenant in Tenant.objects.filter(rescan_due_at__isnull=False))


def rescan(tenant: Tenant) -> int:
    """Retire the facts that the policy no longer allows. Their owners' pages say why."""
    actor, retired = Actor.system(tenant), 0
    for scope in list(tenant.scopes.all()):
        for fact in list(scope.facts.filter(retired_at=None).select_related("agent")):
            if _offends(actor, fact):
                with chain.writing(actor):
                    for same in scope.facts.filter(pk=fact.pk, version=fact.version):
                        versions.retire(actor, same, Retirement.POLICY)
                        retired += 1
    # If the policy tightened again meanwhile, the rescan stays due.
    Tenant.objects.filter(pk=tenant.pk, rescan_due_at=tenant.rescan_due_at).update(
        rescan_due_at=None
    )
    return retired


def _offends(actor: Actor, fact: Fact) -> bool:
    policy = actor.tenant.policy
    if fact.evidence == Evidence.ALLOWLISTED and fact.agent:
        allowed = tool_fields(fact.agent.tools) | tool_fields(policy.tools)
        if (fact.tool, fact.field) not in allowed:
            return True
    draft = replace(Draft.changing(fact), topic=fact.topic, source=Source(quote=fact.quote))
    weighed = safety.weigh(
        gate.read(actor, draft), policy, is_instruction=fact.is_procedure or fact.standing_order
    )
    unconfirmed = () if fact.vouched else weighed.holds
    codes = {reason.code for reason in (*weighed.refusals, *unconfirmed)}
    return bool(codes & {*SENSITIVE, "secret", "blocked_term"})
