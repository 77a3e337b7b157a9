"""The parts of a message that a person says themselves, without what they paste or quote."""

import re

from sentences.scanning import finditer

# Words that hand over a text. The text is taken to run to the message's end, as nothing marks it.
_HANDING_OVER = (
    r"translat\w*|re-?writ\w*|rephrase|reword|paraphrase|proofread\w*|summari[sz]e|tl;?dr|edit"
    r"|fix|correct|improve|polish|shorten|check|analy[sz]e|classify|continue|reply|respond"
    r"|wrote|writes|said|says|sent|posted|texted|forward\w*|fwd?|past(?:e|ed|ing)|quot\w+|reads"
    r"|e-?mail|message|letter|review|draft|text|post|bio|essay|story|poem|lyrics|article|transcript"
    r"|paragraph|sentence|ticket|comment|cv|r[eé]sum[eé]r?|log|output|example|character|persona"
    r"|tradu\w+|corri[gj]\w*|escrib\w+|dice|dijo|mensaje|correo|textos?|textes?|écrit"
    r"|übersetz\w*|korrigier\w*|schreibt|schrieb|nachricht|vertaal|переведи\w*"
)
_LEAD_IN = re.compile(
    rf"(?:\b(?:{_HANDING_OVER})\b|翻译|翻訳|번역)[^.!?:：\n]{{0,80}}+"
    r"[.?]?[ \t]*+(?::(?![/\d)(])|：)"
    rf"|\b(?:{_HANDING_OVER})\b[^.!?\n]{{0,60}}\b(?:this|these|below|following)\b"
    r"[^.!?\n]{0,60}+[.?]?[ \t]*+\n"
    r"|\b(?:below|following) is\b",
    re.IGNORECASE,
)
# A letter's greeting, a mail header, a rule, or a transcript's speaker.
_PASTE_START = re.compile(
    r"^[ \t]*+(?:dear \w|(?:from|to|subject|user|customer|assistant|agent):|on .{5,80} wrote:"
    r"|[-=_]{3}|\[?\d\d?:\d\d(?::\d\d)?\]? \w+:)|(?<=\n)(?:hi|hello|hey) [\w ]{1,30},[ \t]*\n",
    re.IGNORECASE | re.MULTILINE,
)
_SET_OFF = re.compile(
    r"(```|~~~|\"\"\").*?(?:\1|\Z)|^[ \t]*+>[^\n]*"
    r"|<([a-z_][\w-]{0,30})(?: [^<>]{0,200})?>.*?(?:</\2>|\Z)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_QUOTED = re.compile(
    r'(?<!\d)"[^"]*+(?:"|\Z)|[“„][^“”]*+(?:[”“]|\Z)|«[^«»]*+»|「[^「」]*+」'
    r"|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w))++['’](?!\w)"
)
_I = r"i|im|ive|my|ich|mein\w{0,2}|je|j(?=['’])|mon|mes|yo|mis?|soy|tengo|eu|meu|minha|ik|mijn|я"
ONESELF = re.compile(rf"\b(?:{_I}|me|ma)\b|我(?!们)|私(?!たち)|僕", re.IGNORECASE)
FIRST_PERSON = re.compile(rf"\b(?:{_I}|we|our|wir|unser\w*|nous|notre|nuestr\w+)\b|[我私僕]", re.I)
_LONGEST_TITLE = 4  # In words. A quotation up to this long is a name, and part of its sentence.


def own_passages(message: str) -> list[str]:
    """Each is a stretch of the message, word for word."""
    marked = _SET_OFF.sub("\0", message)
    marked = _QUOTED.sub(lambda quoted: quoted[0] if _is_title(quoted[0]) else "\0", marked)
    marked = marked[: _paste_start(marked)]
    return [passage.strip() for passage in marked.split("\0") if passage.strip()]


def _is_title(quoted: str) -> bool:
    return len(quoted.split()) <= _LONGEST_TITLE and not FIRST_PERSON.search(quoted)


def _paste_start(marked: str) -> int:
    block = _PASTE_START.search(marked)
    end = block.start() if block else len(marked)
    for lead_in in finditer(_LEAD_IN, marked[:end]):
        # If the text is in quotation marks or a fence, the person's own words resume after it.
        if not marked[lead_in.end() :].lstrip().startswith("\0"):
            return lead_in.end()
    return end
