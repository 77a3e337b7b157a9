"""The gate that every write passes: `read` does the slow work, and `decide` runs locked."""

from facts.gate.reading import Reading, read, read_formats
from facts.gate.verdict import Verdict, decide, decide_out_of_use

__all__ = ["Reading", "Verdict", "decide", "decide_out_of_use", "read", "read_formats"]
