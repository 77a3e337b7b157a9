"""Putting a proposal in the queue. Call these inside `chain.writing`."""

from uuid import UUID

from accounts.actor import Actor
from audit import chain
from audit.vocabulary import Action, Via
from facts.access import proposals
from facts.actions import versions
from facts.models import CitedTurn, Content, Dispute, Fact, Proposal, ProposalStatus
from facts.reasons import Reason, on_record
from sentences.normalise import fold


def enqueue(
    actor: Actor, proposal: Proposal, reasons: tuple[Reason, ...], *, source: UUID | None = None
) -> Proposal | None:
    """Queue a proposal, merged with the author's earlier ones. None if their queue is full."""
    asked = (*Content.WORDS, *Content.SETTINGS, "fact_id", "retires", "coexists_with")
    cited = []
    for earlier in same_proposals(actor, proposal):
        if not proposal.differs(earlier, asked):
            return earlier
        cited += [earlier.pk] if fold(earlier.text) == fold(proposal.text) else []
        versions.close_proposal(actor, earlier, ProposalStatus.SUPERSEDED)
    if _is_queue_full(actor, proposal):
        return None
    proposal.reasons = [[reason.code, reason.field, reason.doubtful] for reason in reasons]
    ends = (proposal.created_at + Proposal.LIFE, proposal.lapses_at, proposal.expires_at)
    proposal.lapses_at = min(filter(None, ends))
    proposal.save()
    if cited:
        CitedTurn.objects.filter(proposal__in=cited).update(proposal=proposal)
    chain.record(
        actor,
        Action.PROPOSAL_HELD,
        target=proposal.pk,
        subject=versions.subject_of(proposal),
        scope=proposal.scope_id,
        source=source,
        expires_at=proposal.lapses_at,
        reason=on_record(reasons[0].code),
        reasons=[on_record(reason.code) for reason in reasons],
        fact=proposal.fact_id,
    )
    return proposal


def _is_queue_full(actor: Actor, proposal: Proposal) -> bool:
    """An import to a shared scope is reviewed as one batch, so its limit is the scope's own cap."""
    policy, scope = actor.tenant.policy, proposal.scope
    if actor.via == Via.IMPORT and not scope.is_personal:
        waiting = actor.tenant.proposals.filter(Proposal.waiting(), scope=scope)
        return waiting.filter(author=actor.person, agent=actor.agent).count() >= policy.shared_cap
    has_author = actor.person or actor.agent
    return bool(has_author) and len(proposals.queue_of(actor)) >= policy.proposal_cap


def dispute(proposal: Proposal, conflicts: tuple[Fact, ...]) -> bool:
    """Mark the facts that a proposal contradicts, and say whether any is new."""
    made = [Dispute.objects.get_or_create(fact=fact, proposal=proposal)[1] for fact in conflicts]
    return any(made)


def same_proposals(actor: Actor, content: Content) -> list[Proposal]:
    """The author's waiting proposals that say the same, or fill the same topic."""
    same = [
        pk
        for pk, scope, text, topic in proposals.queue_of(actor)
        if scope == content.scope.pk
        and (fold(text) == fold(content.text) or (topic and topic == content.topic))
    ]
    found = actor.tenant.proposals.filter(pk__in=same).select_related("scope") if same else ()
    return [proposal for proposal in found if not _are_other_steps(proposal, content)]


def _are_other_steps(proposal: Proposal, content: Content) -> bool:
    """Whether they are two procedures with the same text, but different steps or pitfalls."""
    is_same_slot = proposal.topic and proposal.topic == content.topic
    return not is_same_slot and proposal.differs(content, ("steps", "pitfalls"))
