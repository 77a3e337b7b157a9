"""How many facts a scope may have, which are retired when it is full, and how long a fact lasts."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from accounts.models import Scope
from accounts.policy import Policy
from facts.gate import comparison_rows
from facts.gate.comparison_rows import ComparisonRow
from facts.gate.target import Place
from facts.models import Content, Fact, FactType

STANDING_ORDER_CAP = 5
MOST_EVICTED = 5  # By one write. A scope whose cap was lowered shrinks over several.


def evictions(candidate: Fact, place: Place, leaving: Collection[Fact]) -> tuple[Fact, ...] | None:
    """The least valuable facts that must go to make room, or None if room cannot be made."""
    policy, target = place.scope.tenant.policy, place.target
    peers = [
        fact
        for fact in place.neighbours
        if fact.scope_id == place.scope.pk
        and fact.is_procedure == candidate.is_procedure
        and fact.id not in {gone.pk for gone in leaving}
    ]
    if is_one_order_too_many(candidate, peers):
        return None
    excess = len(peers) + 1 - cap(candidate, place.scope, policy)
    if excess <= 0 or (target and target.is_live):
        return ()
    evictable = Fact.across_tenants.filter(
        pk__in=[fact.id for fact in peers], vouched=False, pinned=False
    )
    evictable = evictable.alias(is_used=Q(index__used__gt=0), lasts=~Q(type=FactType.EPISODIC))
    worth = ("always", "is_used", "lasts", "confirmed_at")
    least = list(evictable.order_by(*worth).values_list("pk", flat=True)[:excess])
    if len(least) < excess:
        return None
    rows = {fact.id: fact for fact in peers}
    going = [rows[pk] for pk in least[:MOST_EVICTED]]
    return tuple(comparison_rows.in_full(place.scope.tenant, going))


def expiry(content: Content, asked: datetime | None = None) -> datetime:
    """The expiry that was asked for, cut to the policy's longest; or the default for its kind."""
    policy, now = content.scope.tenant.policy, timezone.now()
    wanted = asked or now + timedelta(days=_default_days(content, policy))
    return min(wanted, now + timedelta(days=policy.max_days))


def cap(fact: Fact, scope: Scope, policy: Policy) -> int:
    """The most that the scope may have of this kind. Facts and procedures are counted apart."""
    if fact.is_procedure:
        return policy.procedure_cap
    return policy.personal_cap if scope.is_personal else policy.shared_cap


def is_one_order_too_many(fact: Fact, peers: Sequence[Fact | ComparisonRow]) -> bool:
    return fact.standing_order and sum(peer.standing_order for peer in peers) >= STANDING_ORDER_CAP


def _default_days(content: Content, policy: Policy) -> int:
    match content.type:
        case FactType.PROJECT if content.scope.is_personal:
            return policy.personal_project_days
        case FactType.PROJECT:
            return policy.shared_project_days
        case FactType.EPISODIC:
            return policy.episodic_days
        case FactType.PROCEDURE:
            return policy.procedure_days
    return policy.profile_days
