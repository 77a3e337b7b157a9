"""What agents report of the memory that they were given."""

from collections.abc import Collection
from itertools import islice
from uuid import UUID

from django.db.models import F
from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Invalid
from accounts.modes import allowance
from audit import chain
from facts.access import facts, recalls
from facts.actions import lifetime, versions
from facts.models import Fact, FactIndex, FactType, Retirement
from facts.reasons import Reason
from facts.review import proposing
from sentences.constraints import is_constraint

UNUSED_LIMIT = 20
FAILURE_LIMIT = 3
MOST_RETIRED = 5  # By one report, which holds the lock. Later reports retire the rest.


def report_used(actor: Actor, recall_id: UUID, used: Collection[UUID]) -> None:
    """Say which of a recall's facts helped. Sending a report again counts nothing twice."""
    with chain.writing(actor):
        actor = identity.current(actor)
        recall = one(recalls.recalls(actor), pk=recall_id)
        if not set(used) <= set(recall.fact_ids):
            raise Invalid("facts", _("Name only facts that this recall returned."))
        if not allowance(actor).learns:
            return
        reported = set(map(UUID, recall.used or ()))
        visible = facts.facts(actor)
        given = FactIndex.objects.filter(
            fact__in=visible.filter(pk__in=recall.fact_ids).values("pk")
        )
        given.filter(fact__in=set(used) - reported).update(used=F("used") + 1)
        if recall.used is None:
            given.exclude(fact__in=used).update(unused=F("unused") + 1)
        recall.used = sorted(map(str, reported | set(used)))
        recall.save(update_fields=["used"])
        never_used = given.filter(used=0, unused__gte=UNUSED_LIMIT).values("fact")
        idle = visible.filter(pk__in=never_used, always=False).order_by("confirmed_at")
        # A constraint, such as an allergy, is obeyed without being reported as used.
        going = (fact for fact in idle if not (fact.is_protected or is_constraint(fact.text)))
        for fact in islice(going, MOST_RETIRED):
            versions.retire(Actor.system(actor.tenant), fact, Retirement.UNUSED)


def report_outcome(actor: Actor, procedure_id: UUID, *, success: bool) -> Fact:
    """Count a procedure's success or failure. One that keeps failing goes back to review."""
    with chain.writing(actor):
        actor = identity.current(actor)
        procedure = one(facts.facts(actor), pk=procedure_id, type=FactType.PROCEDURE)
        if not allowance(actor).learns:
            return procedure
        index = procedure.index
        index.successes += success
        index.failures += not success
        index.failures_in_a_row = 0 if success else index.failures_in_a_row + 1
        index.save()
        if index.failures_in_a_row >= FAILURE_LIMIT:
            system = Actor.system(actor.tenant)
            versions.retire(system, procedure, Retirement.FAILING)
            proposal = lifetime.proposal_about(system, procedure)
            proposing.enqueue(system, proposal, (Reason("keeps_failing"),))
        return procedure
