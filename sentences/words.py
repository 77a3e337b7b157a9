"""The words that carry a text's content, and its size in a prompt."""

import math
import re

from Stemmer import Stemmer

from sentences.normalise import fold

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
# The commonest of other languages, as `fold` spells them, less any that are also English words.
_FOREIGN_FUNCTION_WORDS = frozenset(
    """
    al como con cual cuando del donde el en es esta la las le los mi para por que quien se su un
    una y au avec ce dans des du elle est et il je les ou pas qu quel quelle qui sur une vous auf
    das dem der ein eine er fur ich im ist mit nicht sie und von wie wo zu zur che da de di em
    nao per qual uma een het и в на не с у о к я он она что как где кто это какой какая по из
    """.split()  # noqa: SIM905
)
# Chinese and Japanese have no spaces, so their function words serve to cut a text into phrases.
_CJK_FUNCTION_WORDS = re.compile(
    "|".join(
        """
        为什么 什么 怎么样 怎么 怎样 如何 哪里 哪个 哪些 多少 我们 你们 他们 她们 这个 那个 这些
        那些 一个 一只 一些 一下 可以 应该 需要 没有 已经 现在 今天 时候 非常 因为 所以 但是 如果
        喜欢 使用 用户 知道 告诉 為什麼 什麼 怎麼 我們 這個 喜歡 用戶 的 了 是 在 我 你 您 他 她 它
        吗 嗎 呢 吧 和 很 也 把 给 请 帮 这 哪 谁 私 僕 彼女 彼 何 今日 ユーザー
        わたし あなた これ それ あれ
        """.split()  # noqa: SIM905
    )
)
_WEAK_ALONE = frozenset(
    "不有要想会能去来到用做说对从与个一人上下中大小多都就还好使行思教方事時見言"
)
_IGNORED = FUNCTION_WORDS | _FOREIGN_FUNCTION_WORDS | _WEAK_ALONE

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u30ff"
_LETTER = rf"(?:[^\W_{_HAN}{_KANA}]|[\u0900-\u0e7f])"
_NOT_A_PARTICLE = "(?![をがはのにでとへ])[\u3041-\u3096]"
_WORD = re.compile(
    rf"(?P<spaced>{_LETTER}+(?:\+\+|#)?)(?:'(?:s|t|m|d|re|ve|ll)\b)?"
    rf"|(?P<han>[{_HAN}]+)"
    r"|(?P<katakana>[\u30a1-\u30fa\u30fc]{2,})"
    # Hiragana is mostly grammar. It is a noun if a case particle follows, or if it stands alone.
    rf"|(?P<hiragana>(?:{_NOT_A_PARTICLE}){{2,6}}(?=[をがは])|^[\u3041-\u3096]{{2,4}}$)"
)
_HANGUL = re.compile("[\uac00-\ud7a3]")
_UNSPACED = re.compile(f"[{_HAN}{_KANA}]")
_PIECE = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|[0-9]{1,2}|\s{2,8}|[\t\n]|[!-~]")


def terms(text: str) -> list[str]:
    """Stemmed content words, in order. Chinese and Japanese give short runs of characters."""
    # A stemmer is not thread-safe, and its cache would keep people's words.
    stemmer = Stemmer("english", 0)
    found: list[str] = []
    for match in _WORD.finditer(_CJK_FUNCTION_WORDS.sub(" ", fold(text))):
        word = match[match.lastgroup or 0]
        if word in _IGNORED:
            continue
        if match.lastgroup == "han":
            found += _runs(word, 2)
        elif match.lastgroup == "katakana":
            found += _runs(word, 4)
        elif _HANGUL.match(word):
            found.append(word[:2])  # Korean joins its particles to the end of a word.
        else:
            found.append(stemmer.stemWord(word))
    return found


def is_unspaced(term: str) -> bool:
    """Whether a term is Chinese or Japanese, and so may be part of a longer run."""
    return bool(_UNSPACED.match(term))


def count_tokens(text: str) -> int:
    """A slightly high estimate of the tokens that a language model makes of the text."""
    wide_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    return len(_PIECE.findall(text)) + math.ceil(wide_bytes * 0.45)


def _runs(word: str, length: int) -> list[str]:
    return [word[start : start + length] for start in range(max(1, len(word) - length + 1))]
