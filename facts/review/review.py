"""Approving and rejecting a proposal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.actions.notes import annotate
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid, NotFound, Stale, Unauthenticated
from audit import chain
from audit.vocabulary import Via
from facts import categories, gate, unlocked
from facts.access import facts, proposals
from facts.actions import consents, remember, versions
from facts.drafts import Columns, Draft, Outcome, Result, Source
from facts.erasure import citations, erase
from facts.gate import Reading, Verdict, conflicts
from facts.models import Evidence, Fact, Origin, Proposal, ProposalStatus, Retirement
from facts.reader import reader
from facts.reasons import Reason
from facts.review import proposing


class EditContradicts(Conflict):
    """The approver's own wording contradicts facts that the proposal does not."""

    def __init__(self, contradicted: Sequence[Fact]) -> None:
        super().__init__(_("Your wording seems to contradict a fact that is kept. Choose below."))
        self.contradicted = contradicted


class _NeedsConsent(Exception):
    """Since it was proposed, the policy has come to ask consent for it."""


def approve(
    actor: Actor,
    proposal_id: UUID,
    *,
    version: int,
    text: str | None = None,
    steps: Sequence[str] | None = None,
    pitfalls: Sequence[str] | None = None,
    keep_both: bool = False,
    consent: bool = False,
    contradicted: Mapping[UUID, int | None] | None = None,
) -> Outcome:
    """Approve the version that the person saw, as it is or reworded.

    It replaces the facts that it contradicts, unless both are to be kept. The gate and the
    proposer's rights are checked again: a refusal leaves the proposal waiting.

    `consent` says that the person agreed to a question that named its `consent_categories`.

    New wording is credited to the approver. If it contradicts other facts, `EditContradicts` is
    raised and nothing changes: call again with their ids and versions as `contradicted`.
    """
    proposal = proposals.decidable_proposal(actor, proposal_id)
    proposal.require_unchanged(version)
    if proposal.retires:
        return _approve_retirement(actor, proposal_id, version)
    try:
        author = _author(actor, proposal)
        draft = _reworded(actor, proposal, text, steps, pitfalls)
        seen = dict(contradicted or {}) if draft.credit else {}
        draft = _as_approved(actor, proposal, draft, seen, keep_both)
        draft = replace(draft, consented=tuple(proposal.consent_categories) if consent else ())
        reader().require()  # Or approval would let in a text that nothing has read.
        reading = gate.read(author, draft)
        with unlocked.remembering():
            conflicts.ask_ahead(reading, proposal.scope)
            return unlocked.retrying(
                lambda: _approve(actor, author, proposal_id, version, reading, seen)
            )
    except _NeedsConsent as error:
        _ask_for_consent(actor, proposal_id, version, error.args[0])
        raise Stale(_("This now needs consent. Look at it again before deciding.")) from None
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
    actor: Actor,
    author: Actor,
    proposal_id: UUID,
    version: int,
    reading: Reading,
    seen: Mapping[UUID, int | None],
) -> Outcome:
    with chain.writing(actor):
        proposal = proposals.decidable_proposal(identity.current(actor), proposal_id)
        proposal.require_unchanged(version)
        author = identity.current(author)
        verdict = gate.decide(author, reading, approver=actor)
        if lacking := _lacking_consent(proposal, verdict):
            raise _NeedsConsent(lacking)
        if verdict.result == Result.REFUSED:
            return replace(
                remember.refuse(actor, replace(verdict, conflicts=())), proposal=proposal
            )
        shown = list(_live_beside(actor, proposal).filter(pk__in=seen))
        unseen = _unseen(proposal, verdict, [f for f in shown if f.version == seen[f.pk]])
        if not unseen and all(fact.version == seen[fact.pk] for fact in shown):
            return _store_approved(actor, author, proposal, verdict, shown)
        is_edited = reading.draft.credit is not None
        if is_edited and (verdict.target in shown or verdict.target not in unseen):
            # The proposal itself touches nothing new, so it stays as it is.
            raise EditContradicts(list(dict.fromkeys([*shown, *unseen])))
        proposal.fact = verdict.target if verdict.target != _first_conflict(proposal) else None
        proposal.version += 1
        proposal.save()
        proposing.dispute(proposal, () if is_edited else verdict.conflicts)
    raise Stale(_("Approving this would now change another fact. Look at it again."))


def _lacking_consent(proposal: Proposal, verdict: Verdict) -> list[Reason]:
    """The consent that the proposal's own words need, and that its person was not asked for."""
    lacking = categories.needing_consent(reason.code for reason in verdict.reasons)
    if lacking and set(lacking) <= set(proposal.consent_categories):
        message = _("This is about %(subject)s, so it is kept only with its person's consent.")
        raise Invalid("consent", message % {"subject": proposal.consent_subject})
    return list(verdict.reasons) if lacking and not verdict.reading.draft.credit else []


