"""The gate that every write passes: `read` does the slow work, then `decide` runs under the lock."""

from facts.gate.reading import Reading, read
from facts.gate.verdict import Verdict, decide

__all__ = ["Reading", "Verdict", "decide", "read"]
