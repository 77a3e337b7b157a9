"""Telling a message that is sent again from words that a person says again.

Chat apps resend their history, and requests are retried. The same words alone prove little, as
anyone says "yes" many times, so a message is known by its words and by what stands around it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Tenant
from accounts.modes import Mode, allowance
from conversations.access import CATCHING_UP
from conversations.models import Conversation, Fingerprint, TurnRole, Withheld
from conversations.redaction import Redacted
from database.prepared import prepared

MAX_MESSAGES = 1000  # In one request. As many of a conversation's latest are compared with them.
SHORT_TOKENS = 4  # Up to this length, a message is likely to be said again word for word.
STOCK_TOKENS = 12  # Up to this length, a reply is likely to be given again word for word.


@dataclass(frozen=True)
class Message:
    role: str
    said: Redacted

    @property
    def is_persons(self) -> bool:
        return self.role == TurnRole.USER


@dataclass(frozen=True)
class Sorted:
    new: Sequence[Message]
    resent: Sequence[int]  # The turn numbers of the person's messages that were sent again.


class _Posted(NamedTuple):
    digest: int
    is_persons: bool
    number: int


def fingerprint(actor: Actor, row: Conversation, number: int, message: Message) -> Fingerprint:
    return Fingerprint(
        tenant=actor.tenant,
        person=actor.person,
        conversation_key=row.pk,
        number=number,
        is_persons=message.is_persons,
        digest=_digest(actor, message),
    )


def sort_out(actor: Actor, row: Conversation, messages: Sequence[Message]) -> Sorted:
    """Whatever comes before the last resent message is history too, posted or not."""
    posted = list(map(_Posted._make, reversed(_latest.raw(actor.tenant, row.pk))))
    request = _Request(messages, [_digest(actor, message) for message in messages])
    matches = request.match(posted)
    last_sent, last_posted = matches[-1] if matches else (-1, _last_persons(posted))
    replies = {each.digest for each in posted[last_posted + 1 :]}
    # A reply that was written again is new, unless what it answers is gone or was said in a pause.
    takes_replies = not matches or (
        last_posted == _last_persons(posted)
        and row.turns.filter(number=posted[last_posted].number, mode=Mode.NORMAL).exists()
    )
    elsewhere = request.carried_over(actor, after=last_sent)
    if allowance(actor, row.mode).learns:
        elsewhere |= request.withheld_elsewhere(actor, row)
    new = []
    for at, message in enumerate(messages[last_sent + 1 :], last_sent + 1):
        if message.is_persons:
            replies, takes_replies = set(), at not in elsewhere
        if takes_replies and request.digests[at] not in replies:
            new.append(message)
    return Sorted(new, [posted[at].number for _, at in matches])


class _Request:
    def __init__(self, messages: Sequence[Message], digests: Sequence[int]) -> None:
        self.messages, self.digests = messages, digests
        self.persons = [at for at, message in enumerate(messages) if message.is_persons]
        self.short = {at for at in self.persons if messages[at].said.tokens <= SHORT_TOKENS}

    def match(self, posted: Sequence[_Posted]) -> list[tuple[int, int]]:
        """The place here and in `posted` of each resent message of the person's, in order."""
        places = defaultdict(list)
        for there, each in enumerate(posted):
            places[each.digest].append(there)
        matches: list[tuple[int, int]] = []
        for here in self.persons:
            after = matches[-1][1] if matches else -1
            following = _next_persons(posted, after) if matches else None
            for there in places[self.digests[here]]:
                if there == following or (there > after and self._is_same(here, there, posted)):
                    matches.append((here, there))
                    break
        return matches

    def carried_over(self, actor: Actor, *, after: int) -> set[int]:
        """The person's messages of a history that was posted under another conversation's id."""
        history = [at for at in self.persons[:-1] if at > after]
        if not history:
            return set()
        known = actor.tenant.fingerprints.filter(digest__in=self.digests)
        seen = set(known.values_list("digest", flat=True))
        found: set[int] = set()
        for earlier, at in zip([None, *history], history, strict=False):
            if self.digests[at] in seen and (at not in self.short or earlier in found):
                found.add(at)
        return found

    def withheld_elsewhere(self, actor: Actor, row: Conversation) -> set[int]:
        """The person's messages that were said in a pause, or removed, under another id."""
        known = actor.tenant.fingerprints
        found: set[int] = set()
        theirs = known.filter(digest__in=[self.digests[at] for at in self.persons])
        for first in theirs.exclude(withheld="").exclude(conversation_key=row.pk):
            around = known.filter(
                conversation_key=first.conversation_key,
                number__in=(first.number - 1, first.number + 1),
                is_persons=False,
            )
            beside = {each.number - first.number: each.digest for each in around}
            same_words = (at for at in self.persons if self.digests[at] == first.digest)
            found.update(at for at in same_words if self._repeats(at, first, beside))
        return found

    def _repeats(self, at: int, first: Fingerprint, beside: dict[int, int]) -> bool:
        """Whether it is `first` sent again, and not the person saying it again.

        `beside` has the digests of the question before `first`, at -1, and of its reply, at 1.
        """
        is_paused = first.withheld == Withheld.PAUSED
        is_fresh = first.created_at > timezone.now() - CATCHING_UP
        is_telling = at not in self.short or (at > 0 and self.digests[at - 1] == beside.get(-1))
        if 1 not in beside or at + 1 in (
            *self.persons,
            len(self.digests),
        ):  # No replies to compare.
            return is_paused and is_fresh and is_telling
        is_stock = self.messages[at + 1].said.tokens <= STOCK_TOKENS
        is_same_reply = self.digests[at + 1] == beside[1]
        return is_same_reply and (not is_stock or (is_paused and (is_fresh or is_telling)))

    def _is_same(self, here: int, there: int, posted: Sequence[_Posted]) -> bool:
        """Whether two messages with the same words are one."""

        def agree(step: int) -> bool:
            fits = 0 <= here + step < len(self.digests) and 0 <= there + step < len(posted)
            return fits and self.digests[here + step] == posted[there + step].digest

        is_history, is_long = here != self.persons[-1], here not in self.short
        if is_history and is_long:
            return True
        were_asked = here and there and not posted[there - 1].is_persons
        if were_asked and not agree(-1):  # They answer two questions.
            return False
        if there == len(posted) - 1:
            return True
        if agree(1):  # A bot may give every "yes" the same reply.
            return is_long or is_history or there == _last_persons(posted)
        # They answer the same question, which has not just been asked again.
        return agree(-1) and self.digests[here - 1] != posted[-1].digest


def _next_persons(posted: Sequence[_Posted], after: int) -> int | None:
    return next((at for at in range(after + 1, len(posted)) if posted[at].is_persons), None)


def _last_persons(posted: Sequence[_Posted]) -> int:
    return next((at for at in reversed(range(len(posted))) if posted[at].is_persons), -1)


def _digest(actor: Actor, message: Message) -> int:
    """63 bits, keyed to the person and agent. It is of the redacted text, so holds no secret."""
    return actor.private_id(f"{message.role}\0{' '.join(message.said.text.split())}").int >> 65


@prepared
def _latest(tenant: Tenant, key: UUID) -> QuerySet[Fingerprint, Any]:
    newest_first = tenant.fingerprints.filter(conversation_key=key).order_by("-id")
    return newest_first.values_list(*_Posted._fields)[:MAX_MESSAGES]
