"""Splitting a text or a task state into passages, and taking some of them out."""

from collections.abc import Callable
from typing import Any

from sentences.passages import sentence_spans, sentences_of

ERASED = "[erased]"

Goes = Callable[[str], bool]


def cut(text: str, goes: Goes) -> str:
    """The text with a mark for each sentence that goes. It is empty if nothing else is left."""
    pieces, done = [], 0
    for start, end in sentence_spans(text):
        sentence = text[start:end].strip()
        if goes(sentence):
            pieces += [text[done:start], ERASED]
            done = start + len(sentence)
    left = "".join([*pieces, text[done:]])
    return left if left.replace(ERASED, "").strip() else ""


def of_state(state: Any, label: str = "") -> list[str]:
    """Each value is read with its key, as in "diet: vegetarian"."""
    match state:
        case dict() if state:
            return [
                each for key, value in state.items() for each in of_state(value, _label(key, label))
            ]
        case list() if state:
            return [each for item in state for each in of_state(item, label)]
    return [f"{label}{sentence}" for sentence in sentences_of(str(state)) or [""]]


def cut_state(state: Any, goes: Goes, label: str = "") -> Any:
    """The state without the entries, items and sentences that go."""

    def stays(value: Any, its_label: str) -> bool:
        return not all(map(goes, of_state(value, its_label)))

    match state:
        case dict():
            return {
                key: cut_state(value, goes, _label(key, label))
                for key, value in state.items()
                if stays(value, _label(key, label))
            }
        case list():
            return [cut_state(item, goes, label) for item in state if stays(item, label)]
        case str():
            return cut(state, lambda sentence: goes(f"{label}{sentence}")) or state
    return state


def _label(key: str, outer: str) -> str:
    return f"{outer}{key.replace('_', ' ')}: "
