"""Finding the clauses of a message in which a person states something lasting."""

from itertools import groupby

import numpy as np

from sentences.models.loading import Models

# The chance that a message holds any such clause, from which its tokens are looked at.
HOLDS_ONE = 0.6
INSIDE = 0.5
_EDGES = " \t\n,.;:!?-–—，。；：！？、"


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
    found = []
    marked = zip(chances[1:, 1] >= INSIDE, places, strict=False)
    for is_inside, run in groupby(marked, key=lambda token: token[0]):
        if is_inside:
            spans = [span for _, span in run]
            found.append(message[spans[0][0] : spans[-1][1]].strip(_EDGES))
    return list(filter(None, found))
