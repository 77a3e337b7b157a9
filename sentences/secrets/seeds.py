"""Seed phrases with no label: a dozen or more words from the wallets' word list, and no grammar."""

import re
from collections.abc import Iterator
from pathlib import Path

from sentences.secrets.vocabulary import ORDINARY

_LINES = Path(__file__).with_name("bip39.txt").read_text().splitlines()
_LISTED = frozenset(word for line in _LINES if not line.startswith("#") for word in line.split())
_SHORTEST = 12
_FEWEST_DISTINCT = 9  # Of twelve words drawn from 2,048, hardly any repeat.
_RUN = re.compile(
    r"""\b[A-Za-z][a-z]{2,8}+
    (?: ,?\s{1,2}+ (?:\d\d?[.)]\ ?)? (?!(?:the|and|for|with)\b) [A-Za-z][a-z]{2,8}+\b ){11,}+""",
    re.VERBOSE | re.ASCII,
)
_WORD = re.compile(r"[A-Za-z]+")


def find(text: str) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text):
        found = list(_WORD.finditer(text, *run.span()))
        words = [word[0].lower() for word in found]
        # Groceries and hobbies are on the list too, so words with commas must fit it exactly.
        commas = run[0].count(",")
        if commas > 2 and (commas + 1) % _SHORTEST:
            continue
        # Other wallets have other lists, so a run of just the right length may stray further.
        exact = len(words) in {12, 24} and run[0].islower()
        needed = _SHORTEST if commas > 2 else 7 if exact else 10
        for first in range(len(words) - _SHORTEST + 1):
            window = words[first : first + _SHORTEST]
            if len(set(window)) < _FEWEST_DISTINCT:
                continue
            listed = sum(word in _LISTED for word in window)
            if listed >= needed and sum(word in ORDINARY for word in window) <= max(listed - 8, 1):
                yield found[first].start(), found[first + _SHORTEST - 1].end()
