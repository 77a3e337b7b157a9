"""A person's own memory, arranged for them to read."""

import re
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, Max, OuterRef, Prefetch, Q, QuerySet

from accounts.access.members import one
from accounts.actor import Actor
from accounts.models import ScopeKind
from audit.models import Event
from audit.vocabulary import Action, Via
from facts.access import facts, proposals, recalls
from facts.models import Dispute, Fact, FactType, Proposal, Recall


@dataclass(frozen=True)
class Change:
    """One version of a fact, with the one before it and the name of whoever made it."""

    version: Any
    before: Any
    by: str
    has_current_words: bool

    @property
    def is_rewording(self) -> bool:
        return self.before is None or Fact.words_of(self.before) != Fact.words_of(self.version)


def kept(actor: Actor) -> QuerySet[Fact]:
    """The person's personal facts, in use or not: by agent, then pinned and newest first."""
    found = facts.personal_facts(actor).select_related("scope__agent", "agent")
    found = found.annotate(is_from_staff=_from_staff(actor))
    return found.order_by("scope__agent__name", "-pinned", "-created_at")


def kept_fact(actor: Actor, fact_id: UUID) -> Fact:
    return one(kept(actor), pk=fact_id)


def shared(actor: Actor) -> QuerySet[Fact]:
    """The facts in use in the person's projects and groups."""
    found = facts.facts(actor).filter(Fact.live()).exclude(scope__kind=ScopeKind.PERSONAL)
    return found.select_related("agent").order_by("scope__name", "-created_at")


def containing(found: QuerySet[Fact], words: str) -> QuerySet[Fact]:
    """Those that hold every word, in their text or in a procedure's steps and pitfalls."""
    procedures = found.filter(type=FactType.PROCEDURE).values_list("pk", "steps", "pitfalls")
    for word in words.split():
        # In Python, since SQLite keeps JSON with other alphabets escaped.
        in_steps = [
            pk
            for pk, steps, pitfalls in procedures
            if word.casefold() in " ".join([*steps, *pitfalls]).casefold()
        ]
        # SQLite's LIKE ignores the case of ASCII letters only.
        found = found.filter(Q(text__iregex=re.escape(word)) | Q(pk__in=in_steps))
    return found


def to_decide(actor: Actor) -> QuerySet[Proposal]:
    """What agents have proposed for the person's own memory, with what each contradicts."""
    disputes = Dispute.objects.select_related("fact").order_by("pk")
    waiting = proposals.decidable(actor).filter(scope__kind=ScopeKind.PERSONAL)
    return waiting.select_related("fact", "scope__agent").prefetch_related(
        Prefetch("disputes", disputes)
    )


def own_proposal(actor: Actor, proposal_id: UUID) -> Proposal:
    """A proposal for the person's own memory, even if it has been settled meanwhile."""
    return one(proposals.addressed_to(actor), pk=proposal_id, scope__kind=ScopeKind.PERSONAL)


def to_confirm(actor: Actor) -> QuerySet[Fact]:
    """“Still true?”, less the facts that deciding a proposal will settle."""
    waiting = actor.tenant.proposals.filter(Proposal.waiting(), disputes__fact=OuterRef("pk"))
    asked = facts.to_recheck(actor).filter(~Exists(waiting), scope__kind=ScopeKind.PERSONAL)
    asked = asked.annotate(is_from_staff=_from_staff(actor))
    return asked.select_related("scope__agent", "agent").order_by("expires_at")


def with_reviewers(actor: Actor) -> QuerySet[Proposal]:
    """What came from the person for a project or group, and waits for its reviewers."""
    waiting = proposals.authored(actor).filter(Proposal.waiting())
    return waiting.exclude(scope__kind=ScopeKind.PERSONAL).order_by("created_at")


def changes(actor: Actor, fact: Fact) -> list[Change]:
    """A fact's versions, newest first."""
    found = facts.versions(actor, fact.pk).annotate(is_from_staff=_from_staff(actor))
    versions = list(found.select_related("agent", "approver"))
    makers = Q(pk__in={version.history_user_id for version in versions} - {None})
    members = (*actor.tenant.agents.filter(makers), *actor.tenant.people.filter(makers))
    names = {member.pk: str(member) for member in members}
    return [
        Change(
            version,
            before,
            names.get(version.history_user_id, ""),
            Fact.words_of(version) == fact.words,
        )
        for version, before in zip(versions, [*versions[1:], None], strict=True)
    ]


def recalls_of(actor: Actor, fact: Fact) -> QuerySet[Recall]:
    """The times that an agent was given this fact for the person, newest first."""
    given = recalls.recalls(actor).filter(Recall.gave("fact", fact.pk))
    return given.filter(created_at__gte=fact.created_at).select_related("agent")


def recalls_by_agent(actor: Actor, fact: Fact) -> QuerySet[Recall, Any]:
    counted = recalls_of(actor, fact).values("agent__name")
    return counted.annotate(times=Count("pk"), last=Max("created_at")).order_by("-last")


def _from_staff(actor: Actor) -> Exists:
    """Whether compliance staff typed these words at the person's request, as the chain tells."""
    corrections = Event.objects.filter(
        chain=actor.tenant.pk,
        target=OuterRef("id"),
        version=OuterRef("version"),
        action=Action.FACT_UPDATED,
        via=Via.COMPLIANCE,
    )
    return Exists(
        Fact.history.filter(Exists(corrections), id=OuterRef("id"), text=OuterRef("text"))
    )
