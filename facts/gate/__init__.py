"""The gate decides whether a write is stored, held for a person's approval, or refused.

    reading = gate.read(actor, draft)  # Runs the models, so it comes before the lock.
    with chain.writing(actor):
        verdict = gate.decide(actor, reading)

The gate saves nothing: `facts/actions/remember.py` carries out its verdict. The rules are listed
in order in `steps.py`, and the reasons that they give are explained in `facts/reasons.py`.
"""

from facts.gate.reading import Reading, read, read_formats
from facts.gate.steps import decide
from facts.gate.verdict import Verdict

__all__ = ["Reading", "Verdict", "decide", "read", "read_formats"]
