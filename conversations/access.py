"""Every read of conversations and traces."""

from dataclasses import dataclass

from accounts.actor import Actor
from accounts.modes import Allowance, allowance
from conversations.models import Conversation, Turn


@dataclass(frozen=True)
class Citation:
    """What the server holds of a conversation and turn that a write names as its source."""

    conversation: Conversation | None = None
    turn: Turn | None = None
    before: Turn | None = None
    is_gone: bool = False  # The turn took place, but was private or has been erased.

    @property
    def modes(self) -> list[str]:
        return [row.mode for row in (self.conversation, self.turn) if row]


def citation(actor: Actor, name: str, number: int | None) -> Citation:
    if not (name and actor.agent):
        return Citation()
    conversation = actor.tenant.conversations.filter(pk=actor.private_id(name)).first()
    if conversation is None or number is None:
        return Citation(conversation)
    turns = {t.number: t for t in conversation.turns.filter(number__in=(number - 1, number))}
    is_gone = number not in turns and number <= conversation.turn_count
    return Citation(conversation, turns.get(number), turns.get(number - 1), is_gone)


def allowance_in(actor: Actor, name: str) -> Allowance:
    """What is allowed now, in the named conversation if there is one."""
    if not name:
        return allowance(actor)
    conversations = actor.tenant.conversations.filter(pk=actor.private_id(name))
    return allowance(actor, *conversations.values_list("mode", flat=True))
