"""What a value looks like: a number, a password, or the name of something else."""

import re

from sentences.secrets.tokens import is_placeholder

TECHNICAL = re.compile(
    r"""1password\w* | (?:bitwarden|keepass|lastpass|dashlane|keychain|vault|okta|bcrypt
    |scrypt)\w{0,2}
    | \d+-?(?:stellig|faktor|factor)\w* | [2m]fa-\w+ | (?:micro|m|o)\w{0,6}365 | https?:.*
    | v?\d+(?:\.\d+)+ | (?-i:[A-Z]{2,8}-\d+) | [a-z]{2}-[a-z]+-\d | --?[a-z-]+
    | (?:argon|pbkdf|sha|md|aes|rsa|hs|rs|es|ed|base|utf|oauth|fido|wpa|auth|tls|x|iso|rfc|soc|ec
        |ipv|http|windows|office|python|java|iphone|ipad|pixel|galaxy|yubikey|ubuntu|sqlite|gpt
        |hmac-sha|curve|pkcs) [-\#]?\d{1,5}(?:id|i|s|f|-\w+)?
    | \d+\+?-?(?:[a-z]{1,3}|digits?|char\w*|days?|hours?|min\w*|words?|bits?|months?|[a-z]*/\S+)
    | [\w.+-]+@[\w-]+(?:\.[a-z]+)+ | [~.]?/.* | [\w.-]+(?:/[a-z_.-]+)+/?""",
    re.VERBOSE | re.IGNORECASE,
)
_SOURCE_CODE = re.compile(
    r"""[\w.]*[(\[].* | [A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+ | _?[a-z]+\d?(?:_[a-z]+\d?)+
    | (?i:[\w-]*(?:password|token|secret|key|pwd)\d?) | [|}].*""",
    re.VERBOSE,
)
NUMBER = re.compile(r"[#*]?\d(?:(?:, |[ -])?\d){2,19}[#*]?(?![A-Za-z0-9%]|[.,:/]\d)")
_DIGIT = "zero|oh|one|two|three|four|five|six|seven|eight|nine"
SPELT_NUMBER = re.compile(
    rf"(?i)\b(?:{_DIGIT})(?:(?:, |[ -])(?:{_DIGIT})\b){{3,11}}|[〇零一二三四五六七八九]{{4,12}}"
)
# The second and later digits, which are far quicker to search for.
SPELT_SIGN = re.compile(rf"[ -](?:{_DIGIT})[ ,-]")


def is_a_name(value: str) -> bool:
    """Whether the value names a thing: a placeholder, an algorithm, a path, a variable."""
    return is_placeholder(value) or bool(
        TECHNICAL.fullmatch(value) or _SOURCE_CODE.fullmatch(value)
    )


def is_strong(value: str) -> bool:
    """Whether the value is shaped like a password, and like no word or name."""
    has_letter = any(character.isalpha() for character in value)
    odd = re.search(r"\d|\w[!@#$%^&*]+\w|[@#$%^&*]$", value)
    return len(value) >= 6 and has_letter and bool(odd) and not is_a_name(value)
