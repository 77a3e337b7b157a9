"""A turn's whole prompt, within a budget. What rarely changes comes first, for prompt caches."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import Any

from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import Invalid
from conversations import access
from conversations.actions import sessions
from conversations.models import Conversation, TurnRole
from facts.recall import prompt, recall, window
from facts.recall.recall import Choice, Question, Recollection, Why
from facts.recall.window import MESSAGE_TOKENS, Document, Message, message, tokens_of
from sentences.words import count_tokens

DEFAULT_BUDGET = 8000
# The turns get a fixed share, so that their window does not move with what else a turn brings.
TURNS_SHARE = 0.75
TURNS_SHARE_BESIDE_DOCUMENTS = 0.5
MEMORY_SHARE = 0.5  # For an agent that is set to recall everything.


@dataclass(frozen=True)
class Brief:
    """What the caller brings. None of it is stored."""

    question: Question
    system: str = ""
    documents: Sequence[Document] = ()
    live_state: dict[str, Any] = field(default_factory=dict)
    token_budget: int = DEFAULT_BUDGET


@dataclass
class LeftOut:
    """For want of tokens."""

    memories: int = 0
    turns: int = 0
    documents: list[int] = field(default_factory=list)
    summary: bool = False
    task_state: bool = False
    live_state: bool = False


@dataclass(frozen=True)
class Context:
    messages: list[Message]
    stable_messages: int  # How many, from the first, the next turn is likely to begin with.
    recollection: Recollection
    left_out: LeftOut
    summary_due: bool
    revision: int

    @property
    def tokens(self) -> int:
        return tokens_of(self.messages)


class _Room:
    def __init__(self, tokens: int) -> None:
        self.left = tokens

    def take(self, tokens: int) -> bool:
        fits = tokens <= self.left
        self.left -= tokens * fits
        return fits

    def fit(self, block: str) -> str:
        """The block if there is room for it, even in a message of its own."""
        return block if block and self.take(count_tokens(block) + MESSAGE_TOKENS) else ""


def assemble(actor: Actor, brief: Brief) -> Context:
    question, left_out = brief.question, LeftOut()
    request = window.spoken("user", question.query)
    needed = tokens_of([*message("system", [brief.system]), request])
    if needed > brief.token_budget:
        too_few = _("The system text and the query alone take %(needed)d tokens.")
        raise Invalid("token_budget", too_few % {"needed": needed})
    room = _Room(brief.token_budget - needed)
    if is_everything := recall.gives_everything(actor, question):
        question = replace(question, token_budget=max(int(brief.token_budget * MEMORY_SHARE), 1))

    # The conversation is read first, so that an erasure which overtakes the recall is noticed.
    session = sessions.read(actor, question.conversation)
    conversation = session.conversation if session.is_kept else Conversation()
    allowed = access.allowance_in(actor, question.conversation)
    found = recall.choose(actor, question, allowed)

    orders = _fit_memory([c for c in found.choices if c.why == Why.STANDING_ORDER], room)
    summary = room.fit(window.summary_block(conversation.summary))
    left_out.summary = bool(conversation.summary and not summary)
    others = [choice for choice in found.choices if choice.why != Why.STANDING_ORDER]
    constant = _fit_memory([c for c in others if is_everything and c.why == Why.ALL], room)
    stable = message("system", [brief.system, orders.prompt])
    stable += message("user", [constant.prompt, summary])

    live = room.fit(window.live_block(brief.live_state))
    state = room.fit(window.state_block(conversation.state))
    left_out.live_state = bool(brief.live_state and not live)
    left_out.task_state = bool(conversation.state and not state)
    memory = _fit_memory([c for c in others if not (is_everything and c.why == Why.ALL)], room)

    if session.is_kept:
        share = TURNS_SHARE_BESIDE_DOCUMENTS if brief.documents else TURNS_SHARE
        most = int((brief.token_budget - tokens_of(stable)) * share)
        turns, left_out.turns = _fit_turns(actor, conversation, question.query, most, room)
        if not any(each.role == "user" for each in stable):
            turns, dropped = _opened_by_user(turns, room)
            left_out.turns += dropped
        stable += turns

    documents = [room.fit(window.document_block(document)) for document in brief.documents]
    left_out.documents = [index for index, block in enumerate(documents) if not block]

    given = (*orders.choices, *constant.choices, *memory.choices)
    left_out.memories = found.left_out + len(found.choices) - len(given)
    why_empty = "" if given else found.why_empty or "over_budget"
    found = replace(found, choices=given, why_empty=why_empty)
    subjects = room.fit(prompt.subjects_block(found.subjects_left_out))
    found = recall.record(actor, question, found) if allowed.keeps else found
    if recall.withdraw_if_erased(actor, found):
        return assemble(identity.current(actor), brief)
    return Context(
        [*stable, *message("user", [*documents, memory.prompt, subjects, state, live]), request],
        len(stable),
        found,
        left_out,
        session.summary_due,
        session.conversation.revision,
    )


def _fit_memory(wanted: Sequence[Choice], room: _Room) -> Recollection:
    fitted = Recollection(None, tuple(recall.within(wanted, room.left - MESSAGE_TOKENS)))
    room.fit(fitted.prompt)
    return fitted


def _fit_turns(
    actor: Actor, conversation: Conversation, query: str, most: int, room: _Room
) -> tuple[list[Message], int]:
    """The turns beneath the summary, and how many did not fit."""
    turns = access.turns(actor, conversation).filter(number__gt=conversation.verbatim_after)
    turns = turns.exclude(text__regex=r"^\s*$")  # Chat APIs refuse an empty message.
    last = turns.last()
    if last and last.role == TurnRole.USER and access.is_the_query(last.text, query):
        turns = turns.filter(number__lt=last.number)
    sizes = [(n, tokens + MESSAGE_TOKENS) for n, tokens in turns.values_list("number", "tokens")]
    numbers = window.verbatim(sizes, most)
    wanted = set(numbers)
    latest_first = turns.filter(number__gte=numbers[0]).reverse() if numbers else turns.none()
    fitted: list[Message] = []
    for said in (window.of_turn(turn) for turn in latest_first if turn.number in wanted):
        if not room.take(said.tokens):
            break
        fitted.append(said)
    return fitted[::-1], len(sizes) - len(fitted)


def _opened_by_user(turns: list[Message], room: _Room) -> tuple[list[Message], int]:
    """Some providers reject a chat that the assistant opens. Also says how many turns had to go."""
    if turns and turns[0].role != "user" and room.fit(window.OPENING):
        return [Message("user", window.OPENING), *turns], 0
    kept = list(dropwhile(lambda turn: turn.role != "user", turns))
    return kept, len(turns) - len(kept)
