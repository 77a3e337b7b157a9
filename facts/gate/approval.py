"""Which writes need a person's approval."""

from collections.abc import Iterator

from accounts.actor import Actor
from accounts.models import ScopeKind
from facts.gate.target import Place
from facts.models import Evidence, Fact
from facts.reasons import Reason


def reasons(actor: Actor, candidate: Fact, place: Place) -> Iterator[Reason]:
    """Why this write needs approval because of its scope or its kind, whatever its text says."""
    scope, target = place.scope, place.target
    if actor.is_person:
        if scope.needs_second_person:
            yield Reason("shared_scope", "scope")
        return
    if scope.reaches_many:
        yield Reason("shared_scope", "scope")
    proved = candidate.evidence in (Evidence.CHECKED, Evidence.ALLOWLISTED)
    if scope.kind == ScopeKind.PROJECT and not (proved or scope.trusts_agents):
        yield Reason("unverified_project_fact", "source")
    if target and target.is_protected and target.is_live:
        yield Reason("protected_fact", "replaces")
    if candidate.is_procedure:
        yield Reason("procedure")
    if candidate.standing_order:
        yield Reason("standing_order", "standing_order")
