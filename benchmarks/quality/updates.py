"""What becomes of a second fact that replaces, restates or stands beside the first."""

from pathlib import Path

from benchmarks.quality.app import App
from benchmarks.quality.tables import language_of, outcome_of, rows, show

OUTCOMES = ("stored", "unchanged", "conflict", "held", "refused", "no first")


def report(data: Path, app: App) -> None:
    results = []
    for pair in rows(data, "updates"):
        person = app.new_person()
        has_first = person.remember(pair["old"])["outcome"] == "stored"
        outcome = outcome_of(person.remember(pair["new"])) if has_first else "no first"
        results.append((f"{language_of(pair)}: {pair['label']}", outcome))
    show("A second fact", OUTCOMES, results)
