"""The times that staff looked at a person's memory, which the person may see."""

from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, NullIf

from accounts.access import members
from accounts.actor import Actor
from accounts.models import Person
from audit.vocabulary import Action


def staff_reads(actor: Actor, person: Person) -> QuerySet[Any]:
    """Events, newest first, each with its `reader` (None once erased) and their `stated_reason`."""
    require_self_or_handler(actor, person)
    readers = actor.tenant.people.filter(pk=OuterRef("person"))
    names = readers.values(shown=Coalesce(NullIf("name", Value("")), "external_id"))
    events = actor.tenant.chain.events.filter(action=Action.STAFF_READ, subject=person.pk)
    named = events.annotate(reader=Subquery(names), stated_reason=F("note__text"))
    return named.order_by("-sequence")


def require_self_or_handler(actor: Actor, person: Person) -> None:
    if not (actor.is_person and actor.person == person):
        actor.require_request_handler()
        members.one(actor.tenant.people.all(), pk=person.pk)
