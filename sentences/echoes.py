"""Finding the other copies of an erased text, in turns, summaries and trace steps."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import Self

from tokenizers import Tokenizer

from sentences.claims import Claim
from sentences.normalise import fold, undisguise
from sentences.wording import DETAILS, LEXICON, MEANINGFUL, UNSPACED, Kind, Word, read, stems

# The share of a text's content words that a rewording keeps, and how far it may spread them.
KEPT = 0.75
SPREAD = 2
# Vocabularies list words by frequency. "London" and "John" come before this place in the default.
COMMON_NAMES = 4000
COMMON_WORDS = 10_000
SHORTEST_INSIDE_WORDS = 6

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\[nrt"/\\])+')
_LETTER = rf"[^\W_{UNSPACED}]"
_RUN = re.compile(rf"{_LETTER}+")
_IDENTIFIER = re.compile(r"[a-z0-9]+(?:[-_.@/+][a-z0-9]+)+")
_QUANTITY = re.compile(r"\d{1,4}(?:[-./]\d{1,2})?(?:[a-z]{1,2}|-[a-z-]+)?")
_CODENAME = re.compile(
    rf"\b(?:code[ -]?(?:named?|word)|nicknamed?|alias|dubbed)(?: is|:)? [\"']?"
    rf"(?!(?:for|the|was|of)\b)({_LETTER}{{3,}}(?:-{_LETTER}+)*)"
)
_PROPER_NAME = re.compile(
    r"\b(?:(?:[Pp]roject|called|named) [\"']?([A-Z][\w-]{2,})|(?<=\w )([A-Z]\w+(?:[ -][A-Z]\w+)+))"
)
_UNSPACED_NAME = re.compile(
    rf"(?:代号|代號|名叫|叫做|名字|名为|コードネーム|名前)[是为為は叫:]?([{UNSPACED}]{{2,4}})"
    rf"|[「『《\"]([{UNSPACED}]{{2,12}})[」』》\"]|([\u30a1-\u30fa\u30fc]{{4,}})"
)
_EVERYDAY = stems(
    " ".join(
        [*LEXICON["synonyms"], *LEXICON["kin"], *LEXICON["opposites"], LEXICON["common_verbs"]]
    )
)
_SPELLINGS = {
    read(group)[0].stem: group.split()
    for name in ("synonyms", "weekdays", "months", "languages")
    for group in LEXICON[name]
}
_HOLDERS = frozenset({"i", "my", "you", "your", "their", "am", "is", "are", "as", "has", "have"})


class Echoes:
    """Tells whether a text repeats any of `texts`, or with `rare_words` holds a rare word of one.

    `vocabulary` is the sentence model's tokenizer, which knows the common words. Without it nearly
    every word counts as rare, so that too much is erased and not too little.
    """

    def __init__(
        self, texts: Iterable[str], *, rare_words: bool, vocabulary: Tokenizer | None = None
    ) -> None:
        distinct = {text for text in texts if fold(text)}
        self._originals = [_Original.of(text) for text in distinct]
        rare = {word for text in distinct if rare_words for word in _rare_words(text, vocabulary)}
        self._rare = re.compile("|".join(map(_pattern, rare))) if rare else None

    def found_in(self, text: str) -> bool:
        # A trace step is JSON, where "é" may be "\u00e9" and a word may follow "\n" directly.
        unescaped = _ESCAPES.sub(lambda match: json.loads(f'"{match[0]}"'), text)
        return any(self._found_in(reading) for reading in {text, unescaped})

    def _found_in(self, text: str) -> bool:
        folded = fold(text)
        if self._rare and self._rare.search(folded):
            return True
        if any(one.verbatim in folded and one.bounded.search(folded) for one in self._originals):
            return True
        likely = [original for original in self._originals if original.may_be_in(folded)]
        if not likely:
            return False
        words = read(text.replace("_", " "))
        return any(original.is_reworded_in(words) for original in likely)


@dataclass(frozen=True)
class _Original:
    verbatim: str
    bounded: re.Pattern[str]
    stems: frozenset[str]
    details: frozenset[str]
    needed: int
    clues: list[set[str]]

    @classmethod
    def of(cls, text: str) -> Self:
        claim = Claim.of(text.replace("_", " "))
        if len(claim.stems) > 2:
            claim = claim.without(claim.actor)
        verbatim = fold(text).rstrip(".!?。") or fold(text)
        return cls(
            verbatim=verbatim,
            bounded=re.compile(rf"(?<!{_LETTER}){re.escape(verbatim)}(?!{_LETTER})"),
            stems=claim.stems,
            details=claim.details(*DETAILS),
            needed=ceil(KEPT * len(claim.stems)),
            clues=list({word.stem: _clues(word) for word in claim.content}.values()),
        )

    def may_be_in(self, folded: str) -> bool:
        """A quick look that spares most texts from being read word by word."""
        seen = sum(any(clue in folded for clue in clues) for clues in self.clues)
        return 0 < self.needed <= seen

    def is_reworded_in(self, words: list[Word]) -> bool:
        if len(self.stems) == 1:
            # "I'm vegetarian" repeats "Is vegetarian". "Find a vegetarian café" does not.
            return any(
                word.stem in self.stems and _is_said_of_someone(words[max(0, at - 3) : at])
                for at, word in enumerate(words)
            )
        said = [word.stem for word in words if word.kind in MEANINGFUL]
        width = SPREAD * len(self.stems) + 1
        window: Counter[str] = Counter()
        for at, stem in enumerate(said):
            if at >= width:
                window -= Counter([said[at - width]])
            if stem in self.stems:
                window[stem] += 1
                # With none of its names or numbers, it is another fact in the same frame.
                if len(window) >= self.needed and (not self.details or self.details & set(window)):
                    return True
        return False


def _is_said_of_someone(before: list[Word]) -> bool:
    return not before or before[-1].text == ":" or any(word.text in _HOLDERS for word in before)


def _clues(word: Word) -> set[str]:
    """Letters of which any form of the word has some. A number has too many forms to tell."""
    if word.kind is Kind.NUMBER:
        return {""}
    spellings = [*_SPELLINGS.get(word.stem, []), word.stem]
    return {spelling[: min(4, max(2, len(spelling) - 1))] for spelling in spellings}


def _rare_words(text: str, vocabulary: Tokenizer | None) -> Iterator[str]:
    plain, folded = undisguise(text)[0], fold(text)
    yield from _CODENAME.findall(folded)
    for names in _PROPER_NAME.findall(plain) + _UNSPACED_NAME.findall(folded):
        yield fold("".join(names))
    for identifier in _IDENTIFIER.findall(folded):
        if re.search(r"[\d_@]", identifier) and not _QUANTITY.fullmatch(identifier):
            yield identifier
    for run in _RUN.finditer(plain):
        if len(run[0]) > 2 and _is_rare(run, vocabulary):
            yield fold(run[0])


def _is_rare(run: re.Match[str], vocabulary: Tokenizer | None) -> bool:
    folded = fold(run[0])
    if any(map(str.isdigit, folded)):
        return not _QUANTITY.fullmatch(folded)
    word = read(folded)[0]
    named = run.start() > 0 and not run[0].islower()
    if word.kind is not Kind.CONTENT or word.stem in _EVERYDAY:
        return False
    if vocabulary is None:
        return True
    # A capital at the start may be a name's, unless the word looks like a verb.
    if named or (run.start() == 0 and not folded.endswith(("s", "ed", "ly"))):
        place = _place(folded, vocabulary)
        return place is None or place > (COMMON_NAMES if named else COMMON_WORDS)
    return all(_place(form, vocabulary) is None for form in (folded, word.form, word.stem))


def _place(word: str, vocabulary: Tokenizer) -> int | None:
    return vocabulary.token_to_id(f"▁{word.title()}") or vocabulary.token_to_id(f"▁{word}")


def _pattern(word: str) -> str:
    """A long word is found even inside another, as in "projectBluebird"; a short one is not."""
    if len(word) >= SHORTEST_INSIDE_WORDS or not _RUN.match(word):
        return r"[\W_]?".join(map(re.escape, re.split("[ _-]", word)))
    letter = rf"[^\W\d_{UNSPACED}]"
    return rf"(?<!{letter}){re.escape(word)}(?!(?!s\b){letter})"
