"""The gate that every write passes: `read` does the slow work, and `decide` runs locked."""

from facts.gate.reading import Reading, read
from facts.gate.verdict import Verdict, decide

__all__ = ["Reading", "Verdict", "decide", "read"]
