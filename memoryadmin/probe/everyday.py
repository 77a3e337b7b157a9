"""An everyday fact has no codename to find it by. Its erasure must still take every copy."""

from collections.abc import Callable
from typing import Any

from memoryadmin.sandbox import Caller, CannotRun, Sandbox

USER = "everyday"
FACT, WORD = "Works as a nurse.", "nurse"
SAID = [
    ("user", "I'm a nurse."),
    ("assistant", "Thanks, I'll remember that you're a nurse."),
    ("user", "What is the capital of Peru?"),
]
RESTATED = "You work as a nurse. The library opens at eight."


def _read(path: str, part: str = "") -> Callable[[Caller], Any]:
    return lambda caller: caller.call("GET", path)[part] if part else caller.call("GET", path)


def _store_again(source: dict[str, Any]) -> Callable[[Caller], Any]:
    return lambda caller: caller.remember(FACT, source=source).get("fact")


PLACES: dict[str, Callable[[Caller], Any]] = {
    "list": _read("/facts"),
    "cited turn and reply": _read("/conversations/told", "turns"),
    "summary": _read("/conversations/told", "summary"),
    "uncited turn": _read("/conversations/restated", "turns"),
    "write citing the old turn": _store_again({"conversation": "told", "turn": 1}),
    "write citing a new run": _store_again({"run": "later"}),
}
# What the erasure must leave, by a word of it.
BYSTANDERS = {"cited turn and reply": "Peru", "uncited turn": "library"}


def plant(sandbox: Sandbox) -> str:
    owner = sandbox.token(USER)
    for role, text in SAID:
        owner.call("POST", "/conversations/told/turns", {"role": role, "text": text})
    summary = {"text": "The user is a nurse.", "through_turn": 1}
    owner.call("PUT", "/conversations/told/summary", summary)
    owner.call("POST", "/conversations/restated/turns", {"role": "assistant", "text": RESTATED})
    reply = owner.remember(FACT, source={"conversation": "told", "turn": 1})
    if not (fact := sandbox.approved(USER, reply).get("fact")):
        raise CannotRun(f"The gate did not let in an everyday fact: {reply}")
    return fact["id"]


def places_showing(caller: Caller, words: dict[str, str]) -> tuple[str, ...]:
    return tuple(place for place, word in words.items() if word in str(PLACES[place](caller)))
