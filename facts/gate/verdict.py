"""The gate's decision. It reads the database and changes nothing, so a dry run is the real one."""

from dataclasses import dataclass, replace

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Role
from conversations.access import Citation
from facts.drafts import Draft, Result
from facts.gate import approval, capacity, conflicts, consent, safety
from facts.gate.comparison_rows import ComparisonRow
from facts.gate.reading import Reading, cite
from facts.gate.target import Place, place
from facts.models import Content, Evidence, Fact, Proposal
from facts.reasons import Reason

# An approver's own word stands in for these.
_WAIVED_BY_APPROVAL = ("unsupported", "unchecked", "erased", "copied_from_other_scope")


@dataclass(frozen=True)
class Verdict:
    result: Result
    reasons: tuple[Reason, ...]
    reading: Reading
    cited: Citation
    candidate: Fact | None = None  # Unsaved: the fact as it would stand.
    target: Fact | None = None  # The fact that it changes or restates.
    conflicts: tuple[Fact, ...] = ()
    evictions: tuple[Fact, ...] = ()
    renews: bool = False


def decide(actor: Actor, reading: Reading, *, approver: Actor | None = None) -> Verdict:
    draft = reading.draft
    cited = cite(actor, draft.source.conversation or draft.source.run, draft.source.turn)
    refused = Verdict(Result.REFUSED, (), reading, cited)
    # Consent comes first and alone: while memory is paused, a refusal reveals nothing of it.
    correcting = actor.is_person and draft.replaces
    if not correcting and (no := tuple(consent.consent_refusals(actor, reading, cited))):
        return replace(refused, reasons=no)

    persons_role = Role.REVIEWER if approver else Role.MANAGER
    where = place(actor, draft, persons_role if actor.is_person else Role.WRITER)
    evidence = consent.establish(actor, reading, cited)
    candidate = _candidate(actor, draft, where, cited, evidence)
    weighed = safety.weigh(reading, actor.tenant.policy, is_instruction=candidate.is_instruction)
    echoes = conflicts.echoed(actor, candidate, reading, where)
    refusals = [
        *(() if where.is_writable else [Reason("scope_not_writable", "scope")]),
        *weighed.refusals,
        *consent.evidence_refusals(actor, reading, cited, evidence),
        *conflicts.replay_refusals(actor, candidate, where, echoes),
    ]
    if no := tuple(r for r in refusals if not (approver and r.code in _WAIVED_BY_APPROVAL)):
        return replace(refused, reasons=no, candidate=candidate)

    if not approver and _newer_is_waiting(actor, candidate, draft, cited):
        kept = (Reason("newer_value_kept", "topic"),)
        return replace(refused, result=Result.UNCHANGED, reasons=kept, target=where.target)

    like = conflicts.compare(candidate, reading, where)
    if like.restated:
        where = replace(where, scope=like.restated.scope, target=like.restated)
        candidate = _candidate(actor, draft, where, cited, evidence)
        candidate.take(like.restated, (*Content.WORDS, "type"))
    passed = replace(refused, candidate=candidate, target=where.target, conflicts=like.conflicts)
    doubts = (*weighed.holds, *consent.evidence_doubts(reading, evidence))
    return _changing_nothing(actor, passed, where, echoes, approver) or _changing(
        actor, passed, where, doubts, approver
    )


def decide_out_of_use(actor: Actor, reading: Reading) -> Verdict:
    """For an imported retired fact or earlier version. It is not recalled: only refusals apply."""
    draft, cited = reading.draft, Citation()
    where = place(actor, replace(draft, topic=None), Role.WRITER)
    candidate = _candidate(actor, draft, where, cited, Evidence.IMPORTED)
    weighed = safety.weigh(reading, actor.tenant.policy, is_instruction=candidate.is_instruction)
    refusals = (
        *consent.consent_refusals(actor, reading, cited),
        *weighed.refusals,
        *consent.evidence_refusals(actor, reading, cited, Evidence.IMPORTED),
        *conflicts.replay_refusals(actor, candidate, where, []),
    )
    result = Result.REFUSED if refusals else Result.STORED
    return Verdict(result, refusals, reading, cited, candidate)


