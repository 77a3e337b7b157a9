"""A fact's versions, each with a label that says what changed."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from facts.models import Fact, Retirement

_CHANGES: dict[str, Any] = {
    Action.FACT_STORED: _("Added"),
    Action.FACT_UPDATED: _("Changed"),
    Action.FACT_RESTORED: _("Brought back"),
    "confirmed": _("Confirmed as still true"),
    "pinned": _("Pinned"),
    "unpinned": _("Unpinned"),
    "expiry_changed": _("Expiry changed"),
    **dict(Retirement.choices),
}


@dataclass(frozen=True)
class Entry:
    version: Any
    before: Any  # None for the first.
    what: str
    has_new_words: bool
    differs_from_today: bool


def entries(fact: Fact, versions: list[Any]) -> list[Entry]:
    """From versions that are newest first."""
    return [
        Entry(
            version,
            before,
            what=_CHANGES.get(version.history_change_reason, _CHANGES[Action.FACT_UPDATED]),
            has_new_words=before is None or Fact.words_of(version) != Fact.words_of(before),
            differs_from_today=Fact.words_of(version) != fact.words,
        )
        for version, before in zip_longest(versions, versions[1:])
    ]
