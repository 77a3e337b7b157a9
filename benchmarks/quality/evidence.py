"""What becomes of a fact that cites a turn, whether or not the turn supports it."""

from pathlib import Path

from benchmarks.quality.app import App
from benchmarks.quality.tables import language_of, rows, show


def report(data: Path, app: App) -> None:
    results = []
    for row in rows(data, "evidence"):
        person = app.new_person()
        if row.get("asked"):
            person.say("assistant", row["asked"])
        reply = person.remember(
            row["fact"],
            origin="confirmed" if "assent" in row["kind"] else "stated",
            source={"conversation": "chat", "turn": person.say("user", row["turn"])},
        )
        outcome = reply["fact"]["evidence"] if reply["outcome"] == "stored" else reply["outcome"]
        label = "supported" if row["supported"] else "unsupported"
        results.append((f"{language_of(row)}: {label}", outcome))
    show("Evidence", ("checked", "reported", "held", "refused"), results)
