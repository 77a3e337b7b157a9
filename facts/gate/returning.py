"""Whether a retired fact can be put back as it was, pushing nothing out."""

from collections.abc import Collection

from accounts.models import Scope
from accounts.policy import Policy
from facts.gate.capacity import cap, is_one_order_too_many
from facts.models import Fact
from sentences.normalise import fold


def is_topic_free(fact: Fact, others: Collection[Fact]) -> bool:
    return not (fact.topic and any(other.topic == fact.topic for other in others))


def has_room(fact: Fact, scope: Scope, others: Collection[Fact], policy: Policy) -> bool:
    """Whether the scope is under its caps, and none of its other facts says the same."""
    peers = [other for other in others if other.is_live and other.is_procedure == fact.is_procedure]
    is_full = len(peers) >= cap(fact, scope, policy) or is_one_order_too_many(fact, peers)
    return not (is_full or any(fold(other.text) == fold(fact.text) for other in peers))
