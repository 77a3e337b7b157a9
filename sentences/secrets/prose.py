"""Secrets that people write down: a label such as "door code", and a value near it.

The label alone is never enough. "The password is rotated monthly" and `password = form.password`
name a secret without giving it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sentences.secrets.labels import BEFORE_QUANTITY, COPULAS, LABEL, LINKS, ORDINARY
from sentences.secrets.tokens import is_placeholder

_REACH = 160

_SENTENCE_END = re.compile(r"\n|。|(?<=[a-z]{3})\. |; ")
_UNBROKEN = re.compile(r"[!-9;<>-~]{0,200}")
_WORD = re.compile(
    r"""(?<![A-Za-z0-9]) (?: "(?P<double>[^"\n]{1,80})" | '(?P<single>[^'\n]{1,80})'
                            | `(?P<tick>[^`\n]{1,80})` )
    | [「«]\ ?(?P<bracket>[^」»\n]{1,80}?)\ ?[」»]
    | [:=]+
    | [!#-&(-+\--9;<>-~] [!-9;<>-~]*+ (?:=++(?![!-~]))?  # Printable ASCII, up to a colon or equals.
    | [是为為はが] | [^\W\x00-\x7f是为為はが]+""",
    re.VERBOSE,
)
_QUALIFIER = re.compile(
    r"""["'\s]*+
    (?: (?:for|to|on|of|at|i|we|he|she|they|de|del|do|da|du|fur|per|voor|di|zum|от|для)
        \ [^,:=]+? )?
    (?: \b(?:s|is|was|es|est|ist|e|lautet|jest|adalah|now|still|just)\b | [\s:=是为為はが] )*+""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"$|[.,;)]| (?:and|but|for|with|all|if) | ?[-(]| ?[^\x00-\x7f]")
_DESCRIBES = re.compile(r"[a-z-]{2,}(?:ed|ing|ly|able|ible|less|ive|ory)")
_TECHNICAL = re.compile(
    r"""1password\w* | v?\d+(?:\.\d+)+ | (?-i:[A-Z]{2,8}-\d+) | [a-z]{2}-[a-z]+-\d | --?[a-z-]+
    | (?:argon|pbkdf|sha|md|aes|rsa|hs|rs|es|ed|base|utf|oauth|fido|wpa|auth|tls|x|iso|rfc|soc|ec
        |ipv|http|windows|office|hmac-sha|curve|pkcs) [-\#]?\d+(?:id|i|s|f|-\w+)?
    | \d+\+?-?(?:[a-z]{1,3}|digits?|char\w*|days?|hours?|min\w*|words?|bits?|months?|[a-z]*/\S+)
    | [\w.+-]+@[\w-]+(?:\.[a-z]+)+ | [~.]?/.* | [\w.-]+(?:/[a-z_.-]+)+/?""",
    re.VERBOSE | re.IGNORECASE,
)
_SOURCE_CODE = re.compile(
    r"""[\w.]*[(\[].* | [A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+ | _?[a-z]+\d?(?:_[a-z]+\d?)+
    | (?i:[\w-]*(?:password|token|secret|key|pwd)\d?) | [|}].*""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[#*]?\d(?:(?:, |[ -])?\d){2,19}[#*]?(?![A-Za-z0-9%]|[.,:/]\d)")
_SPELT_NUMBER = re.compile(
    r"(?i)(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b(?:, |[ -])?){4,12}(?<=\w)"
)
_UNIT = re.compile(
    r"(?i) ?(?:digit|char|bit|byte|day|hour|min|sec|ms\b|time|word|token|user|iteration|round|per)"
)
_GROUPED = re.compile(r"(?=.*\d)[A-Za-z\d]{4,8}(?:-[A-Za-z\d]{4,12})+")
_DICEWARE = re.compile(r"[a-z]{3,}(?:-[a-z]{3,}){3,}")
_WORD_RUN = re.compile(r"[a-z]{3,10}(?:,? [a-z]{3,10}\b){2,23}")
_VALUE_FIRST = re.compile(
    r"(?i)(?<!\S)[\"']?(\S{4,60}?)[\"']? (?:is|as) (?:the|my|his|her|their|our|a) (?:\S+ ){0,2}$"
)

# With no label, what a value is used for gives it away: "type 4471 to get in".
_KEYED_IN = re.compile(
    r"""\b(?:use|type|enter|dial|press|(?:key|punch|tap|put)\ in)\ ["']?(\S{4,60}?)["']?
    \ to\ (?:unlock|disarm|(?:log|sign)\ ?(?:in|on)|get\ in(?:to)?)\b""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class _Candidate:
    """A word or quotation that follows a label."""

    value: str
    start: int
    quoted: bool
    previous: str  # Empty straight after the label.
    between: str  # From the label to the value.
    rest: str  # From the value to the end of the sentence.

    @property
    def linked(self) -> bool:
        return not self.previous or self.previous in LINKS

    @property
    def direct(self) -> bool:
        """Whether all that lies between is "is", "for the router is" or the like."""
        return self.previous in COPULAS and bool(_QUALIFIER.fullmatch(self.between))

    @property
    def after(self) -> str:
        return self.rest[len(self.value) :]


def find(text: str) -> Iterator[tuple[int, int]]:
    # A label's reach ends with the next of its kind, so no stretch is read again and again.
    following: dict[str, int] = {}
    for label in reversed(list(LABEL.finditer(text))):
        kind = str(label.lastgroup)
        limit = min(label.end() + _REACH, following.get(kind, len(text)))
        following[kind] = label.end()
        yield from _values_after(text, label.end(), limit, _MEASURES[kind])
        before = _VALUE_FIRST.search(text, max(label.start() - 60, 0), label.start())
        if before and (_is_strong(before[1]) or (before[1].isdigit() and kind != "key")):
            yield before.span(1)
    for keyed in _KEYED_IN.finditer(text):
        if _is_strong(keyed[1]) or keyed[1].rstrip("#*").isdigit():
            yield keyed.span(1)


def _values_after(
    text: str, start: int, limit: int, measure: Callable[[_Candidate], int]
) -> Iterator[tuple[int, int]]:
    for candidate in _candidates(text, start, limit):
        if length := measure(candidate):
            yield candidate.start, candidate.start + length
            if not candidate.rest[length:].startswith((", ", " and ", " / ")):
                return


def _candidates(text: str, start: int, limit: int) -> Iterator[_Candidate]:
    if stop := _SENTENCE_END.search(text, start, limit):
        limit = stop.start()
    elif last_word := _UNBROKEN.match(text, limit):
        limit = last_word.end()
    previous = ""
    # In `"password": "x"` the first quotation mark closes the label.
    start += text.startswith(('"', "'"), start)
    for word in _WORD.finditer(text, start, limit):
        quotation = word.lastgroup
        position = word.start(quotation or 0)
        value = word[quotation] if quotation else _trim(word[0])
        if value and value.lower() not in LINKS:
            between, rest = text[start : word.start()], text[position:limit]
            yield _Candidate(value, position, bool(quotation), previous, between, rest)
        previous = word[0].lower()


def _trim(word: str) -> str:
    word = re.split(r"""["')\]][,>\]}]""", word)[0]
    return word.rstrip(".,;?\"'" if "(" in word else ".,;?\"')}")


def _is_a_name(value: str) -> bool:
    """Whether the value names a thing: a placeholder, an algorithm, a path, a variable."""
    return is_placeholder(value) or bool(
        _TECHNICAL.fullmatch(value) or _SOURCE_CODE.fullmatch(value)
    )


def _is_strong(value: str) -> bool:
    """Whether the value is shaped like a password, and like no word or name."""
    has_letter = any(character.isalpha() for character in value)
    odd = re.search(r"\d|\w[!@#$%^&*]+\w|[@#$%^&*]$", value)
    return len(value) >= 6 and has_letter and bool(odd) and not _is_a_name(value)


def _password(candidate: _Candidate) -> int:
    value = candidate.value
    if _is_strong(value) and " " not in value and (candidate.linked or len(value) >= 8):
        return len(value)
    if not candidate.linked or _TECHNICAL.fullmatch(value):
        return 0
    if length := _digits(candidate, shortest=4):
        return length
    said = candidate.previous in {"is", "was"}
    if _is_a_name(value) and not (said and re.fullmatch(r"[A-Z]?[a-z\d_.]+", value)):
        return 0
    if candidate.quoted:
        given = candidate.direct or candidate.previous in {"is", "was", "to"}
        return len(value) if given and value.lower() not in ORDINARY else 0
    if _DICEWARE.fullmatch(value):
        return len(value)
    return _plain_words(candidate) if candidate.direct else 0


def _plain_words(candidate: _Candidate) -> int:
    """The length of a value made of dictionary words: a name, or words that end the clause."""
    value = candidate.value
    if len(value) < 4 or not value.isascii() or not value[0].isalpha():
        return 0
    if value.lower() in ORDINARY or _DESCRIBES.fullmatch(value):
        return 0
    if candidate.previous == "=" and candidate.after.startswith((",", ")")):
        return 0  # A keyword argument.
    if _CLAUSE_END.match(candidate.after) or (value.istitle() and candidate.previous == "is"):
        return len(value)
    run = _WORD_RUN.match(candidate.rest)
    return run.end() if run and ORDINARY.isdisjoint(run[0].split()[:3]) else 0


def _login(candidate: _Candidate) -> int:
    if candidate.previous not in {"with", "using", "/", "and", ":", "is", "are"}:
        return 0
    user, _, value = candidate.value.rpartition("/")
    # A user name is often letters and digits too, but seldom has a capital or a symbol.
    second = bool(user) or candidate.previous == "/" or candidate.between.endswith(":")
    if "/" not in user and _is_strong(value) and (second or re.search(r"[A-Z!#$%&*]", value)):
        return len(candidate.value)
    return _digits(candidate, shortest=4) if candidate.previous == "with" else 0


def _digits(candidate: _Candidate, *, shortest: int) -> int:
    number = _NUMBER.match(candidate.rest) or _SPELT_NUMBER.match(candidate.rest)
    if not number or len(number[0]) < shortest or _UNIT.match(candidate.rest, number.end()):
        return 0
    is_date = re.fullmatch(r"20\d\d-\d\d-\d\d", number[0])
    return 0 if is_date or candidate.previous in BEFORE_QUANTITY else number.end()


def _code(candidate: _Candidate) -> int:
    introduced = candidate.linked or candidate.previous == "with"
    if length := _digits(candidate, shortest=3 if introduced else 4):
        return length
    value = candidate.value
    listed = candidate.previous.endswith(",") or candidate.previous == "and"
    mixed = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d#*]{4,}", value)
    shaped = (mixed or _GROUPED.fullmatch(value)) and not _is_a_name(value)
    return len(value) if shaped and (introduced or listed) else 0


def _phrase(candidate: _Candidate) -> int:
    run = _WORD_RUN.match(candidate.rest) if candidate.linked else None
    if not run or _DESCRIBES.fullmatch(candidate.value):
        return 0
    words = run[0].replace(",", "").split()
    ordinary = sum(word in ORDINARY for word in words)
    return run.end() if len(words) >= 5 and ordinary <= len(words) // 6 else 0


def _answer(candidate: _Candidate) -> int:
    if candidate.previous not in COPULAS or candidate.value.endswith("?"):
        return 0
    if candidate.quoted:
        return len(candidate.value)
    name = re.match(r"[A-Z]\w+(?: [A-Z]\w+){0,3}|\w+(?=$|[.,])", candidate.rest)
    if not name or candidate.value.lower() in ORDINARY or _DESCRIBES.fullmatch(name[0]):
        return 0
    return name.end()


def _key(candidate: _Candidate) -> int:
    value = candidate.value
    if len(value) < 8 or " " in value or _is_a_name(value):
        return 0
    parts = re.split(r"[\W_]", value)
    longest = max((len(part) for part in parts if not part.isalpha()), default=0)
    opaque = longest >= 10 or re.fullmatch(r"[A-Z2-7]{16,}", value)
    grouped = len(parts) > 2 and _GROUPED.fullmatch(value)
    if longest >= 24 or (candidate.linked and (opaque or grouped)):
        return len(value)
    garbled = _is_strong(value) and re.search(r"[!@#$%^&*]|\d[a-z]+\d", value)
    return len(value) if (garbled or _DICEWARE.fullmatch(value)) and candidate.direct else 0


# Each gives the length of the secret that starts at a candidate, or 0.
_MEASURES: dict[str, Callable[[_Candidate], int]] = {
    "password": _password,
    "unspaced": _password,
    "login": _login,
    "code": _code,
    "phrase": _phrase,
    "answer": _answer,
    "key": _key,
}
