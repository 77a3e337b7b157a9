"""The gate's rules, in the order in which they apply. None of them writes to the database.

Each step returns a verdict, which is final, or None, which passes the write to the next step.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from accounts.actor import Actor
from accounts.modes import allowance
from facts.drafts import Result
from facts.gate import approval, capacity, conflicts, copying, evidence, removed
from facts.gate.reading import Reading
from facts.gate.verdict import Verdict, Write
from facts.models import Content, Evidence, Proposal
from facts.reasons import Reason

Step = Callable[[Write], Verdict | None]

# A write that a person is approving needs no supporting turn.
_WAIVED_BY_APPROVAL = ("unsupported", "unchecked")


def decide(actor: Actor, reading: Reading, *, approver: Actor | None = None) -> Verdict:
    """Say what becomes of a write. With an `approver` it is never held, but can be refused."""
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
            ask_for_approval,
        ],
    )


def take_steps(write: Write, steps: Iterable[Step]) -> Verdict:
    """Return the first step's verdict. If no step gives one, the write is to be stored."""
    for step in steps:
        if verdict := step(write):
            return verdict
    return write.verdict(Result.UPDATED if write.place.target else Result.STORED)


def refuse_what_may_not_be_learned(write: Write) -> Verdict | None:
    """Refuse while memory is paused or off, and if the words were private, erased or confided.

    This step reads no kept fact, so a refusal during a pause reveals nothing of what is kept.
    """
    if write.actor.is_person and write.draft.replaces:
        return None  # A person can correct their facts even during a pause.
    if not (allowed := allowance(write.actor, *write.cited.modes)).learns:
        reason = Reason(allowed.limit)
    elif write.cited.is_gone:
        reason = Reason("turn_not_kept", "source.turn")
    elif write.reading.off_record:
        reason = Reason(write.reading.off_record)
    else:
        return None
    return Verdict(Result.REFUSED, (reason,), write.reading, write.cited)


def refuse_what_is_unfit(write: Write) -> Verdict | None:
    """Refuse a writer without the role, text that the policy forbids, and too little evidence.

    All the reasons are given together. What is only doubtful is noted for `ask_for_approval`.
    """
    reasons = [
        *(() if write.place.is_writable else [Reason("scope_not_writable", "scope")]),
        *write.safety.refusals,
        *evidence.refusals(write.actor, write.reading, write.cited, write.evidence),
    ]
    write.doubts += [*write.safety.doubts, *evidence.doubts(write.reading, write.evidence)]
    waived = _WAIVED_BY_APPROVAL if write.approver else ()
    return write.refusal(reason for reason in reasons if reason.code not in waived)


def yield_to_a_newer_proposal(write: Write) -> Verdict | None:
    """Change nothing if the writer has a proposal waiting with a later value for this topic."""
    actor, draft = write.actor, write.draft
    if write.approver or draft.replaces or not draft.topic:
        return None
    own = actor.tenant.proposals.filter(Proposal.waiting(), author=actor.person, agent=actor.agent)
    rivals = own.filter(scope=write.place.scope.pk, topic=draft.topic).exclude(text=draft.text)
    return _newer_value_kept(write, rivals)


def compare_with_kept_facts(write: Write) -> None:
    """Note the facts that it contradicts. If it restates a fact, make that fact its target."""
    comparison = conflicts.compare(write.candidate, write.reading, write.place)
    write.conflicts = comparison.conflicts
    if comparison.restated:
        write.restate(comparison.restated)


def refuse_what_was_removed(write: Write) -> Verdict | None:
    """Refuse an agent's write of what a person erased, stopped or rejected. In doubt, hold it."""
    if not _is_agents_new_claim(write):
        return None
    reason = removed.reason(write.actor, write.candidate, write.reading, write.cited, write.stopped)
    return _refuse_or_doubt(write, reason)


def refuse_a_copy_from_another_scope(write: Write) -> Verdict | None:
    """Refuse an agent's write of a fact that it read in another scope. In doubt, hold it."""
    if not _is_agents_new_claim(write):
        return None
    reason = copying.reason(write.actor, write.reading, write.cited, write.place, write.echoes)
    return _refuse_or_doubt(write, reason)


def leave_a_known_fact_unchanged(write: Write) -> Verdict | None:
    """Make no new version of a fact that is only said again, but renew its expiry.

    It is not renewed if the agent only repeats a recall, or would need approval to store it.
    """
    kept, draft = write.place.target, write.draft
    if not (kept and write.restates_its_target) or write.candidate.differs(kept, Content.SETTINGS):
        return None
    if write.approver or (draft.replaces and draft.expires_at):
        return None
    as_if_new = replace(write.place, target=None)
    needs_review = any(approval.reasons(write.actor, write.candidate, as_if_new))
    is_echo = write.evidence != Evidence.CHECKED and any(e.id == kept.pk for e in write.echoes)
    verdict = write.verdict(Result.UNCHANGED, [Reason("already_known")])
    return replace(verdict, renews=not (needs_review or is_echo))


def yield_to_a_newer_fact(write: Write) -> Verdict | None:
    """Change nothing if the topic already has a value from a later turn than this write's."""
    kept, draft = write.place.target, write.draft
    if not (kept and kept.is_live and draft.topic) or draft.replaces:
        return None
    is_another_value = write.candidate.differs(kept, (*Content.WORDS, *Content.SETTINGS))
    return _newer_value_kept(write, [kept]) if is_another_value else None


def refuse_an_approval_without_consent(write: Write) -> Verdict | None:
    """Refuse an approval of a sensitive fact unless its person also consented to the category."""
    return refuse_what_lacks_consent(write) if write.approver else None


def refuse_what_lacks_consent(write: Write) -> Verdict | None:
    return write.refusal(write.lacking_consent())


def make_room(write: Write) -> Verdict | None:
    """If the scope is full, choose the facts to retire. Refuse if too few of them may go."""
    # Approving a held write replaces the facts that it contradicts, which frees their places.
    leaving = write.conflicts if _reasons_to_ask(write) else ()
    evictions = capacity.evictions(write.candidate, write.place, leaving)
    if evictions is None:
        return write.verdict(Result.REFUSED, [Reason("full", "scope")])
    write.evictions = evictions
    return None


def ask_for_approval(write: Write) -> Verdict | None:
    """Hold a write that needs a person's approval. An autonomous run is refused instead."""
    if not (reasons := _reasons_to_ask(write)):
        return None
    held = write.verdict(Result.HELD, reasons)
    return held.refused(Reason("needs_approval"), *reasons) if write.actor.autonomous else held


def _reasons_to_ask(write: Write) -> list[Reason]:
    """A person's own write is held only by its scope's rules, or for their consent."""
    if write.approver:
        return []
    found = [*write.lacking_consent(), *approval.reasons(write.actor, write.candidate, write.place)]
    if found or not write.actor.is_person:
        found += [*write.doubts, *([Reason("conflict")] if write.conflicts else [])]
    return found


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
