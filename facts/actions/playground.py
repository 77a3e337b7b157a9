"""Trying the gate and recall on sample text. No one's memory is read, and nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import uuid4

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import PERSONAL, Agent, Person, User
from audit.vocabulary import Via
from facts.actions.remember import dry_run
from facts.drafts import Draft, Outcome
from facts.models import FactType, Origin
from facts.reader import reader
from facts.recall import prompt
from facts.recall.prompt import Recalled
from facts.recall.recall import DEFAULT_LIMIT
from sentences.rank import Match, rank


@dataclass(frozen=True)
class TrialRecall:
    recalled: list[tuple[str, Match]]
    left_out: list[str]
    prompt: str


def try_gate(actor: Actor, draft: Draft, agent: Agent | None = None) -> Outcome:
    """What an agent would be told, writing for a newcomer under the tenant's policy."""
    actor.require_admin()
    newcomer = Person(user=User(), tenant=actor.tenant)
    agent = agent or Agent(user=User(), tenant=actor.tenant, memory=True)
    return dry_run(Actor(actor.tenant, Via.API, newcomer, agent), draft)


def try_recall(actor: Actor, query: str, samples: Sequence[str]) -> TrialRecall:
    """What the query would recall from a memory that held just these facts."""
    actor.require_admin()
    read = reader()
    matches = rank(read.models, query, [read.read(text) for text in samples])
    recalled = [(samples[match.index], match) for match in matches[:DEFAULT_LIMIT]]
    texts = [text for text, _match in recalled]
    return TrialRecall(
        recalled,
        [text for text in samples if text not in texts],
        prompt.render([_as_recalled(text) for text in texts], [], {}),
    )


def _as_recalled(text: str) -> Recalled:
    now = timezone.now()
    return Recalled(
        id=uuid4(),
        text=text,
        type=FactType.PROFILE,
        scope=PERSONAL,
        scope_id=uuid4(),
        origin=Origin.STATED,
        version=1,
        expires_at=now,
        confirmed_at=now,
        disputed=False,
        always=False,
        standing_order=False,
        steps=(),
        pitfalls=(),
        subject=None,
    )
