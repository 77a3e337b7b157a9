"""Whether a retired fact can be put back as it was, pushing nothing out."""

from collections.abc import Collection

from accounts.models import Scope
from accounts.policy import Policy
from facts.models import Fact
from sentences.normalise import fold


def is_topic_free(fact: Fact, others: Collection[Fact]) -> bool:
    return not (fact.topic and any(other.topic == fact.topic for other in others))


def has_room(fact: Fact, scope: Scope, others: Collection[Fact], policy: Policy) -> bool:
    """Whether the scope is under its cap, and none of its other facts says the same."""
    cap = policy.personal_cap if scope.is_personal else policy.shared_cap
    peers = [other for other in others if other.is_live and other.is_procedure == fact.is_procedure]
    is_full = len(peers) >= (policy.procedure_cap if fact.is_procedure else cap)
    return not (is_full or any(fold(other.text) == fold(fact.text) for other in peers))
