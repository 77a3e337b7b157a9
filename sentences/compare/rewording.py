"""Turns of phrase that say the same, each rewritten to one of them."""

import re
from collections.abc import Callable, Sequence

from sentences.wording import Kind, Word, read

_REPLIES = r"(?:repl(?:y|ies)|answers?|responses?|summar(?:y|ies)|explanations?)"
_WISHES = r"(?:prefers?|likes?|wants?)"
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_ENDS_SHORT = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


def _as_gerund(match: re.Match[str]) -> str:
    feeling, verb = match.groups()
    if _ENDS_SHORT.fullmatch(verb):
        verb += verb[-1]
    return feeling + " " + re.sub(r"(?<=\w[^e])e$", "", verb) + "ing"


# Applied in order, to words parted by spaces. Names are in capitals, and all else is not.
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b(?:would prefer|ha(?:s|ve) a preference for)\b", "prefers"),
    (r"\bprefers? (?:to use|using)\b", "prefers"),
    (rf"\b{_WISHES} to be (?:called|addressed as)\b", "goes by"),
    (rf"\b({_WISHES}) (?:to get|to receive|getting|receiving)(?= (?:\w+ )?{_REPLIES})", r"\1"),
    (r"\b(prefers?(?: \w+){1,3}) (?:rather than|instead of|to(?= [a-z]+$))", r"\1 over"),
    (r"\bprefers? an? ([a-z]+ [a-z]+)$", r"prefers \1s"),
    (rf"\b({_REPLIES}) (?:written|given|to be) in\b", r"\1 in"),
    (
        rf"\b({_WISHES}) (?:their |my )?({_REPLIES}) (?:to be kept|to be|kept|that are) (\w+)$",
        r"\1 \3 \2",
    ),
    (r"\b(?:is|am) (?:a fan|fond) of\b", "likes"),
    (r"\b(?:is|am) an? (\w+) fan$", r"likes \1"),
    (r"\bdo(?:es)? not (?:like|enjoy)\b", "dislikes"),
    (r"(?<!would )\b((?:like|love|dislike|hate|prefer)s?) to ([a-z]+)\b", _as_gerund),
    (r"\b(an? [a-z]+) called(?= [A-Z])", r"\1 named"),
    (r"^(?:their|my|his|her) ([a-z]+) (?:name is|is named|is called)(?= [A-Z])", r"has a \1 named"),
    (r"\b(?:is|am) (?:currently )?living in\b", "lives in"),
    (r"\b(?:is|am) (?:currently )?working (at|as|for)\b", r"works \1"),
    (r"\b(?:works? for|(?:is|am) employed (?:by|at))(?= [A-Z])", "works at"),
    (r"\b(?:works?|(?:is|am) employed) as(?= an? )", "is"),
    (r"\b(?:follows?|eats?) a (vegan|vegetarian|pescatarian) diet\b", r"is \1"),
    (r"\bcan speak\b", "speaks"),
    (r"\bspeaks? (?:fluent (\w+)|(\w+) fluently)$", r"is fluent in \1\2"),
    (r"\bcomes? from\b", "is from"),
    (rf"^(on {_DAY}s) (?!,|and|or)", r"\1 , "),
    (rf"\b(?:each ({_DAY})|on ({_DAY})s)\b", r"on every \1\2"),
    (r"\b(?:every|each|once a) (week|month|quarter|year)\b", r"\1ly"),
    (r"\b(?:every|each) day\b", "daily"),
    (r"\b(?:typically|normally)\b", "usually"),
    (r"\brequire(s?)\b", r"need\1"),
    (r"\b(dark|light) (?:mode theme|theme)\b", r"\1 mode"),
    (r"\b(metric|imperial) (?:system|measurements)\b", r"\1 units"),
    (r"\bas(?= bullet points\b)", "in"),
    (r"\bthis(?= (?:repo|repository|project|team)\b)", "the"),
    (r"\btime zone\b", "timezone"),
    (r"\bPR(S?)\b", lambda match: f"pull request{match[1].lower()}"),
]
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES]


def reworded(words: Sequence[Word]) -> list[Word]:
    """The words in their usual turn of phrase. Names, numbers and negations keep their sense."""
    tokens = [word.text.upper() if word.kind is Kind.NAME else word.text for word in words]
    text = " ".join(tokens)
    for pattern, replacement in _COMPILED:
        text = pattern.sub(replacement, text)
    kept = dict(zip(tokens, words, strict=True))
    return [
        word for token in text.split() for word in ([kept[token]] if token in kept else read(token))
    ]
