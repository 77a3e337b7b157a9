"""Three forms of a text: the one we store, the one we match on, the one reviewers see."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache


class UnreadableText(ValueError):
    """The text holds a character that no database or encoding can keep."""


_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Colours and cursor moves, links and titles, and the change of character set in `tput sgr0`.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([B0])")
_JOINERS = "\u200c\u200d"
_SELECTORS = "\ufe0e\ufe0f"
# Unicode files these under letters, marks and symbols, but they draw nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
_NOT_PLAIN = re.compile(r"[^\t\n\r\x20-\x7e]")
_JOINING_SCRIPTS = re.compile("[\u0600-\u0dff\u1000-\u109f\u1780-\u18af]")
_WORD = re.compile(r"[^\W\d_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁԛԝһӏкАВЕКМНОРСТУХІЈЅαεικνορτυχϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոհ",
    "aeopcyxijsdqwhlkABEKMHOPCTYXIJSaeikvoptuxcABEZHIKMNOPTYXounh",
)
_PLAIN_LETTERS = str.maketrans("ɑɡᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "agabcdefghijklmnoprstuvwyz")
_PLAIN_SHAPES = _PLAIN_LETTERS | str.maketrans("‘’‛ʼ“”„‐‑‒–—−ı", "''''\"\"\"------i")


def clean(text: str, *, multiline: bool = False) -> str:
    """The form we store: composed, with nothing invisible and no spare whitespace."""
    if found := _UNSTORABLE.search(text):
        name = "a NUL character" if found[0] == "\x00" else "a lone surrogate"
        raise UnreadableText(f"The text contains {name} at position {found.start()}.")
    text = without_terminal_codes(text)
    visible = _NOT_PLAIN.sub(lambda match: "" if _is_hidden(match) else match[0], text)
    visible = unicodedata.normalize("NFC", visible)
    if not multiline:
        return " ".join(visible.split())
    return "\n".join(" ".join(line.split()) for line in visible.splitlines()).strip()


def without_terminal_codes(text: str) -> str:
    """Each goes whole: removing only its invisible first character would leave `[31m`."""
    return _TERMINAL_CODE.sub("", text)


def fold(text: str) -> str:
    """The form we match on: undisguised, in lower case, with single spaces."""
    plain, _ = undisguise(text)
    return " ".join(unicodedata.normalize("NFC", plain).casefold().split())


def undisguise(text: str) -> tuple[str, Sequence[int]]:
    """The text as it looks, and the position in the original of each of its characters.

    Invisible characters go, look-alikes become plain and Latin letters lose their accents.
    """
    if not _NOT_PLAIN.search(text):
        return text, range(len(text))
    pieces = [_plain(character) for character in text]
    origins = [position for position, piece in enumerate(pieces) for _ in piece]
    return _WORD.sub(lambda match: _unmix(match[0]), "".join(pieces)), origins


def unmask(text: str) -> str:
    """The text with look-alikes made plain and its accents kept: what a model should read."""
    if text.isascii():
        return text
    plain = unicodedata.normalize("NFKC", text).translate(_PLAIN_LETTERS)
    return _WORD.sub(lambda match: _unmix(match[0]), plain)


def reveal(text: str) -> str:
    """The text with each invisible character spelt out, as in `[U+200B]`."""
    return _NOT_PLAIN.sub(
        lambda match: f"[U+{ord(match[0]):04X}]" if _is_hidden(match) else match[0], text
    )


def _is_invisible(character: str) -> bool:
    if character.isspace():
        return False
    return unicodedata.category(character) in {"Cc", "Cf", "Cs"} or bool(_BLANK.match(character))


def _is_hidden(match: re.Match[str]) -> bool:
    """Whether the matched character is invisible, and shapes no emoji or letter beside it."""
    character = match[0]
    before = match.string[max(match.start() - 1, 0) : match.start()]
    after = match.string[match.end() : match.end() + 1]
    if character in _SELECTORS:
        return not (_is_pictorial(before) or after == "\u20e3")
    if character in _JOINERS:
        joins_emoji = (before == "\ufe0f" or _is_pictorial(before)) and _is_pictorial(after)
        return not (joins_emoji or _JOINING_SCRIPTS.match(before))
    return _is_invisible(character)


def _is_pictorial(character: str) -> bool:
    return character > "\x7f" and unicodedata.category(character) in {"So", "Sk", "Sm", "Cn"}


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if _is_invisible(character) or _ACCENTS.match(character):
        return ""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", character))
    plain = bare if bare.isascii() else unicodedata.normalize("NFKC", character)
    return plain.translate(_PLAIN_SHAPES)


def _unmix(word: str) -> str:
    """Read a word as Latin if part of it is Latin already. Russian and Greek stay as they are."""
    if word.isascii() or not any(letter.isascii() for letter in word):
        return word
    return word.translate(_LOOK_ALIKES)
