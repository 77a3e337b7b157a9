"""How many of a message's lasting facts are learned, and how often junk is."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.quality.app import App, Json
from benchmarks.quality.tables import language_of, rows, show

# From the best that can become of a fact.
OUTCOMES = ("stored", "held", "refused", "nothing")


def report(data: Path, app: App) -> None:
    results: list[tuple[str, str]] = []
    for row in rows(data, "learn"):
        keywords = [fact["keyword"] for fact in row["facts"]]
        outcomes = _learned(app, row["turn"], row.get("asked"))
        results += _scored(f"learn, {language_of(row)}", keywords, outcomes)
    for row in rows(data, "real.turns"):
        keywords = [row["object"]] if row["kind"] == "fact" else []
        results += _scored("real.turns", keywords, _learned(app, row["text"]))
    show("Learning", OUTCOMES, results)


def _learned(app: App, said: str, asked: str | None = None) -> list[Json]:
    messages = [{"role": "assistant", "content": asked}, {"role": "user", "content": said}]
    return app.new_person().post("/learn", conversation="chat", messages=messages)["outcomes"]


def _scored(name: str, keywords: list[str], outcomes: list[Json]) -> Iterator[tuple[str, str]]:
    """A refusal has no text, so it is put down to each of the message's facts that is missing."""
    if not keywords:
        yield f"{name}: no fact", _best(outcomes)
    for keyword in keywords:
        wanted = keyword.casefold()
        about_it = [each for each in outcomes if wanted in (_text(each) or wanted)]
        yield f"{name}: facts", _best(about_it)


def _text(outcome: Json) -> str:
    return (outcome.get("fact") or outcome.get("proposal") or {}).get("text", "").casefold()


def _best(outcomes: list[Json]) -> str:
    found = {each["outcome"] for each in outcomes}
    return next((outcome for outcome in OUTCOMES if outcome in found), "nothing")
