"""Finding the clauses of a message in which a person states something lasting."""

import re
from itertools import groupby

import numpy as np

from sentences.models.loading import Models
from sentences.models.weights import Floats
from sentences.own_words import FIRST_PERSON
from sentences.words import is_unspaced

# The chance that a message holds any such clause, from which its tokens are looked at.
HOLDS_ONE = 0.6
# A clause is a run of tokens that may be inside one, of which some probably are. The model is
# often unsure of a small word, and "I own" is not what "I own way too many shoes" says.
MAYBE_INSIDE, INSIDE = 0.1, 0.5
# The model takes a word or two with no question, such as "hi", for the answer to one about the
# person. Read as the reply to an offer of help, only a statement keeps this chance.
OFFER_OF_HELP, STANDS_ALONE = "How can I help you today?", 0.3

_EDGES = " \t\n,.;:!?-–—，。；：！？、¿¡"
_WORD = re.compile(r"[^\s()，。；：！？、…—]+")
_SHORT_GAP = re.compile(r"[ ,]*(?:\w+[ ,]*)?")
_LONGEST_TAIL = _LONGEST_FRAGMENT = 2  # In words.


def clauses(models: Models, message: str, asked: str = "") -> list[str]:
    """The clauses, word for word. `asked` is the assistant's question, if it has just put one.

    The model reads only about the first hundred tokens of the message.
    """
    vocabulary = models.vocabulary
    ids = vocabulary.ids(message, asked)
    chances = _chances(models, ids)
    if chances[0, 0] < HOLDS_ONE or (not asked and _is_fragment(models, message)):
        return []
    places = vocabulary.located_pieces(message)[1][: ids.index(vocabulary.end) - 1]
    spans: list[tuple[int, int]] = []
    tokens = zip(chances[1:, 1], places, strict=False)
    for _, run in groupby(tokens, key=lambda token: token[0] >= MAYBE_INSIDE):
        each, marked = zip(*run, strict=True)
        if max(each) >= INSIDE:
            start, end = _in_whole_words(message, marked[0][0], marked[-1][1])
            if spans and _continues(message, spans[-1][1], start, end):
                start = spans.pop()[0]
            spans.append((start, end))
    return [clause for start, end in spans if (clause := message[start:end].strip(_EDGES))]


def has_one(models: Models, text: str) -> bool:
    return bool(_chances(models, models.vocabulary.ids(text))[0, 0] >= HOLDS_ONE)


def _is_fragment(models: Models, message: str) -> bool:
    words = len(message.split())
    is_about_them = words > 1 and FIRST_PERSON.search(message)  # "yo" alone is a greeting.
    if words > _LONGEST_FRAGMENT or is_about_them or is_unspaced(message):
        return False
    as_a_reply = models.vocabulary.ids(message, OFFER_OF_HELP)
    return bool(_chances(models, as_a_reply)[0, 0] < STANDS_ALONE)


def _chances(models: Models, ids: list[int]) -> Floats:
    return 1 / (1 + np.exp(-models.learn.each(ids)))


def _in_whole_words(message: str, start: int, end: int) -> tuple[int, int]:
    for word in _WORD.finditer(message):
        if word.start() < end and start < word.end() and not is_unspaced(word[0]):
            start, end = min(start, word.start()), max(end, word.end())
    is_left_open = message.count("(", start, end) > message.count(")", start, end)
    return start, end + (is_left_open and message.startswith(")", end))


def _continues(message: str, last_end: int, start: int, end: int) -> bool:
    """Whether a run overlaps the last clause, or is a tail such as ", except on Fridays"."""
    run = message[start:end]
    is_tail = len(run.split()) <= _LONGEST_TAIL and not FIRST_PERSON.search(run)
    is_near = bool(_SHORT_GAP.fullmatch(message, last_end, start))
    return start < last_end or (is_tail and is_near)
