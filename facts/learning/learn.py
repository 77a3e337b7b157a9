"""Learning from an exchange while its caller waits."""

import logging
from collections.abc import Sequence

from django.conf import settings

from accounts.access import scopes
from accounts.access.members import one
from accounts.actor import Actor
from accounts.models import PERSONAL
from accounts.modes import allowance
from conversations import access
from conversations.language_model import Unavailable
from conversations.models import Learning, Turn
from facts.drafts import Outcome
from facts.learning import proposing, wording
from sentences.statements import Statement

logger = logging.getLogger(__name__)


def shared_scope(actor: Actor, name: str | None) -> str | None:
    """The scope to learn into. A wrong name fails now, and not at the first fact that is found."""
    return None if name in (None, PERSONAL) else one(scopes.shared(actor), name=name).name


def learn(
    actor: Actor,
    name: str,
    numbers: Sequence[int],
    scope: str | None,
    *,
    may_be_pasted: bool = False,
) -> list[Outcome]:
    """Propose the lasting facts in these turns of the conversation, unless they have been read."""
    outcomes = []
    for number in numbers:
        cited = access.citation(actor, name, number)
        learns = allowance(actor, *cited.modes).learns
        if learns and (turn := cited.turn) and turn.learning == Learning.STARTED:
            found = _statements(turn, proposing.asked_in(cited))
            outcomes += proposing.propose(
                actor, name, turn, found, scope, may_be_pasted=may_be_pasted
            )
    return outcomes


def _statements(turn: Turn, before: str) -> list[Statement]:
    """The language model is slow, so it is asked only about a message that holds a fact."""
    found = proposing.in_own_words(turn, before)
    if found and settings.LANGUAGE_MODEL:
        try:
            return wording.by_language_model(turn.text, before)
        except Unavailable as error:
            logger.warning("Facts are kept in the person's words. The language model: %s.", error)
    return found