def _ask_for_consent(actor: Actor, proposal_id: UUID, version: int, reasons: list[Reason]) -> None:
    with chain.writing(actor):
        proposal = proposals.decidable_proposal(actor, proposal_id)
        proposal.require_unchanged(version)
        proposal.reasons += [[reason.code, reason.field, reason.doubtful] for reason in reasons]
        proposal.version += 1
        proposal.save()


def _unseen(proposal: Proposal, verdict: Verdict, shown: list[Fact]) -> list[Fact]:
    """The facts that it contradicts or overwrites, and that the approver was not shown."""
    disputed = proposal.disputes.values_list("fact", flat=True)
    seen = {proposal.fact_id, *disputed, *(fact.pk for fact in shown)}
    touched = list(verdict.conflicts)
    target, candidate = verdict.target, verdict.candidate
    if target and candidate and target.is_live and candidate.words != target.words:
        touched.append(target)
    return [fact for fact in touched if fact.pk not in seen]


def _store_approved(
    actor: Actor, author: Actor, proposal: Proposal, verdict: Verdict, shown: list[Fact]
) -> Outcome:
    draft = verdict.reading.draft
    superseded = dict.fromkeys([*facts.facts(actor).filter(disputes__proposal=proposal), *shown])
    replaced = [f for f in superseded if f != verdict.target and f.pk not in draft.coexists_with]
    # Closed first, so that storing it does not take it for an earlier proposal of the same.
    proposal.fact = verdict.target
    if verdict.target:
        citations.hand_over(proposal, verdict.target)
    versions.close_proposal(actor, proposal, ProposalStatus.APPROVED)
    if verdict.result == Result.UNCHANGED:
        return Outcome(Result.UNCHANGED, verdict.reasons, verdict.target, proposal=proposal)
    for fact in replaced:
        versions.retire(actor, fact, Retirement.REPLACED)
    outcome = remember.store(author, replace(verdict, conflicts=()), approver=actor)
    proposal.fact = outcome.fact
    proposal.save(update_fields=["fact"])
    if outcome.fact:
        consents.give(actor, outcome.fact, draft.consented)
    if draft.credit and outcome.fact and outcome.fact.text != draft.text:
        # The edit restates a kept fact, whose own words stay.
        outcome = replace(outcome, result=Result.UNCHANGED, reasons=(Reason("already_known"),))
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


def _live_beside(actor: Actor, proposal: Proposal) -> QuerySet[Fact]:
    """The facts that an edit of it could contradict: those of its scope, or of its person."""
    live, scope = facts.facts(actor).filter(Fact.live()), proposal.scope
    return (
        live.filter(scope__person=scope.person_id)
        if scope.is_personal
        else live.filter(scope=scope)
    )


def _as_approved(
    actor: Actor, proposal: Proposal, draft: Draft, seen: Iterable[UUID], keep_both: bool
) -> Draft:
    """The draft, set to replace the facts that it contradicts, or to coexist with them."""
    visible = facts.facts(actor).filter(Fact.live())
    # A rule from a file names the proposals that came before it, which may be facts by now.
    approved = actor.tenant.proposals.filter(
        pk__in=draft.coexists_with, status=ProposalStatus.APPROVED
    )
    beside = visible.filter(Q(pk__in=draft.coexists_with) | Q(pk__in=approved.values("fact")))
    kept = tuple(beside.values_list("pk", flat=True))
    disputed = visible.filter(disputes__proposal=proposal).order_by("disputes__pk")
    by_edit = _live_beside(actor, proposal).filter(pk__in=list(seen))
    conflicts = tuple(fact.pk for fact in (*disputed, *by_edit))
    if keep_both:
        return replace(draft, coexists_with=(*kept, *conflicts))
    # The contradicted fact becomes the new one, so that the change is one entry with a history.
    if conflicts and not draft.replaces:
        return replace(draft, coexists_with=kept, replaces=conflicts[0], topic=draft.topic or None)
    return replace(draft, coexists_with=kept)


def _reworded(
    actor: Actor,
    proposal: Proposal,
    text: str | None,
    steps: Sequence[str] | None,
    pitfalls: Sequence[str] | None,
) -> Draft:
    draft = Draft.proposed(proposal)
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
        reworded = replace(reworded, origin=Origin.CONFIRMED, source=Source())
    credit: Columns = {
        "author": actor.person,
        "agent": None,
        "origin": Origin.STATED,
        "evidence": Evidence.WRITTEN,
        "said_at": timezone.now(),
        "quote": "",
    }
    # A person's own fact still cites their turn, for erasure to find. A colleague's is private.
    if proposal.author != actor.person:
        credit |= Proposal.NO_SOURCE | {"turn": None}
    return replace(reworded, credit=credit)
