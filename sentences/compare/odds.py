"""The odds that two facts cannot both be kept, from a logistic model over their signals.

There are two sets of weights: one for facts that the sentence model reads, one for words alone.
After changing the signals, the lexicon, data/pairs.tsv or data/scopes.txt (both model-written and
model-labelled), run `python -m benchmarks.fit_updates`.
"""

import json
from functools import cache
from pathlib import Path

from sentences.claims import Claim
from sentences.compare.signals import signals

WEIGHTS = Path(__file__).parents[1] / "data" / "pair_weights.json"


def log_odds(new: Claim, known: Claim, cosine: float | None) -> float:
    weights = _weights()["words" if cosine is None else "meaning"]
    return sum(weights[name] * strength for name, strength in inputs(new, known, cosine).items())


def inputs(new: Claim, known: Claim, cosine: float | None) -> dict[str, float]:
    closeness = likeness(new, known) if cosine is None else cosine
    return {"bias": 1.0, **signals(new, known, closeness)}


def likeness(new: Claim, known: Claim) -> float:
    """The share of their words that two facts have in common, which stands in for a cosine."""
    return 2 * len(new.ideas & known.ideas) / max(1, len(new.ideas) + len(known.ideas))


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))
