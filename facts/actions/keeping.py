"""Carrying over how a person chose to keep a fact, when it is imported from elsewhere."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from accounts.actor import Actor
from audit import chain
from audit.vocabulary import Action
from facts.actions import versions
from facts.models import Evidence, Fact


@dataclass(frozen=True)
class Keeping:
    FLAGS: ClassVar = ("pinned", "all_agents", "vouched", "expiry_is_persons")

    flags: frozenset[str]
    confirmed_at: datetime | None


def carry_over(actor: Actor, fact: Fact, keeping: Keeping) -> None:
    """Only onto a personal fact that is as its import left it, so no later choice is overruled."""
    is_untouched = fact.version == 1 and fact.evidence == Evidence.IMPORTED
    if not (is_untouched and fact.scope.is_personal and (keeping.flags or keeping.confirmed_at)):
        return
    with chain.writing(actor):
        for flag in keeping.flags:
            setattr(fact, flag, True)
        fact.confirmed_at = keeping.confirmed_at or fact.confirmed_at
        versions.save_version(actor, fact, Action.FACT_UPDATED)
