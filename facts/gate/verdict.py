"""A write on its way through the gate, and what the gate decides about it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Role
from conversations.access import Citation
from facts.drafts import Result
from facts.gate import copying, evidence, removed, target
from facts.gate.comparison_rows import ComparisonRow
from facts.gate.reading import Reading, cite
from facts.gate.safety import Safety, weigh
from facts.models import Content, Fact
from facts.reasons import Reason


@dataclass(frozen=True)
class Verdict:
    result: Result
    reasons: tuple[Reason, ...]
    reading: Reading
    cited: Citation
    candidate: Fact | None = None  # Unsaved: the fact as it would stand.
    target: Fact | None = None  # The fact that it changes or restates.
    conflicts: tuple[Fact, ...] = ()
    evictions: tuple[Fact, ...] = ()  # What storing it would retire, to make room.
    renews: bool = False  # For an unchanged fact: its expiry is to be put off.

    def refused(self, *reasons: Reason) -> "Verdict":
        return replace(self, result=Result.REFUSED, reasons=reasons, evictions=())


class Write:
    """What the steps know of one write. Each part is looked up when a step first needs it."""

    def __init__(self, actor: Actor, reading: Reading, approver: Actor | None = None) -> None:
        self.actor, self.reading, self.approver = actor, reading, approver
        self.draft = draft = reading.draft
        self.cited = cite(actor, draft.source.conversation or draft.source.run, draft.source.turn)
        self.evidence = evidence.grade(actor, reading, self.cited)
        self.conflicts: tuple[Fact, ...] = ()
        self.evictions: tuple[Fact, ...] = ()
        self.doubts: list[Reason] = []  # What earlier steps want a person to settle.

    @cached_property
    def place(self) -> target.Place:
        persons_role = Role.REVIEWER if self.approver else Role.MANAGER
        role = persons_role if self.actor.is_person else Role.WRITER
        return target.place(self.actor, self.draft, role)

    @cached_property
    def candidate(self) -> Fact:
        actor, draft, source, turn = self.actor, self.draft, self.draft.source, self.cited.turn
        named = source.conversation and actor.agent
        candidate = Fact(
            tenant=actor.tenant,
            scope=self.place.scope,
            text=draft.text,
            steps=list(draft.steps),
            pitfalls=list(draft.pitfalls),
            origin=draft.origin,
            evidence=self.evidence,
            said_at=draft.said_at or (turn.created_at if turn else timezone.now()),
            author=actor.person,
            agent=actor.agent,
            conversation_key=actor.private_id(source.conversation) if named else None,
            **{name: getattr(source, name) for name in Content.SOURCE},
        )
        if self.place.target:
            candidate.take(self.place.target, Content.SETTINGS)
        for name in Content.SETTINGS:
            if (value := getattr(draft, name)) is not None:
                setattr(candidate, name, value)
        return candidate

    @cached_property
    def safety(self) -> Safety:
        policy, is_instruction = self.actor.tenant.policy, self.candidate.is_instruction
        is_personal = self.place.scope.is_personal
        return weigh(self.reading, policy, is_instruction=is_instruction, is_personal=is_personal)

    def lacking_consent(self) -> list[Reason]:
        """A reason for each sensitive category that still needs its person's consent.

        Consent to a kept fact covers its person's rewordings, but not an agent's.
        """
        kept = self.place.target
        is_covered = kept and (
            self.actor.is_person or not self.candidate.differs(kept, Content.WORDS)
        )
        return self.safety.lacking_consent(kept if is_covered else None, self.draft.consented)

    @cached_property
    def echoes(self) -> list[ComparisonRow]:
        return copying.echoed(self.actor, self.reading, self.place)

    @cached_property
    def stopped(self) -> list[Fact]:
        return removed.stopped_facts(self.actor, self.place.scope)

    @property
    def restates_its_target(self) -> bool:
        kept = self.place.target
        return bool(kept and kept.is_live and not self.candidate.differs(kept, Content.WORDS))

    def restate(self, restated: Fact) -> None:
        """Make that fact the target, and take its wording in place of the draft's."""
        self.place = replace(self.place, scope=restated.scope, target=restated)
        del self.candidate
        self.candidate.take(restated, (*Content.WORDS, "type"))

    def verdict(self, result: Result, reasons: Iterable[Reason] = ()) -> Verdict:
        changes = result != Result.UNCHANGED
        return Verdict(
            result,
            tuple(reasons),
            self.reading,
            self.cited,
            self.candidate,
            self.place.target,
            self.conflicts if changes else (),
            self.evictions,
        )

    def refusal(self, reasons: Iterable[Reason]) -> Verdict | None:
        """A refusal that names no kept fact, or None if there are no reasons."""
        if found := tuple(reasons):
            return Verdict(Result.REFUSED, found, self.reading, self.cited, self.candidate)
        return None
