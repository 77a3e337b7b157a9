"""Finding the clauses of a message in which a person states something lasting."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from sentences.models.loading import Models
from sentences.own_words import FIRST_PERSON

# The chance that a message holds any such clause, from which its tokens are looked at.
HOLDS_ONE = 0.6
INSIDE = 0.5
_EDGES = " \t\n,.;:!?-–—，。；：！？、¿¡"
_ASKING = (
    r"what'?s?|why|which|(?<!know )how|where(?= (?:do|can|is|should))"
    r"|(?:do|can|could|are) (?:you|u)|(?:can|could|should) (?:i|we)"
)
# Punctuation, and words that open something else or are only chatter.
_BREAK = re.compile(
    r"(?!, not )[,.;:!?](?=\s|$|[,.;:!?)])|[\n()，。；：！？、¿¡…—]| [-–] |[\U0001f300-\U0001faff]"
    rf"|(?<![\w'’-])(?:(?P<asking>{_ASKING})|(?<!know )so(?! much| good| bad)|but(?! me)|because"
    r"|and(?= (?:i|im|my|we|our|you|yours|it|he|she|they)\b)|cause|cuz|given that|lol|lmao"
    r"|(?:ha)+h?|jaja|btw|tbh|wbu|hbu|though|please|pls|thanks|is fine|i think|i guess|aber|pero"
    r"|mais|und du|(?:(?<!i )(?:remember|don'?t forget)|note that|keep in mind|for context|fyi)"
    r"(?: that)?)\b(?!['’])",
    re.IGNORECASE,
)
_JOINING = re.compile(r"\s*(?:and|und|y|e|et|en|as|if|any|need)\b", re.IGNORECASE)
# A clause that opens like this means nothing without the phrase after it.
_UNFINISHED = re.compile(
    r"(?:when|whenever|every time|if)\b.*|my \w+|me|(?:in|at|on) (?:our|my|this) \w+", re.IGNORECASE
)
_WORD_START = re.compile(r"\S{0,40}$")
# In words: how far a clause is stretched to the edges of its phrase.
_LONGEST_OPENING, _LONGEST_ENDING, _LONGEST_JOINED_ENDING = 3, 7, 3

Span = tuple[int, int]


def clauses(models: Models, message: str, asked: str = "") -> list[str]:
    """The clauses, word for word. `asked` is the assistant's question, if it has just put one.

    The model reads only about the first hundred tokens of the message.
    """
    vocabulary = models.vocabulary
    ids = vocabulary.ids(message, asked)
    chances = 1 / (1 + np.exp(-models.learn.each(ids)))
    if chances[0, 0] < HOLDS_ONE:
        return []
    places = vocabulary.located_pieces(message)[1][: ids.index(vocabulary.end) - 1]
    phrases = list(_phrases(message))
    spans: list[Span] = []
    marked = zip(chances[1:, 1] >= INSIDE, places, strict=False)
    for is_inside, run in groupby(marked, key=lambda token: token[0]):
        tokens = [span for _, span in run]
        for phrase in phrases if is_inside else ():
            if span := _completed(message, phrase, (tokens[0][0], tokens[-1][1])):
                joins = spans and span[0] < spans[-1][1]
                spans.append((min(span[0], spans.pop()[0]), span[1]) if joins else span)
    return [message[start:end].strip(_EDGES) for start, end in spans]


def holds_one(models: Models, text: str) -> bool:
    chance = 1 / (1 + np.exp(-models.learn.each(models.vocabulary.ids(text))[0, 0]))
    return bool(chance >= HOLDS_ONE)


def _phrases(message: str) -> Iterator[Span]:
    """The stretches between breaks, but for questions."""
    start, is_asking = 0, False
    for found in (*_BREAK.finditer(message), None):
        end = found.start() if found else len(message)
        phrase = message[start:end].strip()
        if found and found[0] in (",", "and") and _UNFINISHED.fullmatch(phrase):
            continue
        is_question = found and found[0] in "?？" and not FIRST_PERSON.match(phrase)
        if phrase and not (is_asking or is_question):
            yield start, end
        if found:
            start, is_asking = found.end(), bool(found["asking"])


def _completed(message: str, phrase: Span, marked: Span) -> Span | None:
    """The model often marks too little, and "I lived in Seoul for" is not what was said."""
    (opening, closing), start, end = phrase, max(phrase[0], marked[0]), min(phrase[1], marked[1])
    if not (inside := message[start:end].lstrip()).strip(_EDGES):
        return None
    start = opening + len(_WORD_START.sub("", message[opening : end - len(inside)]))
    subjects = [found.start() for found in FIRST_PERSON.finditer(message, opening, closing)]
    if earlier := [at for at in subjects if at <= start]:
        start = (
            earlier[0]
            if len(message[earlier[0] : start].split()) <= _LONGEST_OPENING
            else earlier[-1]
        )
    elif len(message[opening:start].split()) <= _LONGEST_OPENING:
        start = opening

    rest_of_word, _, ending = message[end:closing].partition(" ")
    most = _LONGEST_JOINED_ENDING if _JOINING.match(ending) else _LONGEST_ENDING
    return start, closing if len(ending.split()) <= most else end + len(rest_of_word)
