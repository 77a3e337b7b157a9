"""How often recall gives a needed fact, and how often it rightly gives nothing."""

from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.quality.app import App, Json, Person
from benchmarks.quality.tables import language_of, rows

SETS = ("chats", "ikat", "prefeval", "locomo")


def report(data: Path, app: App) -> None:
    hits, empties, sizes = defaultdict(list), defaultdict(list), defaultdict(list)
    for name in SETS:
        for row in rows(data, f"recall.{name}"):
            person, group = app.new_person(), f"{name}: {language_of(row)}"
            replies = {fact["id"]: person.remember(fact["text"]) for fact in row["facts"]}
            kept = {key: reply["fact"]["id"] for key, reply in replies.items() if "fact" in reply}
            said: list[Json] = []
            for query in row["queries"]:
                found = _recall(person, query["text"], query.get("history", said))
                sizes[group].append(len(found))
                if query["relevant"]:
                    hits[group].append(any(kept.get(key) in found for key in query["relevant"]))
                else:
                    empties[group].append(not found)
                if "reply" in query:  # These queries are one conversation.
                    said.append({"role": "user", "content": query["text"]})
                    said.append({"role": "assistant", "content": query["reply"]})
    print(f"\n{'Recall':40}{'rows':>6}{'hit':>11}{'empty':>11}{'facts':>11}")
    for group, given in sizes.items():
        figures = (mean(each or [float("nan")]) for each in (hits[group], empties[group], given))
        print(f"  {group:38}{len(given):6}" + "".join(f"{figure:11.2f}" for figure in figures))


def _recall(person: Person, query: str, history: list[Json] | list[list[str]]) -> set[str]:
    messages = [  # Some sets write a message as a pair.
        each if isinstance(each, dict) else {"role": each[0], "content": each[1]}
        for each in history[-6:]
    ]
    found = person.post("/recall", query=query, history=messages)
    return {fact["id"] for fact in found["facts"]}
