"""Secrets that people write down: a label such as "door code", and a value near it.

The label alone is never enough. "The password is rotated monthly" and `password = form.password`
name a secret without giving it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sentences.scanning import finditer
from sentences.secrets.harmless import is_measured, is_named
from sentences.secrets.labels import LABEL
from sentences.secrets.shapes import NUMBER, SPELT_NUMBER, TECHNICAL, is_a_name, is_strong
from sentences.secrets.vocabulary import BEFORE_QUANTITY, COPULAS, LINKS, ORDINARY, describes

_REACH = 160

_SENTENCE_END = re.compile(r"\n|。|(?<=[a-z]{3})\. |; ")
_UNBROKEN = re.compile(r"[!-9;<>-~]{0,200}")
_WORD = re.compile(
    r"""(?<![A-Za-z0-9]) (?: "(?P<double>[^"\n]{1,80})" | '(?P<single>[^'\n]{1,80})'
                            | `(?P<tick>[^`\n]{1,80})` )
    | [「『«]\ ?(?P<bracket>[^」』»\n]{1,80}?)\ ?[」』»]
    | [:=]+
    | [!#-&(-+\--9;<>-~] [!-9;<>-~]*+ (?:=++(?![!-~]))?  # Printable ASCII, up to a colon or equals.
    | [是为為はが는은成了を를을] | [^\W\x00-\x7f是为為はが는은成了を를을]+""",
    re.VERBOSE,
)
_QUALIFIER = re.compile(
    r"""["'\s]*+
    (?: (?:for|to|on|of|at|i|we|he|she|they|de|del|do|da|du|fur|per|voor|di|zum|от|для
            |zur|vom|des|von|pour|para|dell[ao]?|untuk|buat|wi-?fi|wlan|[eg]-?mail|router)
        \ [^,:=]+? | (?:d|dell)'[^,:=]+? | (?:[\w-]+\ ){1,3}?(?=adalah|ialah|yaitu) )?
    (?: \b(?:s|is|was|es|est|c'est|ist|e|lautet|heißt|jest|adalah|ialah|yaitu|now|still|just
            |literally)\b
        | [\s:=是为為はが는은] )*+""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"$|[.,;)]| (?:and|but|for|with|all|if) | ?[-(]| ?(?:です|だ|でした|입니|이[다야에]|예요|야|임)"
    r"| ?[^\x00-\x7f\u3040-\u9fff\uac00-\ud7af]"
)
_POSTAL_PIN = re.compile(r"(?i)pin(?: ?code)?(?: is|:)? [1-8]\d\d ?\d{3}\b")
_ADDRESS = re.compile(r"(?i)\b(?:address|lives?|road|street|nagar|postal|area|deliver\w*|india)\b")
_GROUPED = re.compile(r"(?=.*\d)[A-Za-z\d]{4,8}(?:-[A-Za-z\d]{4,12})+")
_SPACED_KEY = re.compile(r"(?=.{0,19}\d)[A-Z\d]{4,6}(?: [A-Z\d]{4,6}\b){3,15}")
_DICEWARE = re.compile(r"[a-z]{3,}(?:-[a-z]{3,}){3,}")
_UNSPACED_RUN = re.compile(r"(?:[\u3041-\u3096]{3,7}[ 、]|[\u4e00-\u9fff]{1,2}[ 、]){5,23}\w+")
_ANSWER = re.compile(
    r"""[A-Z][a-z]\w*(?:\ [A-Z]\w+){0,3} | \d\d?\ [A-Z][a-z]+\ \d{4} | (?a:\w+(?:\ [a-z]+)?)(?=$
    |[.,])
    | (?!保密|秘密|内緒|비밀|.{0,6}(?:ない|ません|[的不]))
      [^\W\x00-\x7fにをで]{1,6}?(?=です|입니다|이?[다야][.]?$|예요|$)""",
    re.VERBOSE,
)
_WORD_RUN = re.compile(r"[a-z]{3,10}(?:,? [a-z]{3,10}\b){2,23}")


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
    for label in reversed(list(finditer(LABEL, text))):
        kind = str(label.lastgroup).removeprefix("unspaced_")
        limit = min(label.end() + _REACH, following.get(kind, len(text)))
        following[kind] = label.end()
        if not _is_postcode(text, label):
            yield from _values_after(text, label.end(), limit, _MEASURES[kind])


def _is_postcode(text: str, label: re.Match[str]) -> bool:
    """In India a postcode is a "PIN code", of six digits."""
    return bool(
        _POSTAL_PIN.match(text, label.start())
        and _ADDRESS.search(text, max(label.start() - 80, 0), label.end() + 40)
    )


def _values_after(
    text: str, start: int, limit: int, measure: Callable[[_Candidate], int]
) -> Iterator[tuple[int, int]]:
    for candidate in _candidates(text, start, limit):
        length = measure(candidate)
        if length and (candidate.direct or not is_named(text, candidate.start)):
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


def _password(candidate: _Candidate) -> int:
    value = candidate.value
    if is_strong(value) and " " not in value and (candidate.linked or len(value) >= 8):
        return len(value)
    if not candidate.linked or TECHNICAL.fullmatch(value):
        return 0
    if length := _digits(candidate, shortest=4):
        return length
    said = candidate.previous in {"is", "was"}
    if is_a_name(value) and not (
        said and re.fullmatch(r"[A-Z]?[a-z\d_.]+(?:(?<=\.)[A-Z][a-z.]+)*", value)
    ):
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
    if describes(value, candidate.previous):
        return 0
    if candidate.previous == "=" and candidate.after.startswith((",", ")")):
        return 0  # A keyword argument.
    if _CLAUSE_END.match(candidate.after) or (value.istitle() and candidate.previous == "is"):
        return len(value)
    run = _WORD_RUN.match(candidate.rest) if candidate.previous in {"is", "was", ":", "="} else None
    return run.end() if run and ORDINARY.isdisjoint(run[0].split()[:3]) else 0


def _login(candidate: _Candidate) -> int:
    if candidate.previous not in {"/", "and", "to", *COPULAS}:
        return 0
    user, _, value = candidate.value.rpartition("/")
    # A user name is often letters and digits too, but seldom has a capital or a symbol.
    second = bool(user) or candidate.previous == "/" or candidate.between.endswith(":")
    if (
        "/" not in user
        and is_strong(value)
        and (second or re.search(r"[A-Z!#$%&*]|\d[a-z]+\d", value))
    ):
        return len(candidate.value)
    return 0


def _digits(candidate: _Candidate, *, shortest: int) -> int:
    number = NUMBER.match(candidate.rest) or SPELT_NUMBER.match(candidate.rest)
    if not number or len(number[0]) < shortest or is_measured(candidate.rest, number.end()):
        return 0
    is_date = re.fullmatch(r"20\d\d-\d\d-\d\d", number[0])
    is_phone = candidate.previous in {"on", "at", "unter", "al", "au"} and len(number[0]) > 8
    return 0 if is_date or is_phone or candidate.previous in BEFORE_QUANTITY else number.end()


def _code(candidate: _Candidate) -> int:
    introduced = candidate.linked or candidate.previous == "with"
    if length := _digits(candidate, shortest=3 if introduced else 4):
        return length
    value = candidate.value
    listed = candidate.previous.endswith(",") or candidate.previous == "and"
    mixed = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d#*]{4,}", value)
    shaped = (mixed or _GROUPED.fullmatch(value)) and not is_a_name(value)
    return len(value) if shaped and (introduced or listed) else 0


def _phrase(candidate: _Candidate) -> int:
    run = _WORD_RUN.match(candidate.rest) if candidate.linked else None
    if not run:
        unspaced = _UNSPACED_RUN.match(candidate.rest)
        return unspaced.end() if unspaced else 0
    if describes(candidate.value, "is") and len(run[0].split()) < 12:
        return 0
    words = run[0].replace(",", "").split()
    ordinary = sum(word in ORDINARY for word in words)
    enough = len(words) >= (5 if candidate.previous else 8)
    return run.end() if enough and ordinary <= len(words) // 8 else 0


def _answer(candidate: _Candidate) -> int:
    named = not candidate.previous and candidate.value.istitle() and candidate.after in {"", "."}
    if not (candidate.previous in COPULAS or named) or candidate.value.endswith("?"):
        return 0
    if candidate.quoted:
        return len(candidate.value)
    name = _ANSWER.match(candidate.rest)
    if not name or describes(candidate.value, candidate.previous) or is_a_name(candidate.value):
        return 0
    return name.end()


def _key(candidate: _Candidate) -> int:
    value = candidate.value
    if candidate.linked and (spaced := _SPACED_KEY.match(candidate.rest)):
        return spaced.end()
    if len(value) < 8 or " " in value or is_a_name(value):
        return 0
    parts = re.split(r"[\W_]", value)
    longest = max((len(part) for part in parts if not part.isalpha()), default=0)
    opaque = longest >= 10 or re.fullmatch(r"[A-Z2-7]{16,}", value)
    grouped = len(parts) > 2 and _GROUPED.fullmatch(value)
    if longest >= 24 or (candidate.linked and (opaque or grouped)):
        return len(value)
    garbled = is_strong(value) and re.search(r"[!@#$%^&*]|\d[a-z]+\d", value)
    return len(value) if (garbled or _DICEWARE.fullmatch(value)) and candidate.direct else 0


# Each gives the length of the secret that starts at a candidate, or 0.
_MEASURES: dict[str, Callable[[_Candidate], int]] = {
    "password": _password,
    "login": _login,
    "code": _code,
    "phrase": _phrase,
    "answer": _answer,
    "key": _key,
}
