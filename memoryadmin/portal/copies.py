"""The copies that erasing a fact would remove, as a person reads them in the preview."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actor import Actor
from conversations.models import Turn, TurnRole
from facts.erasure.erase import Preview
from facts.models import Fact
from sentences.normalise import fold

PLACES = {
    "summaries": gettext_lazy("Part of a conversation’s summary"),
    "states": gettext_lazy("Part of the notes on an unfinished task"),
    "steps": gettext_lazy("Part of an assistant’s work log"),
    "proposals": gettext_lazy("A suggestion that is waiting, which goes whole"),
    "quotes": gettext_lazy("Your words, quoted beside another fact"),
    "waiting_quotes": gettext_lazy("Your words, quoted beside a suggestion"),
}  # What staff typed, and files still being imported, are counted but not shown.


@dataclass(frozen=True)
class Copy:
    text: str
    where: str
    key: str = ""  # Only a doubtful one has keys, between spaces, by which it can be spared.


def listed(actor: Actor, preview: Preview) -> Iterator[Copy]:
    ids = [each.row for each in preview.passages if each.store in ("turns", "facts")]
    turns = actor.tenant.turns.select_related("conversation__agent").in_bulk(ids)
    facts = actor.tenant.facts.select_related("scope__agent").in_bulk(ids)
    yield from (Copy(fact.text, _of_fact(fact)) for fact in preview.twins)
    yield from (Copy(turn.text, _of_turn(turn, turn.text)) for turn in preview.turns)
    for passage in preview.passages:
        if passage.row in facts:
            where = _of_fact(facts[passage.row])
        elif passage.row in turns:
            where = _of_turn(turns[passage.row], passage.text)
        else:
            where = str(PLACES.get(passage.store, ""))
        if where:
            yield Copy(passage.text, where, passage.key if passage.is_doubtful else "")


def doubtful(found: Iterable[Copy]) -> list[Copy]:
    """One choice for the same words. Spared in a message only, they would go with their fact."""
    by_words = defaultdict(list)
    for copy in found:
        if copy.key:
            by_words[fold(copy.text)].append(copy)
    return [
        Copy(
            same[0].text,
            " · ".join(dict.fromkeys(copy.where for copy in same)),
            " ".join(copy.key for copy in same),
        )
        for same in by_words.values()
    ]


def following(preview: Preview) -> list[Copy]:
    return [Copy(turn.text, _of_turn(turn, turn.text)) for turn in preview.following]


def _of_fact(fact: Fact) -> str:
    if fact.is_live:
        return _("A fact that “%(agent)s” also keeps") % {"agent": fact.scope.agent}
    return _("A fact that is no longer in use")


def _of_turn(turn: Turn, going: str) -> str:
    is_whole, is_theirs = going.strip() == turn.text.strip(), turn.role == TurnRole.USER
    phrases = {
        (True, True): _("Your message to “%(agent)s”"),
        (True, False): _("A reply from “%(agent)s”"),
        (False, True): _("Part of your message to “%(agent)s”"),
        (False, False): _("Part of a reply from “%(agent)s”"),
    }
    return phrases[is_whole, is_theirs] % {"agent": turn.conversation.agent}
