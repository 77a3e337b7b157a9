"""What erasing a fact does to a turn that states it, or only resembles it. No turn is cited."""

from pathlib import Path

from benchmarks.quality.app import App
from benchmarks.quality.tables import language_of, rows, show

OUTCOMES = ("went", "stayed", "no fact")


def report(data: Path, app: App) -> None:
    results = []
    for row in rows(data, "erasure"):
        label = "a copy" if row["states_it"] else "unrelated"
        results.append((f"{language_of(row)}: {label}", _outcome(app, row)))
    show("A turn, or a passage of it, after erasure", OUTCOMES, results)


def _outcome(app: App, row: dict[str, str]) -> str:
    person = app.new_person()
    person.say(row["role"], row["text"])
    reply = person.remember(row["fact"])
    if reply["outcome"] == "held":
        decision = {"user": person.user, "decision": "approve"}
        reply = app.api.post(f"/proposals/{reply['proposal']['id']}/decision", json=decision).json()
    if reply["outcome"] != "stored":
        return "no fact"

    def turns() -> object:
        return app.api.get("/conversations/chat", headers=person.headers).json()["turns"]

    before = turns()
    erasure = {"user": person.user, "fact": reply["fact"]["id"]}
    assert app.api.post("/erasures", json=erasure).json()["progress"] == 100
    return "stayed" if turns() == before else "went"
