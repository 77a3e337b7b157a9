"""Chat messages as the server takes them, from the shapes in which libraries hold them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from memoryadmin_client.results import TurnRole

QUERY_END = 4000  # Of a longer query, this many characters are sent from each end.
MAX_TURN = 100_000
HISTORY = 6  # How many earlier messages go with a query.

_UNSENDABLE = re.compile(r"[\0\ud800-\udfff]")
_ROLES: dict[str, TurnRole] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
}


class Message(TypedDict):
    role: TurnRole
    content: str


# A string is the person's. The rest are dictionaries or objects with a `role` and `content`.
Messages = str | Iterable[Any]


def as_messages(given: Messages) -> list[Message]:
    """The text of each message. System messages, tool calls, images and files are left out."""
    found: list[Message] = []
    for item in [given] if isinstance(given, str | Mapping) else given:
        role, content = _role_and_content(item)
        if role in _ROLES and (text := _UNSENDABLE.sub("", _text(content))).strip():
            found.append({"role": _ROLES[role], "content": text})
    return found


def spoken(given: Messages) -> list[Message]:
    """What the person and the assistant said, each cut to the length of a turn."""
    return [
        {"role": message["role"], "content": message["content"][:MAX_TURN]}
        for message in as_messages(given)
        if message["role"] != "tool"
    ]


def exchange_start(messages: Sequence[Message]) -> int:
    """Where the person last began to speak; or 0, so that an opening question goes along."""
    starts = [
        at
        for at, message in enumerate(messages)
        if message["role"] == "user" and (at == 0 or messages[at - 1]["role"] != "user")
    ]
    return starts[-1] if len(starts) > 1 else 0


def last_two_exchanges(messages: Sequence[Message]) -> list[Message]:
    """By the earlier one, the server tells the later being sent again from its being said again."""
    return list(messages[exchange_start(messages[: exchange_start(messages)]) :])[-2 * HISTORY :]


def query_and_history(messages: Sequence[Message]) -> tuple[str, list[Message]]:
    """The person's last message, and those before it."""
    for at in reversed(range(len(messages))):
        if messages[at]["role"] == "user":
            history: list[Message] = [
                {"role": message["role"], "content": _ends(message["content"])}
                for message in messages[:at][-HISTORY:]
            ]
            return _ends(messages[at]["content"]), history
    return "", []


def _ends(text: str) -> str:
    """A request opens or closes a long paste."""
    return text if len(text) <= 2 * QUERY_END else f"{text[:QUERY_END]}\n{text[-QUERY_END:]}"


def _role_and_content(item: Any) -> tuple[Any, Any]:
    if isinstance(item, str):
        return "user", item
    if isinstance(item, tuple):
        return item[0], item[1]
    return field(item, "role") or field(item, "type"), field(item, "content")


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    parts = (part if isinstance(part, str) else field(part, "text") for part in content)
    return "\n".join(part for part in parts if isinstance(part, str))


def field(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
