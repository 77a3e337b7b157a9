"""Saving a change to a fact as one version and one event. Call these inside `chain.writing`."""

from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from audit import chain
from audit.models import Event
from audit.vocabulary import Action
from facts.erasure import citations
from facts.models import Dispute, Fact, Proposal, ProposalStatus, Retirement
from facts.reasons import on_record


def save_version(
    actor: Actor, fact: Fact, action: Action, *, reason: str = "", **details: Any
) -> None:
    member = actor.agent or actor.person
    fact.version += 1
    fact._history_user = member.as_user if member else None  # type: ignore[attr-defined]
    fact._change_reason = reason or action  # type: ignore[attr-defined]
    fact.save()
    record(actor, fact, action, reason=reason, **details)


def record(actor: Actor, fact: Fact, action: Action, **details: Any) -> None:
    chain.record(actor, action, subject=subject_of(fact), **fact.attestation(), **details)


def subject_of(content: Fact | Proposal) -> UUID | None:
    return content.scope.person_id or content.author_id


def retire(actor: Actor, fact: Fact, why: Retirement) -> None:
    fact.retired_at, fact.retirement = timezone.now(), why
    save_version(actor, fact, Action.FACT_RETIRED, reason=why)
    if why == Retirement.BY_PERSON:
        chain.outlive_restore(actor, Action.FACT_RETIRED, target=fact.pk)
        citations.withhold(actor, fact)
    reopen_proposals(fact)
    Dispute.objects.filter(raised_by=fact).delete()
    # A change to a retired fact is no longer a change: it waits as a new fact.
    waiting = fact.proposals.filter(status=ProposalStatus.PENDING)
    close_proposals(actor, waiting.filter(retires=True), ProposalStatus.SUPERSEDED)
    waiting.update(fact=None)


def reopen_proposals(fact: Fact) -> None:
    """The fact has changed, so its disputes end and approvals based on its old state go stale."""
    about_it = Q(fact=fact) | Q(pk__in=fact.disputes.values("proposal"))
    pending = Proposal.across_tenants.filter(scope=fact.scope_id, status=ProposalStatus.PENDING)
    pending.filter(about_it).update(version=F("version") + 1)
    fact.disputes.all().delete()


def close_proposals(actor: Actor, proposals: QuerySet[Proposal], status: ProposalStatus) -> None:
    for proposal in proposals.select_related("scope"):
        close_proposal(actor, proposal, status)


def close_proposal(actor: Actor, proposal: Proposal, status: ProposalStatus) -> Event:
    """Settle a proposal and blank its text. Its disputes are deleted too, unless it lapsed."""
    if status != ProposalStatus.LAPSED:
        proposal.disputes.all().delete()
    blank = {"text": "", "steps": [], "pitfalls": [], "topic": "", "tool": "", "field": ""}
    for name, value in (blank | Proposal.NO_SOURCE).items():
        setattr(proposal, name, value)
    proposal.past, proposal.status, proposal.settled_at = None, status, timezone.now()
    if status in (ProposalStatus.APPROVED, ProposalStatus.REJECTED):
        proposal.decider = actor.person
    proposal.reasons = [[on_record(code), *rest] for code, *rest in proposal.reasons]
    proposal.save()
    return chain.record(
        actor,
        Action(f"proposal.{status}"),
        target=proposal.pk,
        subject=subject_of(proposal),
        scope=proposal.scope_id,
        version=proposal.version,
        fact=proposal.fact_id,
    )
