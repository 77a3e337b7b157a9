"""Acting out a sample tenant's past few weeks, through the same actions as real use."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any
from unittest import mock

from accounts.access import identity
from accounts.actions import people, scopes
from accounts.actor import Actor
from accounts.models import Agent, Person, Role, ScopeKind
from audit.vocabulary import Via
from conversations.actions import sessions
from conversations.models import TurnRole
from conversations.redaction import Redacted
from facts.actions.remember import remember
from facts.drafts import Draft, Outcome, Source
from facts.models import Fact
from facts.recall import feedback
from facts.recall.recall import Question, recall
from facts.review import review

WEEKS_SHOWN = timedelta(days=27)


@dataclass
class Clock:
    """Stands in for `datetime` in `django.utils.timezone`. It ticks on every reading."""

    end: datetime = field(default_factory=lambda: datetime.now(UTC))
    behind: timedelta = WEEKS_SHOWN

    def now(self, tz: Any) -> datetime:
        self.behind -= timedelta(seconds=1)
        return self.end - max(self.behind, timedelta())


@contextmanager
def in_the_past() -> Iterator[Clock]:
    """Date what is done weeks back, so that there is a history. Only before serving begins."""
    with mock.patch("django.utils.timezone.datetime", Clock()) as clock:
        yield clock


@dataclass
class Stage:
    app: Actor
    clock: Clock
    questions: Sequence[tuple[str, str, str]] = ()  # Person, agent and query: everyday traffic.
    luck: random.Random = field(default_factory=lambda: random.Random(1))

    def person(self, user: str) -> Person:
        return people.mention(self.app, user)

    def agent(self, name: str) -> Agent:
        return self.app.tenant.agents.get(name=name)

    def at(self, via: Via, user: str) -> Actor:
        return identity.acting_as(self.app.tenant, via, self.person(user), None)

    def working_for(self, user: str, agent: str) -> Actor:
        return identity.acting_as(self.app.tenant, Via.API, self.person(user), self.agent(agent))

    def scope(self, name: str, kind: ScopeKind, writers: list[str], **members: Role) -> None:
        scopes.put_scope(
            self.app,
            name,
            kind,
            members=members,
            agents={self.agent(agent): Role.WRITER for agent in writers},
        )

    def days_ago(self, days: float) -> None:
        """Let time pass, with each day's recalls."""
        goal = timedelta(days=days)
        while self.clock.behind > goal:
            self.clock.behind = max(self.clock.behind - timedelta(days=1), goal)
            for question in self.luck.sample(self.questions, self.luck.randint(1, 4)):
                self.ask(*question)

    def ask(self, user: str, agent: str, query: str, conversation: str = "") -> None:
        actor = self.working_for(user, agent)
        projects = actor.tenant.scopes.filter(kind=ScopeKind.PROJECT).values_list("name", flat=True)
        found = recall(actor, Question(query, scopes=tuple(projects), conversation=conversation))
        if found.id:
            used = found.facts[: self.luck.choice((0, 1, 1, 2, 2))]
            feedback.report_used(actor, found.id, [fact.id for fact in used])

    def talk(self, user: str, agent: str, conversation: str) -> "Talk":
        return Talk(self, user, self.working_for(user, agent), conversation)

    def propose(self, user: str, agent: str, text: str, **fields: Any) -> Outcome:
        """A write from a run, with only the agent's word for it."""
        fields.setdefault("source", Source(run=f"run-{self.luck.randrange(1000, 10000)}"))
        return remember(self.working_for(user, agent), Draft(text, **fields))

    def approve(self, user: str, outcome: Outcome) -> Fact | None:
        """The fact, approved if it was held, as every write is without the sentence model."""
        if (proposal := outcome.proposal) is None:
            return outcome.fact
        actor = self.at(Via.PORTAL if proposal.scope.is_personal else Via.REVIEW, user)
        return review.approve(actor, proposal.pk, version=proposal.version, keep_both=True).fact

    def reject(self, user: str, outcome: Outcome, note: str) -> None:
        if outcome.proposal:
            review.reject(self.at(Via.REVIEW, user), outcome.proposal.pk, note=note)


@dataclass
class Talk:
    """One conversation between a person and an agent."""

    stage: Stage
    user: str
    actor: Actor
    name: str
    last_said: Source = field(default_factory=Source)

    def exchange(self, said: str, reply: str) -> None:
        turn = self._add(TurnRole.USER, said)
        self.last_said = Source(self.name, turn, quote=said)
        self.stage.ask(self.user, self.actor.require_agent().name, said, self.name)
        self._add(TurnRole.ASSISTANT, reply)

    def propose(self, text: str, **fields: Any) -> Outcome:
        """A write that cites what the person last said."""
        return remember(self.actor, Draft(text, source=self.last_said, **fields))

    def learn(self, text: str, **fields: Any) -> Fact | None:
        return self.stage.approve(self.user, self.propose(text, **fields))

    def summarise(self, summary: str) -> None:
        turns = sessions.read(self.actor, self.name).conversation.turn_count
        sessions.put_summary(self.actor, self.name, Redacted.of(summary), turns)

    def _add(self, role: TurnRole, text: str) -> int:
        session = sessions.add_turn(self.actor, self.name, role, Redacted.of(text))
        return session.conversation.turn_count
