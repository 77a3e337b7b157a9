"""The word that a rewording of a fact is likeliest to keep, and the words that may stand for it.

Of an erased fact only hashes of words are kept, and a hash matches nothing but its own word. So it
is the new text that is widened: "attorney" is also tried as "lawyer".
"""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sentences.gist import RELATIONS, gist
from sentences.models.loading import Models
from sentences.models.weights import Floats
from sentences.sentence import unit
from sentences.words import terms

NEIGHBOURS = 8  # For each word. More add little but false alarms.
# The English encoder's vocabulary lists marks and letters, and then words by frequency.
_WORDS = range(2000, 30_000)
_WORD = re.compile(r"\w+")


def telling_words(models: Models, fact: str) -> list[str]:
    """The fact's content words: names and numbers first, and then the rarest."""
    ranks = {}
    for word, term, is_name in _content_words(fact):
        pieces = models.english_recall_vocabulary.pieces(word)
        ranks[term] = (is_name, pieces[0] if len(pieces) == 1 else _WORDS.stop + len(word))
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def near_words(models: Models, text: str) -> frozenset[str]:
    """Near synonyms of its English words. A name has none: Paris does not stand for London."""
    vocabulary = models.english_recall_vocabulary
    words = [word for word, _, is_name in _content_words(text) if word.isascii() and not is_name]
    if not words:
        return frozenset()
    table, lean = _table(models)
    ours = [models.english_embeddings.words(vocabulary.pieces(word)).mean(axis=0) for word in words]
    nearest = np.argpartition(-((np.array(ours) - lean) @ table.T), NEIGHBOURS)[:, :NEIGHBOURS]
    spelt = (vocabulary.spelling(_WORDS[at]) for at in nearest.flat)
    return frozenset(term for word in spelt if word.isalpha() for term in terms(word))


def _content_words(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each as it is written, as `gist` has it, and whether it is a name or a number."""
    content = gist(text) - RELATIONS
    for found in _WORD.finditer(text):
        is_name = found[0][0].isdigit() or (found.start() > 0 and found[0][0].isupper())
        yield from ((found[0], term, is_name) for term in terms(found[0]) if term in content)


@cache
def _table(models: Models) -> tuple[NDArray[np.int8], Floats]:
    """A byte for each dimension of each word's unit vector, less the lean that all of them have."""
    words = models.english_embeddings.words(_WORDS)
    lean = words.mean(axis=0)
    return np.rint(127 * unit(words - lean)).astype(np.int8), lean
