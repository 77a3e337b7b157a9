"""Cutting a memory that says several things into facts that each read alone.

Where a piece would lose its meaning it stays with the piece before, and the gate judges the two.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from imports.records import Record
from sentences.confidence import in_confidence
from sentences.judge import screen

LONGEST = 20_000

_BREAK = re.compile(
    r"`[^`]*`|\([^()]*\)|\"[^\"]*\"|“[^“”]*”"  # No sentence ends inside these,
    r"|\b(?:[A-Z]|[DJMS]r|Mr?s|Prof|St|Mt|Inc|Ltd|Co|vs|approx|e\.g|i\.e|[ap]\.m)\.\s"  # or here.
    r"|(?P<end>[.!?]\s+(?=[^\sa-z\d])|[。！？])"
)
_REFERS_BACK = re.compile(
    r"(?:it|its|this|that|these|those|both|such|there|then|but|however|otherwise|instead|except"
    r"|unless|if (?:so|not)|not|only|so|because|for example|e\.g|see|the (?:former|latter))\b"
    r"|.*\b(?:it|them|there|him|one|ones|instead)\W*$",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"(?:he|she|they|his|her|their)\b", re.IGNORECASE)
_SOMEONE_ELSE = re.compile(
    r"\b(?:wife|husband|partner|spouse|fianc\w+|\w*friend|\w*(?:son|daughter|mother|father|parent)"
    r"|child|children|kid|baby|twin|mum|mom|dad|brother|sister|sibling|aunt|uncle|cousin|niece"
    r"|nephew|family|colleague|co-?worker|boss|manager|client|team|neighbou?r|\w+mate|doctor"
    r"|dog|cat|pet|puppy|horse|named|called|married)s?\b|\b(?:with|to|for) (?-i:[A-Z])",
    re.IGNORECASE,
)
_VERB = (
    r"(?:(?:also|now|currently|usually|often|never|always) )?"
    r"(?:is|has|lives|works|likes|loves|enjoys|prefers|dislikes|hates|avoids|speaks|owns|uses"
    r"|drives|eats|wants|teaches|plays|does not|doesn't) (?!(?:and|or|by|of|about)\b)"
)
_OPENING = re.compile(rf"(?P<subject>(?:(?:the )?user|they|he|she) )?{_VERB}", re.IGNORECASE)
_NEXT_PREDICATE = re.compile(rf"(?:,? and|[,;]) (?={_VERB})")
# After one of these, a verb may belong to another subject, or hold only in some case.
_SUBORDINATE = re.compile(
    r"\b(?:who|whose|which|that|when|whenever|while|if|unless|because|where|but)\b|[(\"“]"
)


def parts_of(row: Record) -> list[Record]:
    """The row once for each of its facts. Each keeps the heading that the row stood under."""
    fields = row.fields
    if row.obstacle or not fields or fields.get("steps") or not isinstance(fields.get("text"), str):
        return [row]
    start = f"{row.heading}: " if row.heading else ""
    pieces = split(fields["text"].removeprefix(start))
    if len(pieces) < 2:
        return [row]
    # A topic holds one fact, so its parts would replace each other.
    return [replace(row, fields=fields | {"text": start + piece, "topic": ""}) for piece in pieces]


def split(text: str) -> list[str]:
    if len(text) > LONGEST:
        return [text]
    pieces = [
        piece for passage in _passages(" ".join(text.split())) for piece in _predicates(passage)
    ]
    # What marks a secret or a confidence may be in one sentence, and the matter in the next.
    return [text] if len(pieces) > 1 and (screen(text) or in_confidence(text)) else pieces


def _passages(text: str) -> list[str]:
    ends = _sentence_ends(text)
    passages: list[str] = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if not (sentence := text[start:end].strip()):
            continue
        if passages and _leans_on(sentence, passages[-1]):
            passages[-1] += f" {sentence}"
        else:
            passages.append(sentence)
    return passages


def _sentence_ends(text: str) -> list[int]:
    return [match.end() for match in _BREAK.finditer(text) if match["end"]]


def _leans_on(sentence: str, before: str) -> bool:
    if not _PRONOUN.match(sentence):
        return bool(_REFERS_BACK.match(sentence))
    may_be_things = sentence.lower().startswith("the") and re.search(r"\b[a-z]+s\W*$", before)
    return bool(may_be_things or _SOMEONE_ELSE.search(before))


def _predicates(sentence: str) -> Iterator[str]:
    """“User is a nurse and lives in Porto” is two facts."""
    opening = _OPENING.match(sentence)
    first, *rest = _NEXT_PREDICATE.split(sentence)
    is_plain = not (_SUBORDINATE.search(sentence) or _sentence_ends(sentence))
    stand_alone = not any(map(_REFERS_BACK.match, rest))
    if not (opening and rest and is_plain and stand_alone):
        yield sentence
        return
    subject = opening["subject"] or ""
    for piece in (first, *(subject + each for each in rest)):
        yield piece[0].upper() + piece[1:].rstrip(".") + "."
