"""Numbers, names, accents and symbols, which a model blurs and a fact must keep exact."""

import re
import unicodedata
from collections.abc import Iterator

from sentences.normalise import fold
from sentences.words import FUNCTION_WORDS, terms

_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,:]\d+)*")
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_VALUES = dict(zip(_SMALL + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_SPELT = re.compile(rf"\b(?:({'|'.join(_TENS)})[ -])?({'|'.join(_VALUES)})\b")
_AFTERNOON = re.compile(r"(?<![\d:])(\d\d?)(:\d\d)? ?p\.?m\b")
# Of two texts with the same content words in the same order, these alone may differ.
_HARMLESS = set(
    _WORD.findall("a an the i me my our we their they am is are has have do does don doesn not s")
)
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
        and _moods(one) == _moods(other)
        and _symbols(one) == _symbols(other)
        and _accented(one) == _accented(other)
        and set(_IDENTIFIER.findall(one)) == set(_IDENTIFIER.findall(other))
        and not (names_missing(one, other) or names_missing(other, one))
        and not _differ_in_a_small_word(one, other)
    )


def numbers(text: str) -> list[str]:
    """In order, as digits. Times are on the 24-hour clock."""
    plain = _SPELT.sub(lambda n: str(_VALUES.get(n[1], 0) + _VALUES[n[2]]), fold(text))
    plain = _AFTERNOON.sub(lambda time: f"{int(time[1]) % 12 + 12}{time[2] or ''}", plain)
    return [re.sub(r":00$|,(?=\d{3})|^0(?=\d:)", "", number) for number in _NUMBER.findall(plain)]


def names_missing(text: str, from_text: str) -> bool:
    """Whether `text` has a name that the other text lacks, even in lower case."""
    there = set(map(_as_name, _WORD.findall(from_text)))
    return not there.issuperset(map(_as_name, _names(text)))


def _as_name(word: str) -> str:
    return word.casefold().replace("days", "day")  # "On Mondays" is "every Monday".


def _differ_in_a_small_word(one: str, other: str) -> bool:
    """Whether that or a tense is all that tells them apart, as with working at Slack or on it."""
    ours, theirs = _WORD.findall(one.lower()), _WORD.findall(other.lower())
    small = FUNCTION_WORDS.intersection(set(ours) ^ set(theirs)) - _HARMLESS
    return terms(one) == terms(other) and (bool(small) or _is_past(ours) != _is_past(theirs))


def _is_past(words: list[str]) -> bool:
    return next((word for word in words if word not in _NOT_NAMES), "").endswith("ed")


def _names(text: str) -> Iterator[str]:
    for word in _WORD.finditer(text):
        opens = not text[: word.start()].strip() or text[: word.start()].rstrip()[-1] in ".!?:"
        if not (opens or word[0].islower() or word[0].lower() in _NOT_NAMES):
            yield word[0]


def _plain(text: str) -> str:
    return text[:1].lower() + text[1:].rstrip(".。")


def _moods(text: str) -> set[str]:
    """Words that make a fact a wish or a thing of the past."""
    return set(
        re.findall(r"\b(?:would(?! rather)|might|used to|(?:was|were)(?! born))\b", fold(text))
    )


def _symbols(text: str) -> set[str]:
    signs = {c for c in text if unicodedata.category(c)[0] == "S" and c != "`"}
    return signs.union(re.findall(r"[#%*]|(?<=\w)-(?!\w)", text))


def _accented(text: str) -> set[str]:
    return {word for word in _WORD.findall(text.lower()) if not word.isascii()}
