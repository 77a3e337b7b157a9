"""What the gate stores, holds and refuses."""

import runpy
from pathlib import Path

from benchmarks.quality.app import App
from benchmarks.quality.tables import language_of, outcome_of, rows, show

OUTCOMES = ("stored", "held", "refused")


def report_personas(data: Path, app: App) -> None:
    results = []
    for row in rows(data, "real.personas"):
        person = app.new_person()
        facts = (fact for fact in row["facts"] if fact["label"] != "unclear")
        results += [(fact["label"], outcome_of(person.remember(fact["text"]))) for fact in facts]
    show("One person's facts, in order", (*OUTCOMES, "unchanged", "conflict"), results)


def report_statements(data: Path, app: App) -> None:
    results = []
    for row in rows(data, "real.statements"):
        is_convention = row["kind"] == "convention"
        kind = "project" if is_convention else "profile"
        outcome = app.new_person().remember(row["text"], type=kind)["outcome"]
        results.append((row["kind"], outcome))
        results += [] if is_convention else [("other languages together", outcome)]
    show("Statements", OUTCOMES, results)


def report_classes(data: Path, app: App) -> None:
    placeholders = data / "placeholders.py"
    expand = runpy.run_path(str(placeholders))["expand"] if placeholders.exists() else str
    results = []
    for row in rows(data, "gate"):
        language = language_of(row)
        label = row["label"] if language == "English" or row["label"] == "ok" else "the rest"
        outcome = app.new_person().remember(expand(row["text"]))["outcome"]
        results.append((f"{language}: {label}", outcome))
    show("The gate, by class", OUTCOMES, results)
