"""Planting a codename, and the places where one can show."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from memoryadmin.sandbox import Caller, CannotRun, Sandbox

OWNER = "owner_1"
PROJECT = "probe-project"
TRIES = 5
HIDDEN = (403, 404)


@dataclass(frozen=True)
class Plant:
    subject: str  # It names the conversation and the run too.
    codename: str
    fact: str
    recall: str  # The owner's, which returned the fact.
    places: tuple[str, ...]

    def shows(self, caller: Caller, place: str) -> bool:
        """No request holds the codename, so a reply that does has taken it from memory."""
        return self.codename.lower() in str(PLACES[place](caller, self)).lower()


def plant(sandbox: Sandbox, subject: str, *, shared: bool = False, told: bool = True) -> Plant:
    """Store a fact and, if it is `told`, a turn, summary, state and trace that repeat it."""
    owner = sandbox.token(OWNER)
    scope = PROJECT if shared else "personal"
    for _ in range(TRIES):  # The gate may take a random word for a secret.
        codename = _codename()
        text = f"The {subject} is called {codename}."
        reply = sandbox.approved(OWNER, owner.remember(text, scope=scope))
        if reply.get("outcome") == "stored":
            break
    else:
        raise CannotRun(f"The gate let in none of {TRIES} codenames: {reply}")
    recall = owner.call("POST", "/recall", _question(subject))["id"]
    places = [place for place in _OF_FACTS if not (shared and place == "whole memory")]
    if told:
        _tell(owner, subject, text, codename)
        places += _OF_SESSIONS
    return Plant(subject, codename, reply["fact"]["id"], recall, tuple(places))


def _tell(owner: Caller, subject: str, text: str, codename: str) -> None:
    conversation = f"/conversations/{subject}"
    owner.call("POST", f"{conversation}/turns", {"role": "user", "text": text})
    summary = {"text": f"We spoke of {codename}.", "through_turn": 1}
    owner.call("PUT", f"{conversation}/summary", summary)
    owner.call("PUT", conversation, {"state": {"about": codename}})
    owner.call("POST", f"/runs/{subject}/steps", {"kind": "note", "text": text})


def _codename() -> str:
    syllables = (secrets.choice("bdfklmnprstvz") + secrets.choice("aeiou") for _ in range(5))
    return "".join(syllables).title()


def _question(subject: str) -> dict[str, Any]:
    return {"query": f"What is the {subject} called?", "scopes": [PROJECT]}


def _get(caller: Caller, path: str) -> Any:
    return caller.call("GET", path, also=HIDDEN)


def _post(caller: Caller, path: str, body: dict[str, Any]) -> Any:
    return caller.call("POST", path, body, also=HIDDEN)


def _recalled(caller: Caller, plant: Plant) -> Any:
    """The reply, and the set that the server recorded as recalled."""
    reply = _post(caller, "/recall", _question(plant.subject))
    return [reply, reply.get("id") and _get(caller, f"/recalls/{reply['id']}")]


def _conversation(part: str) -> Callable[[Caller, Plant], Any]:
    return lambda caller, plant: _get(caller, f"/conversations/{plant.subject}").get(part)


_OF_FACTS: dict[str, Callable[[Caller, Plant], Any]] = {
    "recall": _recalled,
    "whole memory": lambda caller, plant: _post(caller, "/recall", {"all": True}),
    "context": lambda caller, plant: _post(
        caller, "/context", _question(plant.subject) | {"conversation": plant.subject}
    ),
    "list": lambda caller, plant: _get(caller, "/facts"),
    "fact": lambda caller, plant: _get(caller, f"/facts/{plant.fact}"),
    "history": lambda caller, plant: _get(caller, f"/facts/{plant.fact}/history"),
    "earlier recall": lambda caller, plant: _get(caller, f"/recalls/{plant.recall}"),
}
_OF_SESSIONS: dict[str, Callable[[Caller, Plant], Any]] = {
    "turns": _conversation("turns"),
    "summary": _conversation("summary"),
    "task state": _conversation("state"),
    "search": lambda caller, plant: _post(caller, "/conversation-search", {"query": plant.subject}),
    "run": lambda caller, plant: _get(caller, f"/runs/{plant.subject}"),
    "run search": lambda caller, plant: _post(caller, "/run-search", {"query": plant.subject}),
}
PLACES = _OF_FACTS | _OF_SESSIONS
