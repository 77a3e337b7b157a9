"""Secrets that people write down: a label such as "door code", and a value near it.

The label alone is never enough. "The password is rotated monthly" and `password = form.password`
name a secret without giving it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sentences.secrets.tokens import is_placeholder

_REACH = 120

_LOCKS = r"""(?:door|gate|garage|alarm|safe|lock|padlock|lock\ ?box|key\ ?box|key\ ?safe|keypad
    |locker|building|entry|entrance|vault|voicemail|phone|ipad|tablet|intercom|buzzer|shed)"""
_LABEL = re.compile(
    rf"""
    (?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z]))) (?:
        (?P<password>
            (?:pg)?pass[ -]?(?:word|phrase|code)s? | p[a@][s$]{{2}}w[o0]?r?d | pwd? | pswd
            | (?:wi-?fi|wpa2?|network)\ (?:key|code|pass) | pass(?=\ ?[:=]|\ is\ )
            | (?:safe|code|secret|memorable|magic)\ ?word
            | contrasena | clave | senha | palavra-passe | mot\ de\ passe | mdp | parola | sifre\w{{0,4}}
            | [a-z]{{0,14}}(?:passwort|kennwort|wachtwoord|losenord) | passord | adgangskode
            | salasana\w{{0,3}} | has[lł]o | heslo | jelsz\w{{1,4}} | kata\ sandi | mat\ khau)
        | (?P<login>
            log-?ins? | (?:logs?|signs?|logging|signing)[ -]?(?:in|on)(?:to)? | credentials?
            | creds | unlocks?)
        | (?P<phrase>
            (?:seed|recovery|backup|wallet|secret|mnemonic)\ (?:phrase|words) | mnemonic
            | wallet\ seed | frase\ (?:semilla|de\ recuperacion) | phrase\ de\ recuperation)
        | (?P<answer>
            (?:security|secret|challenge|recovery|memorable)[ -](?:question|answer)s?
            | mother'?s\ maiden\ name | sicherheitsfrage | pregunta\ de\ seguridad
            | question\ secrete)
        | (?P<code>
            pin(?:[ -]?(?:code|number))?(?!\ (?!is|was|to\ the|for|on|of|de|del|ist|es|est|e\b)[a-z]+\ (?:to|at)\b)
            | puk | cv[vc]2? | t?otp | [2m]fa\ codes? | combination | combo
            | (?:{_LOCKS}|access|security|verification|confirmation|unlock|disarm|backup|recovery
                |one-time|sms|login|auth|authenticator|authentication|reset|secret|card)\ codes?
            | code(?=\ (?:for|to|on)\ (?:[\w']+\ ){{0,3}}{_LOCKS})
            | {_LOCKS}\ (?:opens|unlocks|disarms)
            | digicode | code\ (?:secret|d'acces|de\ la\ (?:porte|carte)|de\ l'alarme)
            | codi(?:go|ce)\ d[ei]\w{{0,3}}\ (?:la\ )?(?:acces+o|segur\w+|puerta|porta|alarm[ae]|verifica\w+)
            | geheimzahl | (?:tur|zugangs|sicherheits|alarm|tresor)code)
        | (?P<key>
            (?:api|access|secret|private|licen[cs]e|product|signing|encryption|master|app|auth
               |recovery|account|subscription)[ _-]?key
            | apikey | key(?=\ is\ ) | token | secret | session[ _-]?(?:id|cookie)
            | (?:totp|[2m]fa)\ seed)
    ) (?![a-z])
    | (?P<unspaced>
        密[码碼] | 口令 | パスワード | 暗証番号 | 验证码 | 驗證碼 | 비밀번호 | 비번 | парол[ьяе]
        | пин-?код | κωδικός | كلمة\ (?:المرور|السر) | رمز\ عبور | סיסמ[הא] | पासवर्ड | รหัสผ่าน)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"\n|。|(?<=[a-z]{3})\. |; ")
_WORD = re.compile(
    r"""(?<!\w)(?:"(?P<double>[^"\n]{1,80})"|'(?P<single>[^'\n]{1,80})'|`(?P<tick>[^`\n]{1,80})`)
    | [「«]\ ?(?P<bracket>[^」»\n]{1,80}?)\ ?[」»]
    | [:=]+ | [!#-&(-+\--9;<>-~][!-9;<>-~]*=*(?![!-~]) | [!#-&(-+\--9;<>-~][!-9;<>-~]*
    | [是为為はが] | [^\W\x00-\x7f是为為はが]+""",
    re.VERBOSE,
)
_LINKS = frozenset(
    [
        ":",
        "=",
        ":=",
        "is",
        "was",
        "are",
        "to",
        "as",
        "being",
        "now",
        "still",
        "just",
        "-",
        "->",
        ">",
        "it's",
        "es",
        "est",
        "ist",
        "e",
        "era",
        "lautet",
        "sind",
        "ar",
        "er",
        "on",
        "je",
        "jest",
        "adalah",
        "la",
        "是",
        "为",
        "為",
        "は",
        "が",
        "это",
        "هي",
        "هو",
    ]
)
_COPULAS = _LINKS - {"to", "as", "on", "la", "-", "er", "ar", "being"}
_ORDINARY = frozenset(
    [
        "a",
        "about",
        "after",
        "again",
        "all",
        "also",
        "always",
        "an",
        "and",
        "any",
        "anything",
        "are",
        "as",
        "at",
        "available",
        "bad",
        "before",
        "being",
        "blank",
        "bool",
        "both",
        "bound",
        "but",
        "by",
        "bytes",
        "case-sensitive",
        "common",
        "complex",
        "correct",
        "daily",
        "default",
        "different",
        "due",
        "each",
        "easy",
        "either",
        "empty",
        "enough",
        "every",
        "expired",
        "false",
        "fine",
        "for",
        "forgotten",
        "from",
        "good",
        "hard",
        "held",
        "her",
        "here",
        "hers",
        "hidden",
        "his",
        "how",
        "hyphen-free",
        "if",
        "important",
        "in",
        "incorrect",
        "insecure",
        "inside",
        "int",
        "invalid",
        "is",
        "it",
        "its",
        "just",
        "kept",
        "known",
        "last",
        "less",
        "long",
        "longer",
        "lost",
        "made",
        "mandatory",
        "missing",
        "monthly",
        "more",
        "must",
        "my",
        "necessary",
        "never",
        "new",
        "next",
        "nil",
        "no",
        "none",
        "not",
        "nothing",
        "now",
        "null",
        "number",
        "of",
        "off",
        "ok",
        "old",
        "on",
        "one",
        "only",
        "optional",
        "or",
        "our",
        "out",
        "over",
        "per",
        "plaintext",
        "private",
        "public",
        "put",
        "quarterly",
        "random",
        "read",
        "ready",
        "required",
        "reset",
        "right",
        "safe",
        "same",
        "secret",
        "secure",
        "self",
        "sensitive",
        "sent",
        "set",
        "short",
        "shown",
        "simple",
        "so",
        "some",
        "something",
        "still",
        "stolen",
        "str",
        "string",
        "strong",
        "temporary",
        "text",
        "that",
        "the",
        "their",
        "them",
        "there",
        "these",
        "they",
        "this",
        "to",
        "too",
        "true",
        "type",
        "undefined",
        "under",
        "unique",
        "unknown",
        "unset",
        "up",
        "used",
        "valid",
        "value",
        "very",
        "via",
        "visible",
        "weak",
        "weekly",
        "what",
        "whatever",
        "when",
        "where",
        "which",
        "who",
        "with",
        "within",
        "without",
        "written",
        "wrong",
        "yearly",
        "yes",
        "you",
        "your",
        "al",
        "de",
        "del",
        "el",
        "en",
        "la",
        "las",
        "los",
        "muy",
        "se",
        "un",
        "una",
        "obligatoria",
        "segura",
        "dans",
        "du",
        "le",
        "les",
        "pas",
        "tres",
        "trop",
        "obligatoire",
        "am",
        "das",
        "dem",
        "der",
        "die",
        "ein",
        "im",
        "nicht",
        "sehr",
        "sicher",
        "zu",
        "abgelaufen",
        "falsch",
        "da",
        "do",
        "em",
        "muito",
        "na",
        "nao",
        "di",
        "il",
        "non",
    ]
)
_DESCRIBES = re.compile(r"[a-z-]{2,}(?:ed|ing|ly|able|ible|less|ive|ory)")
_TECHNICAL = re.compile(
    r"""(?ix) 1password\w* | (?:argon|pbkdf|sha|md|aes|rsa|hs|rs|es|ed|base|utf|oauth|fido|wpa|auth
        |tls|x|iso|rfc|soc|ec|s|k|u|ipv|http|win|windows|office|o|m|python|hmac-sha|curve|pkcs)
        [-\#]?\d+(?:id|i|s|f|-\w+)?
    | v?\d+(?:\.\d+)+ | \d+\+?-?(?:[a-z]{1,3}|digits?|char\w*|days?|hours?|min\w*|words?|bits?|months?)
    | (?-i:[A-Z]{2,8}-\d+) | [\w.+-]+@[\w-]+(?:\.[a-z]+)+ | [a-z]{2}-[a-z]+-\d | --?[a-z-]+"""
)
_CODE = re.compile(
    r"""[\w.]*[(\[].* | [A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+ | _?[a-z]+(?:_[a-z]+)+ | [~.]?/.*
    | [\w.-]+(?:/[a-z_.-]+)+/? | (?i:\w*(?:password|token|secret|key|pwd)) | //.*""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[#*]?\d(?:(?:, |[ -])?\d){2,19}[#*]?(?![\w%]|[.,:/]\d)")
_SPELT_NUMBER = re.compile(
    r"(?i)(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b(?:, |[ -])?){4,12}(?<=\w)"
)
_UNIT = re.compile(
    r"(?i) ?(?:digit|char|bit|byte|day|hour|min|sec|ms\b|time|word|token|user|iteration|round|per)"
)
_BEFORE_QUANTITY = frozenset(
    [
        "since",
        "in",
        "of",
        "from",
        "until",
        "by",
        "port",
        "every",
        "after",
        "least",
        "over",
        "under",
        "than",
        "within",
        "about",
        "room",
        "iso",
        "rfc",
        "ticket",
        "issue",
        "error",
        "floor",
        "unit",
        "flat",
        "apartment",
        "suite",
        "ending",
        "locker",
    ]
)
_WORD_RUN = re.compile(r"[a-z]{3,10}(?:,? [a-z]{3,10}\b){2,23}")
_VALUE_FIRST = re.compile(
    r"(?i)(?<!\S)[\"']?(\S{4,60}?)[\"']? (?:is|as|for) (?:the|my|his|her|their|our|a) (?:\S+ ){0,2}$"
)


@dataclass(frozen=True)
class _Candidate:
    """A word or quotation that follows a label."""

    value: str
    start: int
    quoted: bool
    previous: str  # Empty straight after the label.
    rest: str  # From the value to the end of the sentence.
    direct: bool  # What lies between is only "is", or "for the router is" and the like.

    @property
    def linked(self) -> bool:
        return not self.previous or self.previous in _LINKS

    @property
    def after(self) -> str:
        return self.rest[len(self.value) :]


def find(text: str) -> Iterator[tuple[int, int]]:
    for label in _LABEL.finditer(text):
        measure = _MEASURES[str(label.lastgroup)]
        for candidate in _candidates(text, label.end()):
            if length := measure(candidate):
                end = candidate.start + length
                # A long value may reach past the words that were read.
                tail = _UNBROKEN.match(text, end) if end == label.end() + _REACH else None
                yield candidate.start, tail.end() if tail else end
                if not _lists_more(candidate, length):
                    break
        before = _VALUE_FIRST.search(text, max(label.start() - 80, 0), label.start())
        if before and (_is_strong(before[1]) or (before[1].isdigit() and label["key"] is None)):
            yield before.span(1)


_UNBROKEN = re.compile(r"[\w+/=.-]{0,4000}", re.ASCII)
_QUALIFIER = re.compile(
    r"""(?ix) ["'\s]* (?: (?:for|to|on|of|at|de|del|do|da|du|fur|per|voor|di|zum|от|для)\ [^,:=]{1,50}?)?
    (?:\W*\b(?:is|was|es|est|ist|e|lautet|now|still|just|been|has|set|changed|reset)\b|[\s:=是为為はが])*"""
)


def _lists_more(candidate: _Candidate, length: int) -> bool:
    return candidate.rest[length:].startswith((", ", " and ", " / "))


def _candidates(text: str, start: int) -> Iterator[_Candidate]:
    end = min(start + _REACH, len(text))
    if stop := _SENTENCE_END.search(text, start, end):
        end = stop.start()
    previous = ""
    # In `"password": "x"` the first quotation mark closes the label.
    first = start + text.startswith(('"', "'"), start)
    for word in _WORD.finditer(text, first, end):
        position, quoted = word.start(word.lastgroup or 0), word.lastgroup is not None
        value = word[word.lastgroup or 0] if quoted else _trim(word[0])
        if value and value.lower() not in _LINKS:
            direct = previous in _COPULAS and bool(_QUALIFIER.fullmatch(text, start, word.start()))
            yield _Candidate(value, position, quoted, previous, text[position:end], direct)
        previous = word[0].lower()


def _trim(word: str) -> str:
    return word.rstrip(".,;?\"'" if "(" in word else ".,;?\"')}")


def _names_something_else(value: str) -> bool:
    return is_placeholder(value) or bool(_TECHNICAL.fullmatch(value) or _CODE.fullmatch(value))


def _is_strong(value: str) -> bool:
    """Whether the value is shaped like a password, and like no word or name."""
    has_letter = any(character.isalpha() for character in value)
    odd = re.search(r"\d|\w[!@#$%^&*]+\w|[@#$%^&*]$", value)
    return len(value) >= 6 and has_letter and bool(odd) and not _names_something_else(value)


def _password(candidate: _Candidate) -> int:
    value = candidate.value
    if _is_strong(value) and (candidate.linked or len(value) >= 8):
        return len(value)
    if not candidate.linked or _names_something_else(value):
        return 0
    if length := _digits(candidate, shortest=4):
        return length
    if candidate.quoted:
        return len(value) if candidate.previous and value.lower() not in _ORDINARY else 0
    if not candidate.direct:
        return len(value) if re.fullmatch(r"[a-z]+(?:-[a-z]+){3,}", value) else 0
    return _plain_words(candidate)


def _plain_words(candidate: _Candidate) -> int:
    """The length of a value made of ordinary words, which must end their clause."""
    value = candidate.value
    if len(value) < 4 or not value.isascii() or value.lower() in _ORDINARY:
        return 0
    if _DESCRIBES.fullmatch(value) or value[0].isdigit():
        return 0
    if candidate.previous == "=" and candidate.after.startswith((",", ")")):
        return 0  # A keyword argument.
    if re.match(r"$|[.,;)]| (?:and|but|for|with|all|if) | ?[-(]|[^\x00-\x7f]", candidate.after):
        return len(value)
    run = _WORD_RUN.match(candidate.rest)
    return run.end() if run and _ORDINARY.isdisjoint(run[0].split()[:3]) else 0


def _login(candidate: _Candidate) -> int:
    introduced = candidate.previous in {"with", "using", "/", "and", ":", "is", "are"}
    value = (
        candidate.value.rpartition("/")[2] if candidate.value.count("/") == 1 else candidate.value
    )
    # A user name is often letters and digits too, but seldom has a capital or a symbol.
    unlike_a_name = candidate.previous == "/" or not re.fullmatch(r"[a-z0-9._-]+", value)
    if introduced and _is_strong(value) and unlike_a_name:
        return len(candidate.value)
    return _digits(candidate, shortest=4) if candidate.previous == "with" else 0


def _digits(candidate: _Candidate, *, shortest: int) -> int:
    number = _NUMBER.match(candidate.rest) or _SPELT_NUMBER.match(candidate.rest)
    if not number or len(number[0]) < shortest or _UNIT.match(candidate.rest, number.end()):
        return 0
    is_date = re.fullmatch(r"20\d\d-\d\d-\d\d", number[0])
    return 0 if is_date or candidate.previous in _BEFORE_QUANTITY else number.end()


def _code(candidate: _Candidate) -> int:
    introduced = candidate.linked or candidate.previous == "with"
    value = candidate.value
    grouped = re.fullmatch(r"(?=.*\d)(?:[A-Z\d]{4,12}#?|[^\W_]{4,6}(?:-[^\W_]{4,6})+)", value)
    if length := _digits(candidate, shortest=3 if introduced else 4):
        return length
    listed = introduced or candidate.previous.endswith(",") or candidate.previous == "and"
    return (
        len(value)
        if listed and grouped and not _TECHNICAL.fullmatch(value) and not value.isdigit()
        else 0
    )


def _phrase(candidate: _Candidate) -> int:
    run = _WORD_RUN.match(candidate.rest) if candidate.linked else None
    words = run[0].replace(",", "").split() if run else []
    ordinary = sum(word in _ORDINARY for word in words)
    is_list = len(words) >= 5 and ordinary <= len(words) // 6
    return run.end() if run and is_list and not _DESCRIBES.fullmatch(words[0]) else 0


def _answer(candidate: _Candidate) -> int:
    given = candidate.previous in _COPULAS and not candidate.value.endswith("?")
    if given and candidate.quoted:
        return len(candidate.value)
    name = re.match(r"[A-Z]\w+(?: [A-Z]\w+){0,3}|\w+(?=$|[.,])", candidate.rest) if given else None
    if not name or candidate.value.lower() in _ORDINARY or _DESCRIBES.fullmatch(name[0]):
        return 0
    return name.end()


def _key(candidate: _Candidate) -> int:
    value = candidate.value
    longest_part = max(map(len, re.findall(r"(?=[^\W_]*\d)[^\W_]+", value)), default=0)
    grouped = re.fullmatch(r"(?=.*\d)(?:[A-Z\d]{4,8}|[a-f\d]{4,8})(?:-[A-Za-z\d]{4,12}){2,}", value)
    if (candidate.linked or longest_part >= 24) and (longest_part >= 10 or grouped):
        return 0 if _names_something_else(value) else len(value)
    return (
        len(value)
        if candidate.direct
        and len(value) >= 8
        and _is_strong(value)
        and re.search(r"[!@#$%^&*]|\d[a-z]+\d", value)
        else 0
    )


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
