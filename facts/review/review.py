"""Deciding proposals."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.actions.notes import annotate
from accounts.actor import Actor
from accounts.errors import Conflict, NotFound, Stale, Unauthenticated
from audit import chain
from audit.vocabulary import Via
from facts import gate, unlocked
from facts.access import facts, proposals
from facts.actions import remember, versions
from facts.drafts import Draft, Outcome, Result, Source
from facts.erasure import erase
from facts.gate import Reading, Verdict
from facts.models import Evidence, Fact, Origin, Proposal, ProposalStatus, Retirement
from facts.reader import reader
from facts.reasons import Reason
from facts.review import proposing


def approve(
    actor: Actor,
    proposal_id: UUID,
    *,
    version: int,
    text: str | None = None,
    steps: Sequence[str] | None = None,
    pitfalls: Sequence[str] | None = None,
    keep_both: bool = False,
) -> Outcome:
    """Approve the version that the person saw, as it is or reworded.

    It replaces the facts that it contradicts, unless both are to be kept. The gate and the
    proposer's rights are checked again: a refusal leaves the proposal waiting.
    """
    proposal = proposals.decidable_proposal(actor, proposal_id)
    proposal.require_unchanged(version)
    if proposal.retires:
        return _approve_retirement(actor, proposal_id, version)
    try:
        author = _author(actor, proposal)
        draft = _reworded(_as_approved(actor, proposal, keep_both), text, steps, pitfalls)
        reader().require()  # Or approval would let in a text that nothing has read.
        reading = gate.read(author, draft)
        return unlocked.retrying(lambda: _approve(actor, author, proposal_id, version, reading))
    except (NotFound, Unauthenticated):
        # Unless the approver is the one who has lost something, the proposer has.
        proposals.decidable_proposal(identity.current(actor), proposal_id).require_unchanged(
            version
        )
        return Outcome(Result.REFUSED, (Reason("scope_not_writable", "scope"),), proposal=proposal)


def reject(actor: Actor, proposal_id: UUID, *, version: int | None = None, note: str = "") -> None:
    """Reject a proposal and erase its text."""
    with chain.writing(actor):
        proposal = proposals.decidable_proposal(identity.current(actor), proposal_id)
        proposal.require_unchanged(proposal.version if version is None else version)
        annotate(actor, erase.discard(actor, proposal, ProposalStatus.REJECTED), note)


def _approve(
    actor: Actor, author: Actor, proposal_id: UUID, version: int, reading: Reading
) -> Outcome:
    with chain.writing(actor):
        proposal = proposals.decidable_proposal(identity.current(actor), proposal_id)
        proposal.require_unchanged(version)
        author = identity.current(author)
        verdict = gate.decide(author, reading, approver=actor)
        if verdict.result == Result.REFUSED:
            return replace(
                remember.refuse(actor, replace(verdict, conflicts=())), proposal=proposal
            )
        if not _has_unseen_effect(proposal, verdict):
            return _settle(actor, author, proposal, verdict)
        proposal.fact = verdict.target if verdict.target != _first_conflict(proposal) else None
        proposal.version += 1
        proposal.save()
        proposing.dispute(proposal, verdict.conflicts)
    raise Stale(_("Approving this would now change another fact. Look at it again."))


def _has_unseen_effect(proposal: Proposal, verdict: Verdict) -> bool:
    """Whether it contradicts or overwrites a fact that came after the approver's copy."""
    seen = {proposal.fact_id, *proposal.disputes.values_list("fact", flat=True)}
    touched = list(verdict.conflicts)
    target, candidate = verdict.target, verdict.candidate
    if target and candidate and target.is_live and candidate.words != target.words:
        touched.append(target)
    return any(fact.pk not in seen for fact in touched)


def _settle(actor: Actor, author: Actor, proposal: Proposal, verdict: Verdict) -> Outcome:
    kept = verdict.reading.draft.coexists_with
    superseded = facts.facts(actor).filter(disputes__proposal=proposal).exclude(pk__in=kept)
    replaced = [fact for fact in superseded if fact != verdict.target]
    # Closed first, so that storing it does not take it for an earlier proposal of the same.
    proposal.fact = verdict.target
    versions.close_proposal(actor, proposal, ProposalStatus.APPROVED)
    if verdict.result == Result.UNCHANGED:
        return Outcome(Result.UNCHANGED, verdict.reasons, verdict.target, proposal=proposal)
    for fact in replaced:
        versions.retire(actor, fact, Retirement.REPLACED)
    outcome = remember.store(author, replace(verdict, conflicts=()), approver=actor)
    proposal.fact = outcome.fact
    proposal.save(update_fields=["fact"])
    return replace(outcome, proposal=proposal)


def _approve_retirement(actor: Actor, proposal_id: UUID, version: int) -> Outcome:
    with chain.writing(actor):
        proposal = proposals.decidable_proposal(identity.current(actor), proposal_id)
        proposal.require_unchanged(version)
        if proposal.fact is None:
            raise Conflict(_("This fact is already gone."))
        versions.close_proposal(actor, proposal, ProposalStatus.APPROVED)
        versions.retire(actor, proposal.fact, Retirement.BY_PERSON)
        return Outcome(Result.UPDATED, proposal=proposal)


def _author(approver: Actor, proposal: Proposal) -> Actor:
    if not (proposal.author or proposal.agent):  # The server sent a procedure back for review.
        return approver
    via = Via.IMPORT if proposal.evidence == Evidence.IMPORTED else approver.via
    return identity.acting_as(approver.tenant, via, proposal.author, proposal.agent)


def _first_conflict(proposal: Proposal) -> Fact | None:
    dispute = proposal.disputes.order_by("pk").first()
    return dispute.fact if dispute else None


def _as_approved(actor: Actor, proposal: Proposal, keep_both: bool) -> Draft:
    draft = Draft.proposed(proposal)
    visible = facts.facts(actor).filter(Fact.live())
    kept = tuple(visible.filter(pk__in=draft.coexists_with).values_list("pk", flat=True))
    disputed = visible.filter(disputes__proposal=proposal).order_by("disputes__pk")
    conflicts = tuple(disputed.values_list("pk", flat=True))
    if keep_both:
        return replace(draft, coexists_with=(*kept, *conflicts))
    # The contradicted fact becomes the new one, so that the change is one entry with a history.
    if conflicts and not draft.replaces:
        return replace(draft, coexists_with=kept, replaces=conflicts[0], topic=draft.topic or None)
    return replace(draft, coexists_with=kept)


def _reworded(
    draft: Draft, text: str | None, steps: Sequence[str] | None, pitfalls: Sequence[str] | None
) -> Draft:
    reworded = replace(
        draft,
        text=draft.text if text is None else text,
        steps=draft.steps if steps is None else tuple(steps),
        pitfalls=draft.pitfalls if pitfalls is None else tuple(pitfalls),
    )
    if reworded == draft:
        return draft
    if draft.past:  # Its versions hold the words that the approver has just turned down.
        reworded = replace(reworded, past=replace(draft.past, versions=()))
    if draft.origin == Origin.VERIFIED:  # These are not the tool's words.
        return replace(reworded, origin=Origin.CONFIRMED, source=Source())
    return reworded
