"""Writing a fact that the gate has passed. Call it inside `chain.writing`."""

from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from audit import chain
from audit.vocabulary import Action
from facts.actions import imported_history, versions
from facts.drafts import Draft
from facts.erasure import citations
from facts.gate import Verdict, capacity
from facts.models import Content, Dispute, Fact, ProposalStatus, Retirement
from facts.review import proposing
from sentences.normalise import fold


def write(actor: Actor, verdict: Verdict, approver: Actor | None, source: UUID | None) -> Fact:
    """Save a new fact, or a new version of the verdict's target."""
    candidate, target, draft = verdict.candidate, verdict.target, verdict.reading.draft
    assert candidate is not None
    fact, signer = target or candidate, approver or actor
    is_reworded = target is None or candidate.differs(target, Content.WORDS)
    is_revived = target is not None and not target.is_live
    if fact.retirement == Retirement.BY_PERSON:
        chain.outlive_restore(signer, Action.FACT_RESTORED, target=fact.pk)

    _make_way(signer, verdict, fact)
    _set_words(fact, candidate, draft, is_reworded=is_reworded)
    _set_lifetime(actor, fact, draft, is_new=target is None, is_reworded=is_reworded)
    fact.approver = approver.person if approver else fact.approver
    fact.vouched |= signer.is_person
    _save(signer, verdict, fact, source, is_restored=is_revived and not is_reworded)
    if is_reworded or is_revived:
        _index(verdict, fact, is_reworded=is_reworded)

    _close_same_proposals(actor, fact, candidate)
    if is_revived:  # A failing procedure that is back in use needs its review no longer.
        asked = fact.proposals.filter(status=ProposalStatus.PENDING, author=None, agent=None)
        versions.close_proposals(signer, asked, ProposalStatus.SUPERSEDED)
    if draft.coexists_with and not approver:
        _end_lapsed_disputes(actor, draft)
    if target and is_reworded:
        versions.reopen_proposals(fact)
    if is_reworded:
        fact.disputed = False
    return fact


def _make_way(signer: Actor, verdict: Verdict, fact: Fact) -> None:
    """Retire what it evicts, and any expired fact that still holds its topic."""
    for evicted in verdict.evictions:
        versions.retire(signer, evicted, Retirement.EVICTED)
    if (candidate := verdict.candidate) and candidate.topic:
        in_slot = candidate.scope.facts.filter(topic=candidate.topic, retired_at=None)
        for expired in in_slot.exclude(pk=fact.pk):
            versions.retire(signer, expired, Retirement.EXPIRED)


def _set_words(fact: Fact, candidate: Fact, draft: Draft, *, is_reworded: bool) -> None:
    """New words bring their own provenance, and lose the approval of the old ones."""
    fact.take(candidate, Content.SETTINGS)
    if is_reworded:
        fact.take(candidate, (*Content.WORDS, *Content.PROVENANCE))
        for name, value in (draft.credit or {}).items():
            setattr(fact, name, value)
        fact.approver, fact.vouched = None, False


def _set_lifetime(
    actor: Actor, fact: Fact, draft: Draft, *, is_new: bool, is_reworded: bool
) -> None:
    has_time_left = not is_new and fact.expires_at > timezone.now()
    if draft.expires_at or not has_time_left or (is_reworded and not fact.expiry_is_persons):
        fact.expires_at = capacity.expiry(fact, draft.expires_at)
        fact.expiry_is_persons = actor.is_person and draft.expires_at is not None
    fact.confirmed_at, fact.retired_at, fact.retirement = timezone.now(), None, ""


def _save(
    signer: Actor, verdict: Verdict, fact: Fact, source: UUID | None, *, is_restored: bool
) -> None:
    details: dict[str, Any] = {
        "source": source,
        "origin": fact.origin,
        "evidence": fact.evidence,
        "type": fact.type,
    }
    if verdict.target:
        action = Action.FACT_RESTORED if is_restored else Action.FACT_UPDATED
        versions.save_version(signer, fact, action, **details)
    elif past := verdict.reading.draft.past:
        imported_history.save(signer, fact, past, **details)
    else:
        versions.save_version(signer, fact, Action.FACT_STORED, **details)


def _index(verdict: Verdict, fact: Fact, *, is_reworded: bool) -> None:
    index = verdict.reading.index_for(fact)
    if not is_reworded:  # Its counts stay, except the two that would retire it again at once.
        index.save(update_fields=["model", "sentence", "subject", "unused", "failures_in_a_row"])
    else:
        index.save(force_insert=not verdict.target)


def _close_same_proposals(actor: Actor, fact: Fact, candidate: Fact) -> None:
    for settled in proposing.same_proposals(actor, candidate):
        if fold(settled.text) == fold(fact.text):
            citations.hand_over(settled, fact)
        versions.close_proposal(actor, settled, ProposalStatus.SUPERSEDED)


def _end_lapsed_disputes(actor: Actor, draft: Draft) -> None:
    """The writer now says that both facts are true, which settles what it once disputed."""
    own = Dispute.objects.filter(proposal__author=actor.person, proposal__agent=actor.agent)
    own.filter(fact__in=draft.coexists_with, proposal__lapses_at__lte=timezone.now()).delete()
