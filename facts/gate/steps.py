"""The gate's decision, step by step. It changes nothing, so a dry run is the real thing.

A step returns a verdict, which ends the matter, or None, which passes the write to the next.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from accounts.actor import Actor
from facts.drafts import Result
from facts.gate import approval, capacity, conflicts, copying, grounds, removed
from facts.gate.reading import Reading
from facts.gate.verdict import Verdict, Write
from facts.models import Content, Evidence, Proposal
from facts.reasons import Reason

Step = Callable[[Write], Verdict | None]

# An approver's own word stands in for evidence.
_WAIVED_BY_APPROVAL = ("unsupported", "unchecked")


def decide(actor: Actor, reading: Reading, *, approver: Actor | None = None) -> Verdict:
    return take_steps(
        Write(actor, reading, approver),
        [
            refuse_what_may_not_be_learned,
            refuse_what_is_unfit,
            yield_to_a_newer_proposal,
            compare_with_kept_facts,
            refuse_what_was_removed,
            refuse_a_copy_from_another_scope,
            leave_a_known_fact_unchanged,
            yield_to_a_newer_fact,
            refuse_an_approval_without_consent,
            make_room,
            hold_for_approval,
        ],
    )


def take_steps(write: Write, steps: Iterable[Step]) -> Verdict:
    """A write that no step stops is stored."""
    for step in steps:
        if verdict := step(write):
            return verdict
    return write.verdict(Result.UPDATED if write.place.target else Result.STORED)


def refuse_what_may_not_be_learned(write: Write) -> Verdict | None:
    """It comes first and alone: while memory is paused, a refusal reveals nothing of it."""
    is_correction = write.actor.is_person and write.draft.replaces
    reasons = tuple(grounds.learning_refusals(write.actor, write.reading, write.cited))
    if reasons and not is_correction:
        return Verdict(Result.REFUSED, reasons, write.reading, write.cited)
    return None


def refuse_what_is_unfit(write: Write) -> Verdict | None:
    """The writer must have the right, the words must be safe, and the evidence good enough."""
    reasons = [
        *(() if write.place.is_writable else [Reason("scope_not_writable", "scope")]),
        *write.weighed.refusals,
        *grounds.evidence_refusals(write.actor, write.reading, write.cited, write.evidence),
    ]
    write.doubts += [*write.weighed.holds, *grounds.evidence_doubts(write.reading, write.evidence)]
    waived = _WAIVED_BY_APPROVAL if write.approver else ()
    return write.refusal(reason for reason in reasons if reason.code not in waived)


def yield_to_a_newer_proposal(write: Write) -> Verdict | None:
    """The writer may already have a later value for this topic before its approvers."""
    actor, draft = write.actor, write.draft
    if write.approver or draft.replaces or not draft.topic:
        return None
    own = actor.tenant.proposals.filter(Proposal.waiting(), author=actor.person, agent=actor.agent)
    rivals = own.filter(scope=write.place.scope.pk, topic=draft.topic).exclude(text=draft.text)
    return _newer_value_kept(write, rivals)


def compare_with_kept_facts(write: Write) -> None:
    """Note what it contradicts. If it restates a fact, it becomes a write to that fact."""
    comparison = conflicts.compare(write.candidate, write.reading, write.place)
    write.conflicts = comparison.conflicts
    if comparison.restated:
        write.aim_at(comparison.restated)


def refuse_what_was_removed(write: Write) -> Verdict | None:
    if not _is_agents_new_claim(write):
        return None
    reason = removed.reason(write.actor, write.candidate, write.reading, write.cited, write.stopped)
    return _refuse_or_doubt(write, reason)


def refuse_a_copy_from_another_scope(write: Write) -> Verdict | None:
    if not _is_agents_new_claim(write):
        return None
    reason = copying.reason(write.actor, write.reading, write.cited, write.place, write.echoes)
    return _refuse_or_doubt(write, reason)


def leave_a_known_fact_unchanged(write: Write) -> Verdict | None:
    """It is renewed, unless the agent only repeats a recall or could not have stored it alone."""
    kept, draft = write.place.target, write.draft
    if not (kept and write.restates_its_target) or write.candidate.differs(kept, Content.SETTINGS):
        return None
    if write.approver or (draft.replaces and draft.expires_at):
        return None
    needs_review = any(
        approval.holds(write.actor, write.candidate, replace(write.place, target=None))
    )
    is_echo = write.evidence != Evidence.CHECKED and any(e.id == kept.pk for e in write.echoes)
    verdict = write.verdict(Result.UNCHANGED, [Reason("already_known")])
    return replace(verdict, renews=not (needs_review or is_echo))


def yield_to_a_newer_fact(write: Write) -> Verdict | None:
    """A slow write from an older turn leaves the topic's later value in place."""
    kept, draft = write.place.target, write.draft
    if not (kept and kept.is_live and draft.topic) or draft.replaces:
        return None
    is_another_value = write.candidate.differs(kept, (*Content.WORDS, *Content.SETTINGS))
    return _newer_value_kept(write, [kept]) if is_another_value else None


def refuse_an_approval_without_consent(write: Write) -> Verdict | None:
    """Approving a fact is not consenting to its sensitive category."""
    return refuse_what_lacks_consent(write) if write.approver else None


def refuse_what_lacks_consent(write: Write) -> Verdict | None:
    return write.refusal(write.lacking_consent())


def make_room(write: Write) -> Verdict | None:
    """Choose the facts to retire if the scope is full. Approval would replace its conflicts."""
    leaving = write.conflicts if _holds(write) else ()
    evictions = capacity.evictions(write.candidate, write.place, leaving)
    if evictions is None:
        return write.verdict(Result.REFUSED, [Reason("full", "scope")])
    write.evictions = evictions
    return None


def hold_for_approval(write: Write) -> Verdict | None:
    """An autonomous run has nobody to ask, so it is refused instead."""
    if not (holds := _holds(write)):
        return None
    verdict = write.verdict(Result.HELD, holds)
    return verdict.refused(Reason("needs_approval"), *holds) if write.actor.autonomous else verdict


def _holds(write: Write) -> list[Reason]:
    """A person's own write is held only by its scope's rules, or for their consent."""
    if write.approver:
        return []
    holds = [*write.lacking_consent(), *approval.holds(write.actor, write.candidate, write.place)]
    if holds or not write.actor.is_person:
        holds += [*write.doubts, *([Reason("conflict")] if write.conflicts else [])]
    return holds


def _is_agents_new_claim(write: Write) -> bool:
    return bool(write.actor.agent) and not (write.approver or write.restates_its_target)


def _refuse_or_doubt(write: Write, reason: Reason | None) -> Verdict | None:
    if reason and reason.doubtful:
        write.doubts.append(reason)
        return None
    return write.refusal([reason] if reason else [])


def _newer_value_kept(write: Write, rivals: Iterable[Content]) -> Verdict | None:
    if any(_is_older(write, rival) for rival in rivals):
        return write.verdict(Result.UNCHANGED, [Reason("newer_value_kept", "topic")])
    return None


def _is_older(write: Write, rival: Content) -> bool:
    candidate = write.candidate
    if write.cited.turn and candidate.said_at > rival.said_at:
        return False  # Turns count from one again once retention has removed their conversation.
    same_conversation = candidate.conversation_key == rival.conversation_key
    if same_conversation and candidate.turn and rival.turn:
        return candidate.turn < rival.turn
    return candidate.said_at < rival.said_at
