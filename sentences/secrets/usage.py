"""Secrets known by what the sentence does with them: "4821 opens the garage".

This starts from each value and looks for cues on both sides, so word order and language matter
little. `prose` starts from a label, and can therefore find values that are plain words.
"""

import re
from collections.abc import Iterator

from sentences.secrets import cues
from sentences.secrets.harmless import is_measured, is_named
from sentences.secrets.labels import LABEL
from sentences.secrets.shapes import NUMBER, SPELT_NUMBER, SPELT_SIGN, is_a_name, is_strong
from sentences.secrets.vocabulary import BEFORE_QUANTITY, ORDINARY, describes

_REACH = 70
_DIGIT = re.compile(r"\d")
_VALUE = re.compile(
    r"(?<![\w/$€£@+-])(?<!\w\.)(?<!\d[,:])"
    rf"(?:(?P<number>(?>{NUMBER.pattern})(?![-_@]\w)|\d{{2,5}}[A-D]\d{{0,3}}(?![\w-]))"
    r"|(?=[\w!@#$%^&*+/.-]{0,60}?\d)[A-Za-z\d](?:[\w!@#$%^&*+/-]|\.(?=\w)){5,200}+=*+)",
    re.ASCII,
)
_KEY = re.compile(r"(?=(?:\D*\d){3})(?=.*[A-Za-z])(?=.*[A-Za-z\d]{12})[\w+/-]{16,}=*")
_YEAR_OR_TIME = re.compile(r"(?:19|20)\d\d|[012]\d[03]0")
_DATE_OR_AMOUNT = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-\d\d?|\d\d?, \d+|[1-9]\d?(?: ?000)+|\d00")
_WAKING = re.compile(r"(?i)alarm\D*(?:0?\d|[12]\d)[0-5][05]$")
_ADDRESS_AND_SLASH = re.compile(r"@[\w.-]+ / $")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+ $")
_SENTENCE_END = re.compile(r"\n|。|(?<=\w{3})[.!?] ")


def find(text: str) -> Iterator[tuple[int, int]]:
    for match in _values(text):
        start, end = match.span()
        before = _SENTENCE_END.split(text[max(start - _REACH, 0) : start])[-1]
        after = _SENTENCE_END.split(text[end : end + _REACH])[0]
        if match.re is cues.WITH_WORD:
            if cues.ACCESS.search(f"{before} {after}") and not describes(match["word"], "is"):
                yield match.span("word")
            continue
        if match.lastgroup or match.re is SPELT_NUMBER:
            secret = not is_measured(text, end) and _is_code(match[0], before, after)
        else:
            secret = _is_key(match[0], before, after) or _is_password(match[0], before, after)
        # In "the code for my phone is 4821", the phone is not what the number is.
        if secret and (not is_named(text, start) or _is_code_of(before)):
            yield start, end


def _values(text: str) -> Iterator[re.Match[str]]:
    if _DIGIT.search(text):
        yield from _VALUE.finditer(text)
    if "word" in text or '"' in text:
        yield from cues.WITH_WORD.finditer(text)
    if not text.isascii() or SPELT_SIGN.search(text):
        yield from SPELT_NUMBER.finditer(text)


def _is_code_of(before: str) -> bool:
    return bool(cues.CODE_OF.search(before.rpartition(",")[2]))


def _is_instrument(before: str, after: str) -> bool:
    """Whether something is done with the value, or by typing it."""
    close = before[-30:]
    return bool(cues.WITH.search(close) or cues.TYPE.search(close) or cues.BY.match(after))


def _is_code(value: str, before: str, after: str) -> bool:
    previous = "".join(before.lower().split()[-1:])
    typed = cues.TYPE.search(before[-30:])
    if (previous in BEFORE_QUANTITY and not typed) or _DATE_OR_AMOUNT.fullmatch(value):
        return False
    if _is_labelled_after(after, {"code", "password"}) and not cues.PURPOSE.match(after):
        return True
    sentence = f"{before} {after}"
    instrument = _is_instrument(before, after) and not _is_counting(after)
    stated = cues.IS.search(before[-30:]) or cues.IS_THE.match(after)
    if (instrument and cues.ACCESS.search(sentence)) or cues.UNLOCKS.match(after):
        return True
    if stated and len(value) <= 4 and cues.CARD_BACK.search(sentence):
        return True
    if not (instrument or stated) and (_YEAR_OR_TIME.fullmatch(value) or len(value) < 4):
        return bool(cues.OPENS.match(after) and cues.LOCK.search(after) and not before.strip())
    if cues.TEXTED.search(sentence) and cues.CODE.search(sentence):
        return len(value) >= 4
    return bool(cues.LOCK.search(sentence)) and bool(
        typed
        or cues.CODE.search(sentence)
        or (cues.OPENS.match(after) and not _CAPITALISED.search(before))
        or (cues.LOCK_IS.search(before) and not _WAKING.search(before + value))
        or (instrument and not cues.DEVICE.search(sentence) and not _YEAR_OR_TIME.fullmatch(value))
        or ((stated or cues.ENDS.match(after)) and cues.ACCESS.search(sentence))
    )


def _is_counting(after: str) -> bool:
    """Whether a plural follows the number, as in "opened with 1200 products"."""
    noun = re.match(r" ([a-z]{3,}s)\b", after)
    return bool(noun and noun[1] not in ORDINARY)


def _is_password(value: str, before: str, after: str) -> bool:
    if not is_strong(value):
        return False
    if _is_labelled_after(after, {"code", "password", "key"}) or cues.OPENS.match(after):
        return True
    if _ADDRESS_AND_SLASH.search(before):
        return True
    if _is_instrument(before, after):
        return bool(cues.ACCESS.search(f"{before} {after}") or cues.WIFI.search(before))
    return bool(cues.IS.search(before) and cues.LOCK.search(before) and cues.CODE.search(before))


def _is_key(value: str, before: str, after: str) -> bool:
    if not _KEY.fullmatch(value) or is_a_name(value):
        return False
    if _is_labelled_after(after, {"key", "password"}):
        return True
    sentence = f"{before} {after}"
    used = cues.WITH.search(before) or cues.BY.match(after) or cues.TAKES.search(before)
    service = cues.SERVICE.search(sentence) or cues.ACCESS.search(sentence)
    return bool(used and service) and not cues.VERSIONING.search(sentence)


def _is_labelled_after(after: str, kinds: set[str]) -> bool:
    """Whether the value is followed by "is the wifi password", "がパスワード" or the like."""
    link = cues.IS_THE.match(after) or cues.PURPOSE.match(after)
    label = link and LABEL.search(after, link.end(), link.end() + 40)
    if not link or not label or len(after[link.end() : label.start()].split()) > 5:
        return False
    return str(label.lastgroup).removeprefix("unspaced_") in kinds
