"""A sentence as the classifier sees it: several poolings of its tokens, and its wording."""

import re
import zlib
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sentences.cues import FAMILIES_OF
from sentences.encoder import Vector
from sentences.rules import has_contact_details

BUCKETS = 8192
# Cues have the first buckets to themselves; words share the rest.
_CUES = [
    *sorted({family for families in FAMILIES_OF.values() for family in families}),
    *("contact", "long number", "clauses", "sentences", "fragmented"),
]
CUE_BUCKETS = {cue: bucket for bucket, cue in enumerate(_CUES)}

_TERM = re.compile(r"[^\W\d]+(?:['-][^\W\d]+)*|\d+|[^\w\s]")
_DIGIT = re.compile(r"\d")


def views(tokens: Vector) -> Vector:
    """One row for each way of pooling. The mean has the topic; the ends have tense and mood."""
    return np.stack(
        [tokens.mean(axis=0), tokens.max(axis=0), tokens[0], tokens[1], tokens[-2], tokens[-1]]
    )


def wording(folded: str, token_count: int) -> NDArray[np.intp]:
    """The buckets of the text's words, word pairs, endings and cues."""
    words = _TERM.findall(_DIGIT.sub("0", folded))
    phrases = words + [f"{one} {other}" for one, other in pairwise(["^", *words])]
    endings = [f"-{word[-3:]}" for word in words if len(word) > 4]
    shared = BUCKETS - len(_CUES)
    buckets = {len(_CUES) + zlib.crc32(term.encode()) % shared for term in phrases + endings}
    cues = [family for phrase in phrases for family in FAMILIES_OF.get(phrase, ())]
    shapes = {
        "contact": has_contact_details(folded),
        "long number": any(word.startswith("000") for word in words),
        "clauses": words.count(",") + words.count("and") >= 2,
        "sentences": ". " in folded or "; " in folded,
        "fragmented": token_count - 2 > 1.6 * len(words),
    }
    cues += [shape for shape, present in shapes.items() if present]
    return np.array(sorted(buckets | {CUE_BUCKETS[cue] for cue in cues}), dtype=np.intp)
