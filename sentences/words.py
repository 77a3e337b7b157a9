"""The words that carry a text's content, and its size in a prompt."""

import math
import re
import unicodedata

from Stemmer import Stemmer

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_HIRAGANA = "\u3041-\u309f"
_LETTER = rf"[^\W_{_HAN}{_KATAKANA}{_HIRAGANA}]"
_WORD = re.compile(
    rf"([{_HAN}]+|[{_KATAKANA}]+|[{_HIRAGANA}]+)|({_LETTER}+)(?:['’](?:s|t|m|d|re|ve|ll)\b)?"
)

FUNCTION_WORDS = frozenset(
    """
    a about after again all also am an and any anything are aren as at be because been before
    being both but by can cannot could couldn did didn do does doesn doing don during each else
    for from had hadn has hasn have haven having he her here hers herself him himself his how i if
    in into is isn it its itself just me might mine more most much must my myself no nor not of
    off on once only onto or other our ours out over own please s shall she should shouldn so some
    something such than that the their theirs them themselves then there these they this those
    through to too under until up upon us very was wasn we were weren what when where whether
    which while who whom whose why will with won would wouldn you your yours yourself
    """.split()  # noqa: SIM905
)


def terms(text: str) -> list[str]:
    """Stemmed content words, in order. Chinese and Japanese give pairs of characters."""
    # A stemmer is not thread-safe, and its cache would keep people's words.
    stemmer = Stemmer("english", 0)
    found: list[str] = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if run:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        elif word not in FUNCTION_WORDS:
            found.append(stemmer.stemWord(word))
    return found


def count_tokens(text: str) -> int:
    """A slightly high estimate of the tokens that a language model makes of the text."""
    return math.ceil(len(text.encode()) / 3)
