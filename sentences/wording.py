"""A text as a row of words, with numbers, times, days and synonyms each in one spelling."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from importlib.resources import files

from Stemmer import Stemmer

from sentences.normalise import fold, undisguise
from sentences.words import FUNCTION_WORDS

LEXICON = tomllib.loads(files("sentences").joinpath("lexicon.toml").read_text(encoding="utf-8"))
UNSPACED = "\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff"


class Kind(Enum):
    PAUSE = auto()
    GRAMMAR = auto()
    NEGATION = auto()
    CONTENT = auto()
    NAME = auto()
    LANGUAGE = auto()
    NUMBER = auto()
    DATE = auto()


DETAILS = frozenset({Kind.NAME, Kind.LANGUAGE, Kind.NUMBER, Kind.DATE})
MEANINGFUL = DETAILS | {Kind.CONTENT}


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    """As written, but folded."""
    form: str
    """Shared only by words that say the same: "answers" and "reply", "two" and "2"."""
    stem: str
    """Shared by a family of words: "lives", "lived" and "living"."""
    kind: Kind


def listed(name: str) -> frozenset[str]:
    return frozenset(LEXICON[name].split())


def _first_of_each(*names: str) -> dict[str, str]:
    groups = [group.split() for name in names for group in LEXICON[name]]
    return {word: group[0] for group in groups for word in group}


_SYNONYMS = _first_of_each("synonyms")
_DATES = _first_of_each("weekdays", "months")
_LANGUAGES = _first_of_each("languages")
_NEGATIONS = listed("negations")
_GRAMMAR = FUNCTION_WORDS | listed("fillers") | listed("foreign_function_words")

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(_UNITS.split())} | {
    word: value * 10 for value, word in enumerate(_TENS.split(), start=2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}
_SPELT_NUMBER = re.compile(
    rf"\b(?:({_TENS.replace(' ', '|')})[ -]({'|'.join(_UNITS.split()[1:10])})"
    rf"|({'|'.join(_NUMBERS)}))\b",
    re.I,
)
_SCALED_NUMBER = re.compile(rf"\b(\d{{1,9}}(?:\.\d{{1,3}})?|a(?= )) ?({'|'.join(_SCALES)})\b", re.I)
_CLOCK = re.compile(r"\b(\d\d?)(?:[:.](\d\d))? ?([ap])(?:m\b|\.m\b\.?)", re.I)
_REWRITES = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in [
        (r"\b(?:can't|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"\b(do|does|did|is|are|was|has|have|would|should|could)n'?t\b", r"\1 not"),
        (r"n't\b", " not"),
        (r"(?<=\w)'(?:s|m|re|ve|d)\b", ""),
        (r"(?<=\w)'ll\b", " will"),
        (r"\be-mail", "email"),
        (r"\b(?:noon|midday)\b", "12:00"),
        (r"\b0(\d:\d\d)\b", r"\1"),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
        (r"\b(\d+)(km|kg|cm|mm|ml|gb|mb|min|h)\b", r"\1 \2"),
        (r"([$€£]) ?(\d+(?:\.\d+)?k?)", r"\2 \1"),
    ]
]
# Vowel signs of Indic scripts are not "word characters" to `re`.
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(
    rf"ない|ません|[{UNSPACED}]|(?:(?<!\w)-(?=\d))?{_LETTER}+(?:[./:@]{_LETTER}+)*(?:[+#]+|-(?!\w))?|[^\s\"'`-]"
)
_PAUSES = frozenset(".,;:!?()。、")
_SENTENCE_ENDS = frozenset(".!?:。")


def read(text: str) -> list[Word]:
    return list(_words(_respell(undisguise(text)[0])))


def stems(text: str) -> frozenset[str]:
    return frozenset(word.stem for word in read(text))


def _respell(text: str) -> str:
    text = _SPELT_NUMBER.sub(
        lambda match: str(sum(_NUMBERS[fold(part)] for part in match.groups() if part)), text
    )
    text = _CLOCK.sub(_on_the_24_hour_clock, text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _SCALED_NUMBER.sub(_multiplied, text)


def _on_the_24_hour_clock(match: re.Match[str]) -> str:
    hour = int(match[1]) % 12 + (12 if match[3] in "pP" else 0)
    return f"{hour}:{match[2] or '00'}"


def _multiplied(match: re.Match[str]) -> str:
    count = 1.0 if match[1] in "aA" else float(match[1])
    return f"{count * _SCALES[fold(match[2])]:.15g}"


def _words(text: str) -> Iterator[Word]:
    # A stemmer is not thread-safe, and its cache would keep people's words.
    stemmer = Stemmer("english", 0)
    capitals_tell = not (text.isupper() or (text.istitle() and text.count(" ") > 3))
    opening = True
    for token in _TOKEN.findall(text):
        folded = token.lower() if token.isascii() else fold(token)
        capital = capitals_tell and token != "I" and not token[opening:].islower()
        form, kind = _classify(folded, named=capital and token[opening:].lower() != token[opening:])
        yield Word(folded, form, stemmer.stemWord(form), kind)
        opening = token in _SENTENCE_ENDS


def _classify(word: str, *, named: bool) -> tuple[str, Kind]:
    singular = _singular(word)
    if word in _PAUSES:
        return word, Kind.PAUSE
    if word in _NEGATIONS:
        return word, Kind.NEGATION
    if any(map(str.isdigit, word)):
        return _SYNONYMS.get(word, word), Kind.NAME if word[0].isalpha() else Kind.NUMBER
    if (date := _DATES.get(word) or _DATES.get(singular)) and (named or word != "may"):
        return date, Kind.DATE
    if word in _LANGUAGES:
        return _LANGUAGES[word], Kind.LANGUAGE
    if named:
        return _SYNONYMS.get(word, word), Kind.NAME
    form = _SYNONYMS.get(word) or _SYNONYMS.get(singular)
    if word in _GRAMMAR or not (form or word[-1:].isalnum() or len(word) > 1):
        return form or word, Kind.GRAMMAR
    return form or singular, Kind.CONTENT


def _singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4 and word != "movies":
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes", "goes")) else word[:-1]
