"""Numbers, names, accents and symbols, which a model blurs and a fact must keep exact."""

import re
import unicodedata
from collections.abc import Iterator

from sentences.normalise import fold
from sentences.words import FUNCTION_WORDS, terms

_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,:]\d+)*")
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELT = re.compile(rf"\b(?:{'|'.join(_SMALL)})\b")
# Addresses, paths and identifiers: letters joined by marks that prose does not use that way.
_IDENTIFIER = re.compile(r"\w+(?:[._/@\\]+\w+)+|\w*(?:[^\W\d]\d|\d[^\W\d]+\d)\w*|--?\b(?<!\w-)\w+")
_NOT_NAMES = FUNCTION_WORDS | {"user"}


def are_same_words(one: str, other: str) -> bool:
    """Whether they differ at most in their first letter's case and a closing full stop."""
    return _plain(one) == _plain(other)


def agree(one: str, other: str) -> bool:
    """Whether neither text has a particular that the other lacks or spells differently."""
    return (
        numbers(one) == numbers(other)
        and _symbols(one) == _symbols(other)
        and _accented(one) == _accented(other)
        and set(_IDENTIFIER.findall(one)) == set(_IDENTIFIER.findall(other))
        and not (names_missing(one, other) or names_missing(other, one))
    )


def numbers(text: str) -> list[str]:
    digits = _SPELT.sub(lambda match: str(_SMALL.index(match[0])), fold(text))
    return [re.sub(r":00$|,(?=\d{3})", "", number) for number in _NUMBER.findall(digits)]


def names_missing(text: str, from_text: str) -> bool:
    """Whether `text` has a name that is not in the other text in any case or inflection."""
    there = set(terms(from_text))
    return any(not there.issuperset(terms(name)) for name in _names(text))


def _names(text: str) -> Iterator[str]:
    for word in _WORD.finditer(text):
        opens = not text[: word.start()].strip() or text[: word.start()].rstrip()[-1] in ".!?:"
        if not (opens or word[0].islower() or word[0].lower() in _NOT_NAMES):
            yield word[0]


def _plain(text: str) -> str:
    return text[:1].lower() + text[1:].rstrip(".。")


def _symbols(text: str) -> set[str]:
    return {c for c in text if c in "#%*" or (unicodedata.category(c)[0] == "S" and c != "`")}


def _accented(text: str) -> set[str]:
    return {word for word in _WORD.findall(text.lower()) if not word.isascii()}
