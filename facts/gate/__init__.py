"""The gate that every write passes.

`read` runs the models on a draft, with no lock held. `decide` then takes it through the steps
listed in `steps.py`, under the tenant's lock, and says whether to store, hold or refuse it.
"""

from facts.gate.reading import Reading, read, read_formats
from facts.gate.steps import decide
from facts.gate.verdict import Verdict

__all__ = ["Reading", "Verdict", "decide", "read", "read_formats"]
