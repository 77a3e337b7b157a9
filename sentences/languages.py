"""Which texts a sentence model can read."""

import re

from sentences.encoder import Encoder

_TRANSLATIONS = [
    ("The children are playing in the garden.", "Die Kinder spielen im Garten."),
    ("She bought bread this morning.", "Она купила хлеб сегодня утром."),
    ("The meeting was very long.", "会议开了很长时间。"),
]
_UNRELATED = "The engine needs new oil."
_LETTER = re.compile(r"[^\W\d_]")
_NOT_LATIN = re.compile(r"[^\W\d_a-z\u00aa-\u02ff\u1e00-\u1eff]")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LONGEST_NAME = 12


def is_multilingual(encoder: Encoder) -> bool:
    """Whether the model puts sentences much nearer their translations than other sentences."""
    unrelated = encoder.encode(_UNRELATED)
    return all(
        (encoder.encode(english) - unrelated) @ encoder.encode(other) > 0.5
        for english, other in _TRANSLATIONS
    )


def in_another_script(folded: str) -> bool:
    """Whether more of the text than a name or a symbol is outside the Latin alphabet."""
    if folded.isascii():
        return False
    # A Chinese, Japanese or Korean character says about as much as four letters.
    foreign = len(_NOT_LATIN.findall(folded)) + 3 * len(_DENSE.findall(folded))
    return foreign > _LONGEST_NAME or foreign > len(_LETTER.findall(folded)) * 0.7
