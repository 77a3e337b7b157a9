"""What a text asserts: its content words, which of them it denies, and which sides it takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from sentences.encoder import Encoder
from sentences.wording import DETAILS, LEXICON, MEANINGFUL, Kind, Word, listed, read, stems

_MULTILINGUAL_VOCABULARY = 100_000
_FOREIGN = listed("foreign_function_words")
_AVERSIONS = stems(LEXICON["aversions"])
_CLAUSE_OPENERS = frozenset({"but", "because", "so", "although", "though", "while", "just"})
_REJECTING = frozenset({"than", "over", "instead"})
_ASIDES = listed("additions") | {"longer", "anymore", "instead", "always", "nowadays"}
_KIN = {stem: f"~{group.split()[0]}" for group in LEXICON["kin"][::-1] for stem in stems(group)}
_OPPOSITES = [[stems(side) for side in choice.split("|")] for choice in LEXICON["opposites"]]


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
        for word, following in pairwise([*self.words, None]):
            assert word
            if word.kind is Kind.PAUSE or word.text in _CLAUSE_OPENERS:
                denying = False
            elif word.kind is Kind.NEGATION or word.text in _REJECTING:
                denying = not (following and following.text in {"only", "forget", "mind"})
            elif word.stem in _AVERSIONS and word.kind is Kind.CONTENT:
                denying = not denying
            elif word.text == "and" and following and following.text in {"i", "is", "now"}:
                denying = False
            else:
                yield word, denying or bool(following and following.text == "free")


def idea(word: Word) -> str:
    """A key that words of about the same meaning share."""
    return _KIN.get(word.stem, word.stem)


def is_read_by(encoder: Encoder, claim: Claim) -> bool:
    """Whether the model knows the language. To an English one, all Chinese looks much alike."""
    if encoder.tokenizer.get_vocab_size(with_added_tokens=False) > _MULTILINGUAL_VOCABULARY:
        return True
    words = [word for word in claim.words if word.kind not in DETAILS | {Kind.PAUSE}]
    foreign = sum(
        not word.text.isascii()
        or word.text in _FOREIGN
        or not any(map(encoder.tokenizer.token_to_id, (word.text, word.form, word.stem)))
        for word in words
    )
    return 2 * foreign <= len(words)


def _different_sides(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    for sides in _OPPOSITES:
        we_take = {side for side in sides if not side.isdisjoint(ours)}
        if we_take:
            they_take = {side for side in sides if not side.isdisjoint(theirs)}
            if they_take and we_take.isdisjoint(they_take):
                return True
    return False
