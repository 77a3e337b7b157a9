"""What a text asserts: its content words, which of them it denies, and which sides it takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sentences.wording import LEXICON, MEANINGFUL, Kind, Word, listed, read, stems

_FOREIGN = listed("foreign_function_words")
VERBS = stems(
    " ".join(LEXICON[name] for name in ("common_verbs", "many_valued", "musing", "irregular_past"))
)
_VERB_ENDING = re.compile(r"\w\w(?:s|ed|ly)$")
_NOT_ACTORS = VERBS | stems(f"{LEXICON['others']} favourite main default preferred usually often")
OTHERS = stems(LEXICON["others"])
RIVALS = [stems(group) for group in LEXICON["rivals"]]
_AVERSIONS = stems(LEXICON["aversions"])
_CLAUSE_OPENERS = frozenset({"but", "because", "so", "although", "though", "while", "just"})
_REJECTING = frozenset({"than", "over", "instead"})
_ASIDES = listed("additions") | {"longer", "anymore", "instead", "always", "nowadays"}
_KIN = {stem: f"~{group.split()[0]}" for group in LEXICON["kin"][::-1] for stem in stems(group)}
_OPPOSITES = [[stems(side) for side in choice.split("|")] for choice in LEXICON["opposites"]]
LIGHT = frozenset(_KIN.get(stem, stem) for stem in stems(LEXICON["light_words"]))


@dataclass(frozen=True)
class Claim:
    words: Sequence[Word]

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(read(text))

    @cached_property
    def plain(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def actor(self) -> str | None:
        """Who the text opens with, as in "Nadia likes tea" or "The user is vegan"."""
        if any(word.text == "user" for word in self.words[:2]):
            return "user"
        if len(self.words) < 3:
            return None
        first, second, third = self.words[:3]
        if first.kind is not Kind.CONTENT or not first.text.isascii() or first.stem in _NOT_ACTORS:
            return None
        if second.text == "is":  # "Nadia is learning Thai", but not "Timezone is CET".
            acts = third.text in {"a", "an"} or third.text.endswith("ing") or len(self.content) > 4
        elif first.text.endswith(("s", "ed")):  # "James likes tea", but not "Grows herbs".
            acts = second.stem in VERBS
        else:
            acts = second.stem in VERBS or bool(_VERB_ENDING.search(second.text))
        return first.text if acts else None

    @cached_property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.kind in MEANINGFUL and word.text not in _ASIDES]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.content)

    @cached_property
    def ideas(self) -> frozenset[str]:
        return frozenset(map(idea, self.content))

    @cached_property
    def affirmed(self) -> frozenset[str]:
        return frozenset(word.stem for word, denied in self._stances() if not denied) & self.stems

    @cached_property
    def denied(self) -> frozenset[str]:
        return frozenset(word.stem for word, denied in self._stances() if denied) & self.stems

    def without(self, text: str | None) -> Self:
        return type(self)([word for word in self.words if word.text != text])

    def details(self, *kinds: Kind) -> frozenset[str]:
        return frozenset(word.stem for word in self.words if word.kind in kinds)

    def disputes(self, other: Self) -> frozenset[str]:
        """The words that one claim only affirms and the other only denies."""
        return ((self.affirmed - self.denied) & (other.denied - other.affirmed)) | (
            (self.denied - self.affirmed) & (other.affirmed - other.denied)
        )

    def opposes(self, other: Self) -> bool:
        """Whether the two take different sides of one choice, such as short or long."""
        return _different_sides(self.affirmed, other.affirmed)

    def rejects_opposite_of(self, other: Self) -> bool:
        """Whether the two agree as "nothing long" does with "short"."""
        return _different_sides(self.denied, other.affirmed) or _different_sides(
            self.affirmed, other.denied
        )

    def _stances(self) -> Iterator[tuple[Word, bool]]:
        denying = False
        for at, word in enumerate(self.words):
            following = "".join(later.text for later in self.words[at + 1 : at + 2])
            if word.kind is Kind.PAUSE or word.text in _CLAUSE_OPENERS:
                denying = False
            elif word.kind is Kind.NEGATION or word.text in _REJECTING:
                denying = following not in {"only", "forget", "mind"}
            elif word.stem in _AVERSIONS and word.kind is Kind.CONTENT:
                before = self.words[max(0, at - 2) : at]
                negated = any(earlier.kind is Kind.NEGATION for earlier in before)
                denying = not negated  # "Does not hate" affirms; "dislikes and avoids" does not.
            elif (word.text, following) == ("used", "to") and self._is_habit_at(at):
                denying = True
            elif word.text == "and" and following in {"i", "is", "now", "started", "prefer"}:
                denying = False
            else:
                yield word, denying or following == "free"

    def _is_habit_at(self, at: int) -> bool:
        """True of "I used to", but not of "is used to"."""
        return at == 0 or self.words[at - 1].text in {"i", "we", "he", "she", "they", self.actor}


def idea(word: Word) -> str:
    """A key that words of about the same meaning share."""
    return _KIN.get(word.stem, word.stem)


def _different_sides(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    for sides in _OPPOSITES:
        we_take = {side for side in sides if not side.isdisjoint(ours)}
        if we_take:
            they_take = {side for side in sides if not side.isdisjoint(theirs)}
            if they_take and we_take.isdisjoint(they_take):
                return True
    return False
