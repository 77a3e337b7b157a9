"""The one way in. Every door builds a draft and comes here."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.access import identity
from accounts.actor import Actor
from accounts.modes import allowance
from audit import chain
from audit.models import as_json
from audit.vocabulary import Action
from conversations.actions import traces
from database import rows
from facts import gate, unlocked
from facts.actions import imported_history, versions
from facts.drafts import Draft, Outcome, Previous, Result
from facts.gate import Reading, Verdict, capacity
from facts.models import Content, Dispute, Fact, Proposal, ProposalStatus, Retirement
from facts.reasons import Reason
from facts.review import proposing
from sentences.concerns import SENSITIVE


def remember(actor: Actor, draft: Draft) -> Outcome:
    return remember_read(actor, gate.read(actor, draft))


def remember_read(actor: Actor, reading: Reading) -> Outcome:
    """The second half of `remember`, for a caller with more to do in the same transaction."""
    return unlocked.retrying(lambda: _remember_locked(actor, reading))


def _remember_locked(actor: Actor, reading: Reading) -> Outcome:
    with chain.writing(actor):
        actor = identity.current(actor)
        verdict = gate.decide(actor, reading)
        outcome = carry_out(actor, verdict)
        _trace(actor, verdict, outcome)
        return outcome


def dry_run(actor: Actor, draft: Draft) -> Outcome:
    """What `remember` would answer. Nothing is stored or recorded."""
    verdict = gate.decide(actor, gate.read(actor, draft))
    return Outcome(
        verdict.result,
        verdict.reasons,
        fact=verdict.target,
        conflicts=verdict.conflicts,
        evicted=verdict.evictions,
    )


def carry_out(actor: Actor, verdict: Verdict) -> Outcome:
    """Do as the gate has decided. The caller has held the chain since before it decided."""
    match verdict.result:
        case Result.REFUSED:
            return refuse(actor, verdict)
        case Result.HELD:
            return hold(actor, verdict)
        case Result.UNCHANGED:
            if verdict.renews and verdict.target:
                _renew(actor, verdict.target, verdict)
            return Outcome(Result.UNCHANGED, verdict.reasons, fact=verdict.target)
    outcome = store(actor, verdict)
    # A person's own write is never held, so what it contradicts is put up for a second look.
    Dispute.objects.bulk_create(Dispute(fact=fact) for fact in verdict.conflicts)
    return outcome


def refuse(actor: Actor, verdict: Verdict) -> Outcome:
    codes = [reason.code for reason in verdict.reasons]
    scope = verdict.candidate.scope if verdict.candidate else None
    chain.record(
        actor,
        Action.FACT_REFUSED,
        subject=actor.author_ids.person,
        scope=scope.pk if scope and not scope._state.adding else None,
        source=_source_id(actor, verdict),
        reason=codes[0],
        reasons=codes,
    )
    if verdict.cited.turn and SENSITIVE.intersection(codes):
        traces.mark_sensitive(verdict.cited.turn)
    return Outcome(Result.REFUSED, verdict.reasons, conflicts=verdict.conflicts)


def store(actor: Actor, verdict: Verdict, *, approver: Actor | None = None) -> Outcome:
    """Write what the gate has passed: a new fact, or a new version of its target."""
    candidate, target, draft = _candidate(verdict), verdict.target, verdict.reading.draft
    signer = approver or actor
    previous = Previous(target.pk, target.text, target.version, target.is_live) if target else None
    fact = target or candidate
    revived = target is not None and not target.is_live
    reworded = target is None or candidate.differs(target, Content.WORDS)
    for evicted in verdict.evictions:
        versions.retire(signer, evicted, Retirement.EVICTED)

    if candidate.topic:  # An expired fact holds its slot until someone retires it.
        in_slot = candidate.scope.facts.filter(topic=candidate.topic, retired_at=None)
        for expired in in_slot.exclude(pk=fact.pk):
            versions.retire(signer, expired, Retirement.EXPIRED)

    fact.take(candidate, Content.SETTINGS)
    if reworded:
        fact.take(candidate, (*Content.WORDS, *Content.PROVENANCE))
        for name, value in (draft.credit or {}).items():
            setattr(fact, name, value)
        fact.approver, fact.vouched = None, False
    has_time_left = target is not None and target.expires_at > timezone.now()
    if draft.expires_at or not has_time_left or (reworded and not fact.expiry_is_persons):
        fact.expires_at = capacity.expiry(candidate, draft.expires_at)
        fact.expiry_is_persons = actor.is_person and draft.expires_at is not None
    if approver:
        fact.approver = approver.person
    fact.vouched |= signer.is_person
    fact.confirmed_at, fact.retired_at, fact.retirement = timezone.now(), None, ""

    details: dict[str, Any] = {
        "source": _source_id(actor, verdict),
        "origin": fact.origin,
        "evidence": fact.evidence,
        "type": fact.type,
    }
    if target:
        action = Action.FACT_RESTORED if revived and not reworded else Action.FACT_UPDATED
        versions.save_version(signer, fact, action, **details)
    elif draft.past:
        imported_history.save(signer, fact, draft.past, **details)
    else:
        versions.save_version(signer, fact, Action.FACT_STORED, **details)
    if reworded or revived:
        index = verdict.reading.index_for(fact)
        if not reworded:  # It keeps its record, less the streaks that would retire it again.
            index.save(update_fields=["model", "sentence", "unused", "failures_in_a_row"])
        elif target:
            index.save()
        else:
            rows.insert(index)
    for settled in proposing.same_proposals(actor, candidate):
        versions.close_proposal(actor, settled, ProposalStatus.SUPERSEDED)
    if revived:  # The server's question, whether to put a failing procedure back, is answered.
        asked = fact.proposals.filter(status=ProposalStatus.PENDING, author=None, agent=None)
        versions.close_proposals(signer, asked, ProposalStatus.SUPERSEDED)
    if draft.coexists_with and not approver:
        lapsed = Dispute.objects.filter(proposal__author=actor.person, proposal__agent=actor.agent)
        lapsed.filter(
            fact__in=draft.coexists_with, proposal__lapses_at__lte=timezone.now()
        ).delete()
    if target and reworded:
        versions.reopen_proposals(fact)
    if reworded:
        fact.disputed = False
    return Outcome(
        verdict.result,
        fact=fact,
        previous=previous,
        conflicts=verdict.conflicts,
        evicted=verdict.evictions,
        is_shortened=bool(draft.expires_at and fact.expires_at < draft.expires_at),
    )


def _renew(actor: Actor, fact: Fact, verdict: Verdict) -> None:
    """A restatement keeps a fact alive. It makes no version, as nothing that it says changes."""
    draft, restatement = verdict.reading.draft, _candidate(verdict)
    # So that a slow write from a turn in between is known to be older.
    fact.said_at = max(fact.said_at, restatement.said_at)
    if fact.turn and restatement.turn and fact.conversation_key == restatement.conversation_key:
        fact.turn = max(fact.turn, restatement.turn)
    if draft.expires_at and not (actor.agent and fact.is_protected):
        fact.expires_at = capacity.expiry(fact, draft.expires_at)
    elif not fact.expiry_is_persons:
        fact.expires_at = max(fact.expires_at, capacity.expiry(fact))
    fact.confirmed_at = timezone.now()
    actor.tenant.facts.filter(pk=fact.pk).update(
        **{name: getattr(fact, name) for name in ("expires_at", "confirmed_at", "said_at", "turn")}
    )
    versions.record(actor, fact, Action.FACT_RENEWED)


def hold(actor: Actor, verdict: Verdict, **dates: datetime) -> Outcome:
    """One that was already waiting elsewhere keeps its `created_at` and `lapses_at`."""
    candidate, draft = _candidate(verdict), verdict.reading.draft
    proposal = Proposal(
        tenant=actor.tenant,
        scope=candidate.scope,
        fact=verdict.target,
        expires_at=draft.expires_at,
        coexists_with=sorted(map(str, draft.coexists_with)),
        past=as_json(asdict(draft.past)) if draft.past else None,
        **dates,
    )
    proposal.take(candidate, (*Content.WORDS, *Content.SETTINGS, *Content.PROVENANCE))
    queued = proposing.enqueue(actor, proposal, verdict.reasons, source=_source_id(actor, verdict))
    if queued is None:
        return refuse(actor, replace(verdict, reasons=(Reason("queue_full"),)))
    if proposing.dispute(queued, verdict.conflicts) and queued is not proposal:
        queued.version += 1  # Approving it now does more than it did.
        queued.save(update_fields=["version"])
    return Outcome(Result.HELD, verdict.reasons, proposal=queued, conflicts=verdict.conflicts)


def _candidate(verdict: Verdict) -> Fact:
    """The fact to be written, its personal scope made if this is the first."""
    assert verdict.candidate is not None
    if verdict.candidate.scope._state.adding:
        verdict.candidate.scope.save()
    return verdict.candidate


def _source_id(actor: Actor, verdict: Verdict) -> UUID | None:
    source = verdict.reading.draft.source
    name = source.conversation or source.run
    if name and actor.agent and allowance(actor, *verdict.cited.modes).keeps:
        return actor.private_id(name)
    return None


def _trace(actor: Actor, verdict: Verdict, outcome: Outcome) -> None:
    run = verdict.reading.draft.source.run
    if run and _source_id(actor, verdict):
        traces.trace_write(
            actor,
            run,
            outcome=outcome.result,
            reasons=[reason.code for reason in outcome.reasons],
            fact=outcome.fact and outcome.fact.pk,
            proposal=outcome.proposal and outcome.proposal.pk,
        )
