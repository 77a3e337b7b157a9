"""Refusing a fact that was said in confidence or during a pause, whatever source the write cites.

Such words count again only when the person says them openly, and the write cites that newer turn.
A private pause keeps no words to compare with. So for a day after one, a write that cites no turn
is refused unless a turn that the person has said since supports it.
"""

from collections.abc import Iterable, Iterator, Sequence

from accounts.actor import Actor
from accounts.modes import Mode
from conversations import access
from conversations.access import Citation
from conversations.models import Turn
from facts.drafts import Draft
from facts.models import Origin
from facts.reader import reader
from sentences.confidence import in_confidence
from sentences.evidence import Support
from sentences.gist import RELATIONS, gist
from sentences.words import terms

# The model reads the turns that share most words with the fact, and the latest, which may not.
MOST_ALIKE = 3
LATEST = 2
MOST_WORDS = 0.66


def refusal_code(actor: Actor, draft: Draft, cited: Citation) -> str:
    """Why the draft may not be learned, or an empty string."""
    turn = cited.turn
    if _any_in_confidence([turn.text if turn else "", draft.source.quote]):
        return "in_confidence"
    if turn and turn.is_off_record:
        return "in_confidence" if turn.mode == Mode.NORMAL else "mode"
    if actor.agent is None or draft.said_at:  # An import or an approval is not being said now.
        return ""
    if turn is None and _may_come_from_a_private_pause(actor, draft):
        return "since_pause"
    said = access.said_off_record(actor, since=turn.created_at if turn else None)
    for each in _showing(said, draft.text):
        return "in_confidence" if each.mode == Mode.NORMAL else "mode"
    return ""


def _may_come_from_a_private_pause(actor: Actor, draft: Draft) -> bool:
    said = access.said_since_private_pause(actor)
    if said is None or draft.origin == Origin.VERIFIED:  # That is a tool's word, not the person's.
        return False
    if draft.steps:  # No turn states a procedure, and a person reads it before it is kept.
        return not said
    return not any(_showing(said, draft.text))


def _showing(said: Sequence[Turn], fact: str) -> Iterator[Turn]:
    """Those that show the fact, of the few that the model reads. `said` has the latest first."""
    words = (gist(fact) - RELATIONS) & set(terms(fact))
    shares = [sum(f" {word} " in each.words for word in words) / (len(words) or 1) for each in said]
    alike = sorted(filter(shares.__getitem__, range(len(said))), key=lambda at: -shares[at])
    for at in dict.fromkeys([*alike[:MOST_ALIKE], *range(len(said))[:LATEST]]):
        is_confided = said[at].is_off_record and said[at].mode == Mode.NORMAL
        if _shows(said[at].text, fact, shares[at], is_confided=is_confided):
            yield said[at]


def _shows(said: str, fact: str, share_of_words: float, *, is_confided: bool) -> bool:
    """The less sure the model is, the more of the fact's words the turn must have."""
    has_most_words = share_of_words >= MOST_WORDS
    if reader().models is None or (has_most_words and is_confided):
        return has_most_words
    return {
        Support.YES: True,
        Support.UNKNOWN: share_of_words > 0,
        Support.DOUBT: has_most_words,
        Support.NO: False,
    }[reader().support(said, fact, "")]


def _any_in_confidence(texts: Iterable[str]) -> bool:
    return any(map(in_confidence, filter(None, texts)))
