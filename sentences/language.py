"""Which of the models can read a text. It takes microseconds: only word embeddings are used."""

import re
from enum import IntEnum

import numpy as np

from sentences.models.loading import Models

_LOOKED_AT = 1000
_LATIN = re.compile(r"[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
_EAST_ASIAN = re.compile(
    r"[\u1100-\u11ff\u3005\u3041-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f]"
)
# A text is taken for one in an untaught language only on these log odds, as it is then held.
_UNTAUGHT_FROM = 2


class Language(IntEnum):
    ENGLISH = 0
    TAUGHT = 1  # One of the nine others that the examples are written in.
    UNTAUGHT = 2


def language_of(models: Models, text: str) -> Language:
    text = text[:_LOOKED_AT]
    letters, latin = sum(map(str.isalpha, text)), len(_LATIN.findall(text))
    if 2 * latin < letters:
        is_east_asian = 2 * len(_EAST_ASIAN.findall(text)) >= letters - latin
        return Language.TAUGHT if is_east_asian else Language.UNTAUGHT
    layers, tokens = models.language, models.embeddings.words(models.vocabulary.pieces(text))
    hidden = np.maximum(tokens @ layers["hidden.weight"].T + layers["hidden.bias"], 0)
    votes = (hidden @ layers["head.weight"].T + layers["head.bias"]).sum(axis=0)
    votes[Language.UNTAUGHT] -= _UNTAUGHT_FROM
    return Language(votes.argmax())


def is_english(models: Models, text: str) -> bool:
    return language_of(models, text) == Language.ENGLISH
