"""Taking secrets out on the way in. It is slow, so it is done before the chain is locked."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Invalid
from conversations import search
from sentences.confidence import Confides, confides
from sentences.secrets import REDACTED, contains_secret, redact
from sentences.words import count_tokens

MAX_STATE = 16_000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Redacted:
    text: str
    had_secret: bool
    words: str
    tokens: int
    confides: Confides

    @classmethod
    def of(cls, text: str) -> "Redacted":
        safe = redact(_storable("text", text))
        return cls(safe, safe != text, search.index(safe), count_tokens(safe), confides(safe))


@dataclass(frozen=True)
class RedactedState:
    values: dict[str, Any]

    @classmethod
    def of(cls, state: dict[str, Any]) -> "RedactedState":
        if len(json.dumps(state, ensure_ascii=False)) > MAX_STATE:
            message = _("Task state is at most %(most)d characters of JSON.")
            raise Invalid("state", message % {"most": MAX_STATE})
        return cls(_redact_value(state, label=""))


def require_plain_name(field: str, name: str) -> None:
    """A name is compared exactly, so one that holds a secret cannot be redacted."""
    if contains_secret(_storable(field, name)):
        raise Invalid(field, _("This looks like a secret or an id number. Choose another name."))


def _redact_value(value: Any, label: str) -> Any:
    match value:
        case dict():
            return {
                redact(_storable("state", key)): _redact_value(item, f"{key.replace('_', ' ')}: ")
                for key, item in value.items()
            }
        case list():
            return [_redact_value(item, label) for item in value]
        case None | bool():
            return value
        case float() if not math.isfinite(value):
            raise Invalid("state", _("This holds a number that is too large to be stored."))
    # A password is often known only by the key that it is under.
    labelled = label + _storable("state", str(value))
    if (safe := redact(labelled)) == labelled:
        return value
    return safe.removeprefix(label) if safe.startswith(label) else REDACTED


def _storable(field: str, text: str) -> str:
    if _UNSTORABLE.search(text):
        raise Invalid(field, _("This holds a character that cannot be stored."))
    return text
