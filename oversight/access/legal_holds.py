from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from accounts.actor import Actor
from accounts.models import Hold, Person, Scope
from audit.vocabulary import Action
from facts.erasure import deleting
from facts.models import Erasure
from oversight.access import history, subjects
from oversight.access.history import Entry


@dataclass(frozen=True)
class DescribedHold:
    """A hold with the events that placed and released it. What has been erased is None."""

    hold: Hold
    person: Person | None
    scope: Scope | None
    placed: Entry | None
    released: Entry | None


def holds(actor: Actor) -> QuerySet[Hold]:
    """Those in force, then those released."""
    actor.require_compliance()
    return actor.tenant.holds.order_by(F("released_at").desc(nulls_first=True), "-created_at")


def describe(actor: Actor, some: Iterable[Hold]) -> list[DescribedHold]:
    listed = list(some)
    events = history.events(actor, history.Filters(action="hold"))
    entries = history.describe(actor, list(events.filter(target__in=[h.pk for h in listed])))
    steps = {(entry.event.target, entry.event.action): entry for entry in entries}
    by_key = subjects.people_by_key(actor, [hold.person_key for hold in listed])
    described = []
    for hold in listed:
        placed, released = (
            steps.get((hold.pk, a)) for a in (Action.HOLD_PLACED, Action.HOLD_RELEASED)
        )
        scope = placed.scope if placed else None
        described.append(DescribedHold(hold, by_key.get(hold.person_key), scope, placed, released))
    return described


def finished_by_releasing(actor: Actor, hold: Hold) -> list[Erasure]:
    """The erasures that wait for this hold and no other."""
    others = holds(actor).filter(~Q(pk=hold.pk), released_at=None)
    still_held = {other.person_key or str(other.scope_id) for other in others}
    waiting = actor.tenant.erasures.filter(held_copy__isnull=False).defer("held_copy")
    return [
        erasure
        for erasure in waiting
        if still_held.isdisjoint([*erasure.reach["person_keys"], *erasure.reach["scopes"]])
        and not deleting.reaches_someone_restricted(erasure)
    ]
