"""Staff see personal text only with a stated reason, which each person concerned can read."""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.actions.notes import annotate, refuse_addresses, require_reason
from accounts.actor import Actor
from accounts.errors import Conflict
from audit import chain
from audit.models import Event
from audit.vocabulary import Action
from facts.models import Erasure
from oversight.access import history


def record_reading(
    actor: Actor, whose: Iterable[UUID | None], reason: str, *, of: str, target: UUID | None = None
) -> None:
    """One event for each person. Text that is nobody's, or an erased person's, shares one."""
    actor.require_request_handler()
    require_reason(reason)
    ids = set(whose)
    with chain.writing(actor):
        people = set(actor.tenant.people.filter(pk__in=ids - {None}).values_list("pk", flat=True))
        _record(actor, [*sorted(people), *([None] if ids - people else [])], reason, of, target)


def read_history(
    actor: Actor, events: Sequence[Event], reason: str, *, with_text: bool
) -> list[history.Entry]:
    """Describe what a search found, and put the search and its reason on the record."""
    actor.require_compliance()
    require_reason(reason)
    entries = history.describe(actor, events)
    with chain.writing(actor):
        event = chain.record(
            actor, Action.HISTORY_SEARCHED, events=len(events), with_text=with_text
        )
        annotate(actor, event, reason)
        if with_text:
            record_reading(actor, history.whose_text(entries), reason, of="history")
    return entries


def read_held_copy(actor: Actor, erasure: Erasure, reason: str) -> dict[str, Any]:
    """What a legal hold has kept of an erasure."""
    actor.require_compliance()
    require_reason(reason)
    if erasure.is_deleting:
        raise Conflict(_("The copy is still being made. Try again when the deleting has ended."))
    copy = erasure.whole_held_copy()
    # Asked last, since a release at this moment takes the parts away.
    if not actor.tenant.erasures.filter(pk=erasure.pk, held_copy__isnull=False).exists():
        raise Conflict(_("No copy is kept. This erasure is complete."))
    # Erased people too: their history goes on while a hold keeps their words.
    people: list[UUID | None] = [UUID(person) for person in erasure.reach["people"]]
    with chain.writing(actor):
        _record(actor, people or [None], reason, "held_copy", erasure.pk)
    return copy


def explain(actor: Actor, event: Event, reason: str) -> None:
    """Keep a typed reason, refusing email addresses: it may outlast the person's erasure."""
    refuse_addresses(reason)
    annotate(actor, event, reason)


def _record(
    actor: Actor, subjects: Iterable[UUID | None], reason: str, of: str, target: UUID | None
) -> None:
    for subject in subjects:
        event = chain.record(actor, Action.STAFF_READ, subject=subject, target=target, reason=of)
        annotate(actor, event, reason)
