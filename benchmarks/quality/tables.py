"""Reading an evaluation set, and printing what became of its rows."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any


def rows(data: Path, name: str) -> list[dict[str, Any]]:
    """The rows of `NAME.*.jsonl`; none, if the folder lacks that set."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(data.glob(f"{name}.*.jsonl")))
    return [json.loads(line) for text in texts for line in text.splitlines()]


def language_of(row: dict[str, Any]) -> str:
    return "English" if row.get("lang", "en") == "en" else "other languages"


def show(title: str, columns: Sequence[str], results: Iterable[tuple[str, str]]) -> None:
    """Each result is a row's group and its outcome. Prints each outcome's share of each group."""
    groups: dict[str, Counter[str]] = {}
    for group, outcome in results:
        groups.setdefault(group, Counter())[outcome] += 1
    print(f"\n{title:40}{'rows':>6}" + "".join(f"{column:>11}" for column in columns))
    for group, counts in sorted(groups.items()):
        shares = (counts[column] / counts.total() for column in columns)
        print(f"  {group:38}{counts.total():6}" + "".join(f"{share:11.1%}" for share in shares))


def outcome_of(reply: dict[str, Any]) -> str:
    return "conflict" if reply.get("conflicts") else reply["outcome"]
