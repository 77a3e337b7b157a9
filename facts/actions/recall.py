"""Giving an agent what fits its task, and recording what that was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import ScopeKind
from conversations.access import allowance_in
from facts import prompt
from facts.access import facts
from facts.models import FactType, Origin, Recall
from facts.prompt import Recalled
from facts.reader import reader
from sentences.rank import Match, rank
from sentences.words import count_tokens

DEFAULT_LIMIT = 5
DEFAULT_BUDGET = 1500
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
    scopes: tuple[str, ...] = ()
    conversation: str = ""
    run: str = ""
    limit: int = DEFAULT_LIMIT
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

    @property
    def facts(self) -> list[Recalled]:
        return [c.item for c in self.choices if c.item.type != FactType.PROCEDURE]

    @property
    def procedures(self) -> list[Recalled]:
        return [c.item for c in self.choices if c.item.type == FactType.PROCEDURE]

    @property
    def prompt(self) -> str:
        return prompt.render(self.facts, self.procedures)


def recall(actor: Actor, question: Question) -> Recollection:
    actor.require_agent()
    allowed = allowance_in(actor, question.conversation)
    found = choose(actor, question) if allowed.recalls else Recollection(None, (), allowed.limit)
    return record(actor, question, found) if allowed.keeps else found


def choose(actor: Actor, question: Question) -> Recollection:
    """What a recall would return. The caller has checked that the actor may recall."""
    rows = _candidates(actor, question)
    wanted = list(_in_full(rows) if question.all else _fitting(rows, question))
    budget = question.token_budget or (None if question.all else DEFAULT_BUDGET)
    choices = within(wanted, budget) if budget else wanted
    why_empty = "over_budget" if wanted else "nothing_relevant" if rows else "nothing_kept"
    left_out = len(wanted) - len(choices)
    return Recollection(None, tuple(choices), "" if choices else why_empty, left_out)


def record(actor: Actor, question: Question, found: Recollection) -> Recollection:
    row = Recall(
        tenant=actor.tenant,
        person=actor.person,
        agent=actor.require_agent(),
        conversation_id=actor.private_id(question.conversation) if question.conversation else None,
        run_id=actor.private_id(question.run) if question.run else None,
        items=[_traced(choice) for choice in found.choices],
        why_empty=found.why_empty,
    )
    row.save()
    return Recollection(row.pk, found.choices, found.why_empty, found.left_out)


@dataclass(frozen=True)
class _Row:
    item: Recalled
    vouched: bool
    model: str
    sentence: bytes


_COLUMNS = [{"scope": "scope__name"}.get(field.name, field.name) for field in fields(Recalled)]


def _candidates(actor: Actor, question: Question) -> list[_Row]:
    found = facts.recallable(actor, (*actor.projects, *question.scopes))
    if question.all:
        found = found.filter(scope__kind=ScopeKind.PERSONAL)
    rows = found.values_list("vouched", "index__model", "index__sentence", *_COLUMNS)
    return [_Row(Recalled(*item), vouched, model, blob) for vouched, model, blob, *item in rows]


def _in_full(rows: Sequence[_Row]) -> Iterator[Choice]:
    newest_first = sorted(rows, key=lambda row: row.item.confirmed_at, reverse=True)
    return (Choice(row.item, Why.ALL) for row in newest_first)


def _fitting(rows: Sequence[_Row], question: Question) -> Iterator[Choice]:
    orders = [row for row in rows if row.item.standing_order]
    always = [row for row in rows if row.item.always and not row.item.standing_order]
    always = sorted(always, key=lambda row: row.item.confirmed_at, reverse=True)[:ALWAYS_LIMIT]
    # In an order that does not change between turns, for the sake of prompt caches.
    yield from (Choice(r.item, Why.STANDING_ORDER) for r in sorted(orders, key=lambda r: r.item.id))
    yield from (Choice(row.item, Why.ALWAYS) for row in always)
    riding = {row.item.id for row in (*orders, *always)}
    ranked = [c for c in _ranked(rows, question) if c.item.id not in riding]
    yield from [c for c in ranked if c.item.type != FactType.PROCEDURE][: question.limit]
    yield from [c for c in ranked if c.item.type == FactType.PROCEDURE][:PROCEDURE_LIMIT]


def _ranked(rows: Sequence[_Row], question: Question) -> list[Choice]:
    if not rows:
        return []
    read = reader()
    sentences = [read.reopen(row.item.text, row.model, row.sentence) for row in rows]
    best: dict[int, Match] = {}
    for text in filter(None, (question.query, *question.hints)):
        for match in rank(read.read_query(text), sentences, read.encoder):
            if match.index not in best or match.score > best[match.index].score:
                best[match.index] = match
    matches = sorted(best.values(), key=lambda m: m.score + _bonus(rows[m.index]), reverse=True)
    return [Choice(rows[match.index].item, Why.RELEVANT, match) for match in matches]


def _bonus(row: _Row) -> float:
    confirmed = row.vouched or row.item.origin != Origin.STATED
    age = max((timezone.now() - row.item.confirmed_at).total_seconds(), 0) / 86400
    return CONFIRMED_BONUS * confirmed + RECENCY_BONUS * 0.5 ** (age / RECENCY_HALF_LIFE_DAYS)


def within(wanted: Sequence[Choice], budget: int) -> list[Choice]:
    """The choices, in order, that keep the whole prompt within the budget."""
    if count_tokens(Recollection(None, tuple(wanted)).prompt) <= budget:
        return list(wanted)
    kept: list[Choice] = []
    for choice in wanted:
        if count_tokens(Recollection(None, (*kept, choice)).prompt) <= budget:
            kept.append(choice)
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
