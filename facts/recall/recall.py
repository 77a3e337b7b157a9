"""Giving an agent what fits its task, and recording what that was."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.access import identity
from accounts.actor import Actor
from accounts.models import PERSONAL, Agent
from accounts.modes import Allowance
from audit import recovery
from conversations.access import allowance_in, said_before
from facts.models import FactType, Origin, Recall
from facts.reader import reader
from facts.recall import prompt
from facts.recall.candidates import Candidates
from facts.recall.prompt import Recalled
from sentences.rank import Match, rank
from sentences.words import count_tokens

DEFAULT_LIMIT = 5
SUBJECT_LIMIT = 50
DEFAULT_BUDGET = 1500
EVERYTHING_BUDGET = 4000  # For an agent that is set to recall everything.
STABLE_SHARE = (
    0.75  # Of its budget, when not everything fits. The rest is for what a request needs.
)
ALWAYS_LIMIT = 5
PROCEDURE_LIMIT = 2
# Small beside the gaps between scores, so that they only settle near-ties.
CONFIRMED_BONUS = 0.01
RECENCY_BONUS = 0.01
RECENCY_HALF_LIFE_DAYS = 90


class Why(StrEnum):
    STANDING_ORDER = "standing_order"
    ALWAYS = "always"
    RELEVANT = "relevant"
    SUBJECT = "subject"
    ALL = "all"


WHY_EMPTY = {
    "memory_off": "Memory is switched off for this agent.",
    "agent_stopped": "An admin has stopped this agent.",
    "paused": "The person has paused memory.",
    "mode": "The mode of this token or conversation does not recall.",
    "nothing_kept": "Nothing is kept in the scopes that were searched.",
    "nothing_relevant": "Nothing that is kept fits this query.",
    "over_budget": "What fits this query does not fit the token budget.",
}


@dataclass(frozen=True)
class Question:
    query: str = ""
    hints: tuple[str, ...] = ()  # The task and the tools at hand, each searched like the query.
    earlier: tuple[str, ...] | None = None  # What the person said before. None: see the turns.
    subject: str = ""
    scopes: tuple[str, ...] = ()
    conversation: str = ""
    run: str = ""
    limit: int | None = None
    token_budget: int | None = None
    all: bool = False


@dataclass(frozen=True)
class Choice:
    item: Recalled
    why: Why
    match: Match | None = None


@dataclass(frozen=True)
class Recollection:
    id: UUID | None  # None in private mode, which leaves no record.
    choices: tuple[Choice, ...] = ()
    why_empty: str = ""
    left_out: int = 0  # For want of tokens.
    subjects: Counter[str] = field(default_factory=Counter)  # Of all the facts that were searched.
    budget: int | None = None

    @property
    def facts(self) -> list[Recalled]:
        return [c.item for c in self.choices if c.item.type != FactType.PROCEDURE]

    @property
    def procedures(self) -> list[Recalled]:
        return [c.item for c in self.choices if c.item.type == FactType.PROCEDURE]

    @property
    def subjects_left_out(self) -> dict[str, int]:
        others = self.subjects - Counter(fact.subject or "" for fact in self.facts)
        return dict(sorted(others.items()))

    @property
    def prompt(self) -> str:
        """It names the subjects that were left out, if the budget has room for that."""
        whole = prompt.render(self.facts, self.procedures, self.subjects_left_out)
        fits = self.budget is None or count_tokens(whole) <= self.budget
        return whole if fits else prompt.render(self.facts, self.procedures, {})


def recall(actor: Actor, question: Question) -> Recollection:
    actor.require_agent()
    allowed = allowance_in(actor, question.conversation)
    found = choose(actor, question, allowed)
    found = record(actor, question, found) if allowed.keeps else found
    return recall(identity.current(actor), question) if withdraw_if_erased(actor, found) else found


def choose(actor: Actor, question: Question, allowed: Allowance) -> Recollection:
    """What a recall would return: nothing, and why, unless the actor may recall now."""
    if not allowed.recalls:
        return Recollection(None, (), allowed.limit)
    named = (*actor.projects, *question.scopes)
    found = Candidates(actor, named)
    budget, unchosen = question.token_budget, 0
    if question.all:
        items = [item for item in found.items(question.subject) if item.scope in (PERSONAL, *named)]
        wanted = [Choice(item, Why.ALL) for item in items]
    elif gives_everything(actor, question):
        budget = budget or EVERYTHING_BUDGET
        wanted = _everything(actor, found, question, budget)
        unchosen = len(found) - len(wanted)
    else:
        budget = budget or DEFAULT_BUDGET
        wanted = list(_fitting(actor, found, question))
    choices = within(wanted, budget) if budget else wanted
    searched = found and not question.all
    why_empty = (
        "over_budget" if wanted or unchosen else "nothing_relevant" if searched else "nothing_kept"
    )
    return Recollection(
        None,
        tuple(choices),
        "" if choices else why_empty,
        left_out=unchosen + len(wanted) - len(choices),
        subjects=found.subjects(),
        budget=budget,
    )


def gives_everything(actor: Actor, question: Question) -> bool:
    is_plain = not (question.all or question.subject)
    return is_plain and actor.require_agent().recall == Agent.Recall.ALL


def record(actor: Actor, question: Question, found: Recollection) -> Recollection:
    row = Recall(
        tenant_id=actor.tenant.pk,
        person_id=actor.person.pk if actor.person else None,
        agent_id=actor.require_agent().pk,
        conversation_id=actor.private_id(question.conversation) if question.conversation else None,
        run_id=actor.private_id(question.run) if question.run else None,
        items=[_traced(choice) for choice in found.choices],
        why_empty=found.why_empty,
    )
    row.save(force_insert=True)
    return replace(found, id=row.pk)


def withdraw_if_erased(actor: Actor, recorded: Recollection) -> bool:
    """Whether an erasure took one of these facts too late to have seen their record."""
    given = {choice.item.id for choice in recorded.choices}
    if not (given and recovery.catch_up(actor.tenant.chain)):
        return False
    if actor.tenant.facts.filter(pk__in=given).count() == len(given):
        return False
    if recorded.id:
        actor.tenant.recalls.filter(pk=recorded.id).delete()
    return True


def _everything(actor: Actor, found: Candidates, question: Question, budget: int) -> list[Choice]:
    """Those that are given whatever the query come first, so that a prompt cache can hold them."""
    items = sorted(found.items(), key=lambda item: (not item.standing_order, not item.always))
    every = [Choice(item, Why.STANDING_ORDER if item.standing_order else Why.ALL) for item in items]
    if len(within(every, budget)) == len(every):
        return every
    stable = within(every, int(budget * STABLE_SHARE))
    given = {choice.item.id for choice in stable}
    needed = [choice for choice in _ranked(actor, found, question) if choice.item.id not in given]
    return stable + needed[: question.limit or DEFAULT_LIMIT]


def _fitting(actor: Actor, found: Candidates, question: Question) -> Iterator[Choice]:
    special = [found.item(at) for at in found.always_given()]
    # In an order that does not change between turns, for the sake of prompt caches.
    orders = sorted((item for item in special if item.standing_order), key=lambda item: item.id)
    always = _newest_first(item for item in special if not item.standing_order)[:ALWAYS_LIMIT]
    yield from (Choice(item, Why.STANDING_ORDER) for item in orders)
    yield from (Choice(item, Why.ALWAYS) for item in always)
    given = {item.id for item in (*orders, *always)}
    ranked = [c for c in _ranked(actor, found, question) if c.item.id not in given]
    facts = [c for c in ranked if c.item.type != FactType.PROCEDURE]
    if question.subject:
        facts = [c for c in facts if c.item.subject == question.subject]
        given |= {c.item.id for c in facts}
        others = (item for item in found.items(question.subject) if item.id not in given)
        facts += [Choice(item, Why.SUBJECT) for item in others if item.type != FactType.PROCEDURE]
    yield from facts[: question.limit or (SUBJECT_LIMIT if question.subject else DEFAULT_LIMIT)]
    yield from [c for c in ranked if c.item.type == FactType.PROCEDURE][:PROCEDURE_LIMIT]


def _newest_first(items: Iterable[Recalled]) -> list[Recalled]:
    return sorted(items, key=lambda item: item.confirmed_at, reverse=True)


def _ranked(actor: Actor, found: Candidates, question: Question) -> list[Choice]:
    if not (found and (question.query or question.hints)):
        return []
    earlier = question.earlier
    if earlier is None:
        earlier = said_before(actor, question.conversation, question.query)
    models, sentences = reader().models, found.sentences()
    best: dict[int, Match] = {}
    for text in filter(None, (question.query, *question.hints)):
        for match in rank(models, text, sentences, earlier if text is question.query else ()):
            if match.index not in best or match.score > best[match.index].score:
                best[match.index] = match
    choices = {at: Choice(found.item(at), Why.RELEVANT, match) for at, match in best.items()}
    worth = {at: best[at].score + _bonus(c.item, found.is_vouched(at)) for at, c in choices.items()}
    return [choices[at] for at in sorted(worth, key=worth.__getitem__, reverse=True)]


def _bonus(item: Recalled, vouched: bool) -> float:
    confirmed = vouched or item.origin != Origin.STATED
    age = max((timezone.now() - item.confirmed_at).total_seconds(), 0) / 86400
    return CONFIRMED_BONUS * confirmed + RECENCY_BONUS * 0.5 ** (age / RECENCY_HALF_LIFE_DAYS)


def within(wanted: Sequence[Choice], budget: int) -> list[Choice]:
    """The choices, in order, that keep the whole prompt within the budget."""
    if count_tokens(Recollection(None, tuple(wanted)).prompt) <= budget:
        return list(wanted)
    kept: list[Choice] = []
    # The pieces of a prompt count no less apart than together.
    kinds: set[tuple[bool, bool]] = set()
    for choice in wanted:
        item = choice.item
        kind = (item.standing_order, item.type == FactType.PROCEDURE)
        text = prompt.entry(item) if kind in kinds else Recollection(None, (choice,)).prompt
        if (tokens := count_tokens(text) + bool(kept)) <= budget:
            kept.append(choice)
            kinds.add(kind)
            budget -= tokens
    return kept


def _traced(choice: Choice) -> dict[str, Any]:
    item, match = choice.item, choice.match
    scores = ("score", "meaning", "words") if match else ()
    return {
        "fact": str(item.id),
        "version": item.version,
        "scope": str(item.scope_id),
        "why": choice.why,
        **{name: round(getattr(match, name), 3) for name in scores},
    }
