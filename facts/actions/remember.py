"""Writing a fact. The API, MCP and the pages each build a `Draft` and call `remember`."""

from dataclasses import asdict, replace
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from accounts.access import identity
from accounts.actor import Actor
from accounts.modes import allowance
from audit import chain
from audit.models import as_json
from audit.vocabulary import Action
from conversations.actions import traces
from facts import gate, unlocked
from facts.actions import storing, versions
from facts.drafts import Draft, Outcome, Previous, Result
from facts.erasure import citations
from facts.gate import Reading, Verdict, capacity
from facts.models import Content, Dispute, Fact, Proposal
from facts.reasons import Reason, on_record
from facts.review import proposing


def remember(actor: Actor, draft: Draft) -> Outcome:
    """Put a draft through the gate, then store it, queue it as a proposal or record its refusal.

    A refusal is an outcome, not an exception.
    """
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
        evicted=() if verdict.result == Result.HELD else verdict.evictions,
    )


def carry_out(actor: Actor, verdict: Verdict) -> Outcome:
    """Act on a verdict. Call it in the same `chain.writing` block as `gate.decide`."""
    match verdict.result:
        case Result.REFUSED:
            return refuse(actor, verdict)
        case Result.HELD:
            return save_proposal(actor, verdict)
        case Result.UNCHANGED:
            return _leave_unchanged(actor, verdict)
    outcome = store(actor, verdict)
    if verdict.target and verdict.cited.turn:  # If its words stay, so does their first source.
        citations.record(verdict.cited.turn, fact=verdict.target)
    # A person's own write is never held, so what it contradicts is put up for a second look.
    Dispute.objects.bulk_create(
        Dispute(fact=fact, raised_by=outcome.fact) for fact in verdict.conflicts
    )
    return outcome


def refuse(actor: Actor, verdict: Verdict) -> Outcome:
    """Record a refusal's codes in the chain. None of the text is kept."""
    codes = _recorded(verdict.reasons)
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
    if verdict.cited.turn and "sensitive" in codes:
        traces.mark_sensitive(verdict.cited.turn)
    return Outcome(Result.REFUSED, verdict.reasons, conflicts=verdict.conflicts)


def store(actor: Actor, verdict: Verdict, *, approver: Actor | None = None) -> Outcome:
    """Write what the gate has passed, and say what became of it."""
    target, asked = verdict.target, verdict.reading.draft.expires_at
    previous = Previous(target.pk, target.text, target.version, target.is_live) if target else None
    _save_new_scope(verdict)
    fact = storing.write(actor, verdict, approver, _source_id(actor, verdict))
    return Outcome(
        verdict.result,
        fact=fact,
        previous=previous,
        conflicts=verdict.conflicts,
        evicted=verdict.evictions,
        is_shortened=bool(asked and fact.expires_at < asked),
    )


def _leave_unchanged(actor: Actor, verdict: Verdict) -> Outcome:
    fact, turn = verdict.target, verdict.cited.turn
    if fact and turn:
        citations.record(turn, fact=fact)
    if fact and verdict.renews:
        _renew(actor, fact, verdict)
    return Outcome(Result.UNCHANGED, verdict.reasons, fact=fact)


def _renew(actor: Actor, fact: Fact, verdict: Verdict) -> None:
    """A restatement keeps a fact alive. It makes no version, as nothing that it says changes."""
    draft, restatement = verdict.reading.draft, verdict.candidate
    assert restatement is not None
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


def save_proposal(actor: Actor, verdict: Verdict, **dates: datetime) -> Outcome:
    """Queue the write as a proposal. An import passes its own `created_at` and `lapses_at`."""
    candidate, draft = _save_new_scope(verdict), verdict.reading.draft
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
    if verdict.cited.turn:
        citations.record(verdict.cited.turn, proposal=queued)
    if proposing.dispute(queued, verdict.conflicts) and queued is not proposal:
        queued.version += 1  # Approving it now does more than it did.
        queued.save(update_fields=["version"])
    return Outcome(Result.HELD, verdict.reasons, proposal=queued, conflicts=verdict.conflicts)


def _save_new_scope(verdict: Verdict) -> Fact:
    """Return the fact to be written. If it is a person's first with an agent, save their scope."""
    assert verdict.candidate is not None
    if verdict.candidate.scope._state.adding:
        verdict.candidate.scope.save()
    return verdict.candidate


def _recorded(reasons: tuple[Reason, ...]) -> list[str]:
    return list(dict.fromkeys(on_record(reason.code) for reason in reasons))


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
            reasons=_recorded(outcome.reasons),
            fact=outcome.fact and outcome.fact.pk,
            proposal=outcome.proposal and outcome.proposal.pk,
        )
