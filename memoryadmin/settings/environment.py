"""Reading environment variables, so that a mistake in one is reported under its name."""

import os
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")

PREFIX = "MEMORYADMIN_"
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)

_known = {"MEMORYADMIN_HOME"}


def text(name: str, default: str = "") -> str:
    """An empty variable counts as unset, since Compose and systemd pass those on."""
    _known.add(name)
    return os.environ.get(name, "").strip() or default


def parsed(name: str, parse: Callable[[str], T], default: str, expected: str) -> T:
    try:
        return parse(text(name, default))
    except (ValueError, KeyError, ImproperlyConfigured):  # Their messages can quote a password.
        raise ImproperlyConfigured(f"{name} must be {expected}.") from None


def flag(name: str) -> bool:
    return parsed(name, lambda given: _FLAGS[given.lower()], "false", "true or false")


def number(name: str, default: float, *, least: float, kind: type = int) -> Any:
    def parse(given: str) -> Any:
        if not least <= kind(given) < float("inf"):
            raise ValueError
        return kind(given)

    what = "a whole number" if kind is int else "a number"
    return parsed(name, parse, str(default), f"{what}, at least {least}")


def misspelt() -> Iterator[tuple[str, str]]:
    """Each variable that nothing reads, with the one that it resembles.

    Others are let be: clients have their own, and Kubernetes adds some for each service.
    """
    by_ending = {name.removeprefix(PREFIX): name for name in _known}
    for name in sorted(os.environ.keys() - _known):
        if name.startswith(PREFIX):
            for like in get_close_matches(name.removeprefix(PREFIX), by_ending, 1, cutoff=0.75):
                yield name, by_ending[like]