def _changing_nothing(
    actor: Actor,
    verdict: Verdict,
    where: Place,
    echoes: list[ComparisonRow],
    approver: Actor | None,
) -> Verdict | None:
    target, candidate, draft = where.target, verdict.candidate, verdict.reading.draft
    if not (candidate and target and target.is_live):
        return None
    unchanged = replace(verdict, result=Result.UNCHANGED, conflicts=())
    if not candidate.differs(target, (*Content.WORDS, *Content.SETTINGS)):
        if approver or (draft.replaces and draft.expires_at):
            return None
        # An agent cannot keep alive what only a reviewer could have let in.
        unreviewed = any(approval.holds(actor, candidate, replace(where, target=None)))
        return replace(
            unchanged,
            reasons=(Reason("already_known"),),
            renews=not unreviewed and all(echo.id != target.pk for echo in echoes),
        )
    if draft.topic and not draft.replaces and _is_older(candidate, target, verdict.cited):
        return replace(unchanged, reasons=(Reason("newer_value_kept", "topic"),))
    return None


def _changing(
    actor: Actor, verdict: Verdict, where: Place, doubts: tuple[Reason, ...], approver: Actor | None
) -> Verdict:
    assert verdict.candidate is not None
    holds = list(approval.holds(actor, verdict.candidate, where))
    if holds or not actor.is_person:
        holds += [*doubts, *([Reason("conflict")] if verdict.conflicts else [])]
    past = verdict.reading.draft.past
    # An approval given elsewhere covers the words, and not what they would do to a fact here.
    if approver or (past and past.was_approved and not (where.target or verdict.conflicts)):
        holds = []
    evictions = capacity.evictions(verdict.candidate, where, verdict.conflicts if holds else ())
    if evictions is None:
        return replace(verdict, reasons=(Reason("full", "scope"),))
    if not holds:
        result = Result.UPDATED if where.target else Result.STORED
        return replace(verdict, result=result, evictions=evictions)
    if actor.autonomous:
        return replace(verdict, reasons=(Reason("needs_approval"), *holds))
    return replace(verdict, result=Result.HELD, reasons=tuple(holds))


def _candidate(
    actor: Actor, draft: Draft, where: Place, cited: Citation, evidence: Evidence
) -> Fact:
    source = draft.source
    named = source.conversation and actor.agent
    candidate = Fact(
        tenant=actor.tenant,
        scope=where.scope,
        text=draft.text,
        steps=list(draft.steps),
        pitfalls=list(draft.pitfalls),
        origin=draft.origin,
        evidence=evidence,
        said_at=draft.said_at or (cited.turn.created_at if cited.turn else timezone.now()),
        author=actor.person,
        agent=actor.agent,
        conversation_key=actor.private_id(source.conversation) if named else None,
        **{name: getattr(source, name) for name in Content.SOURCE},
    )
    if where.target:
        candidate.take(where.target, Content.SETTINGS)
    for name in Content.SETTINGS:
        if (value := getattr(draft, name)) is not None:
            setattr(candidate, name, value)
    return candidate


def _newer_is_waiting(actor: Actor, candidate: Fact, draft: Draft, cited: Citation) -> bool:
    """Whether the writer has a later value for this topic before its approvers."""
    if not draft.topic or draft.replaces:
        return False
    own = actor.tenant.proposals.filter(Proposal.waiting(), author=actor.person, agent=actor.agent)
    rivals = own.filter(scope=candidate.scope.pk, topic=draft.topic).exclude(text=draft.text)
    return any(_is_older(candidate, rival, cited) for rival in rivals)


def _is_older(candidate: Fact, target: Content, cited: Citation) -> bool:
    if cited.turn and candidate.said_at > target.said_at:
        return False  # Turns count from one again once retention has removed their conversation.
    same_conversation = candidate.conversation_key == target.conversation_key
    if same_conversation and candidate.turn and target.turn:
        return candidate.turn < target.turn
    return candidate.said_at < target.said_at
