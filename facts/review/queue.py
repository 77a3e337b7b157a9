"""The review queue: proposals to shared scopes, waiting and decided."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import (
    Case,
    Exists,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    TextChoices,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from accounts.access.members import one
from accounts.actor import Actor
from accounts.models import Agent, Person, Scope
from audit.vocabulary import Action
from facts.access import proposals
from facts.models import Digest, Dispute, Fact, FactType, Proposal, ProposalStatus, Retirement


class Kind(TextChoices):
    """What approving a proposal would do."""

    NEW = "new", _("New fact")
    CHANGE = "change", _("Change")
    CONTRADICTION = "contradiction", _("Contradiction")
    RETIREMENT = "retirement", _("Retirement")
    RETURN = "return", _("Bringing back")
    PROCEDURE = "procedure", _("Procedure")
    STANDING_ORDER = "standing_order", _("Standing order")
    FAILING = "failing", _("Failing procedure")


@dataclass(frozen=True)
class Filters:
    scope: Scope | None = None
    agent: Agent | None = None
    author: Person | None = None
    kind: str = ""
    status: str = ""


def waiting(actor: Actor, only: Filters | None = None) -> QuerySet[Proposal]:
    """What the person can decide now, oldest first, each with its `kind`."""
    found = _described(proposals.decidable(actor)).order_by("created_at", "pk")
    return _filtered(found, only or Filters())


def proposal(actor: Actor, proposal_id: UUID) -> Proposal:
    """One that is the person's to decide, even if it has been settled meanwhile."""
    proposals.decidable_proposal(actor, proposal_id)
    return one(_described(proposals.addressed_to(actor)), pk=proposal_id)


def awaiting_others(actor: Actor) -> QuerySet[Proposal]:
    """What came from the person, in scopes where someone else must decide it."""
    found = proposals.addressed_to(actor).filter(Proposal.waiting(), scope__person=None)
    return found.exclude(pk__in=proposals.decidable(actor).values("pk")).order_by("created_at")


def decided(actor: Actor, only: Filters) -> QuerySet[Proposal]:
    """Settled proposals, newest first, each with its `note` and the fact's `wording` then."""
    notes = actor.tenant.notes.filter(
        event__target=OuterRef("pk"), event__action=Action.PROPOSAL_REJECTED
    )
    made = Fact.history.filter(
        id=OuterRef("fact"), approver=OuterRef("decider"), history_date__gte=OuterRef("settled_at")
    )
    found = (
        proposals.addressed_to(actor)
        .filter(scope__person=None)
        .exclude(status=ProposalStatus.PENDING)
        .select_related("author", "decider", "fact")
        .annotate(
            note=Subquery(notes.values("text")[:1]),
            wording=Coalesce(Subquery(made.order_by("version").values("text")[:1]), "fact__text"),
        )
    )
    return _filtered(found, only).order_by("-settled_at", "pk")


def authors(actor: Actor) -> QuerySet[Person]:
    """Whom proposals came from. Settled ones count, so that a filter in use stays valid."""
    behind = proposals.addressed_to(actor).filter(scope__person=None).values("author")
    return actor.tenant.people.filter(pk__in=behind).order_by("name", "external_id")


def proposing_agents(actor: Actor) -> QuerySet[Agent]:
    behind = proposals.addressed_to(actor).filter(scope__person=None).values("agent")
    return actor.tenant.agents.filter(pk__in=behind).order_by("name")


def wants_digest(actor: Actor) -> bool:
    return not Digest.objects.filter(person=actor.require_person(), is_wanted=False).exists()


def _described(found: QuerySet[Proposal]) -> QuerySet[Proposal]:
    kinds: dict[Kind, Any] = {
        Kind.RETIREMENT: Q(retires=True),
        Kind.CONTRADICTION: Exists(Dispute.objects.filter(proposal=OuterRef("pk"))),
        Kind.FAILING: Q(fact__retirement=Retirement.FAILING, author=None, agent=None),
        Kind.PROCEDURE: Q(type=FactType.PROCEDURE),
        Kind.STANDING_ORDER: Q(standing_order=True),
        Kind.RETURN: Q(fact__retired_at__isnull=False),
        Kind.CHANGE: Q(fact__isnull=False),
    }
    cases = [When(condition, then=Value(kind.value)) for kind, condition in kinds.items()]
    disputes = Prefetch("disputes", Dispute.objects.select_related("fact").order_by("pk"))
    return (
        found.filter(scope__person=None)
        .select_related("author", "fact__index")
        .prefetch_related(disputes)
        .annotate(kind=Case(*cases, default=Value(Kind.NEW.value)))
    )


def _filtered(found: QuerySet[Proposal], only: Filters) -> QuerySet[Proposal]:
    return found.filter(**{name: value for name, value in vars(only).items() if value})
