"""Running a slow pattern over a long text without stopping the process's other threads.

Python's `re` keeps the interpreter until it finds a match, which in 100,000 characters can take
as long as ten recalls. Between two windows, other threads get their turn.
"""

import re
from collections.abc import Iterator

WINDOW = 2000
LONGEST_MATCH = 500


def finditer(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """As `pattern.finditer(text)`, if a match never needs more than `LONGEST_MATCH` characters."""
    at = 0
    while at < len(text):
        near = pattern.search(text, at, at + WINDOW + LONGEST_MATCH)
        if near is None or near.start() >= at + WINDOW:
            at += WINDOW
        elif found := pattern.match(text, near.start()):  # Again, as the window may have cut it.
            yield found
            at = max(found.end(), found.start() + 1)
        else:
            at = near.start() + 1
