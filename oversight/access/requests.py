from uuid import UUID

from django.db.models import QuerySet

from accounts.access.members import one
from accounts.actor import Actor
from facts.models import Erasure
from oversight.access import history
from oversight.access.history import Entry
from oversight.models import PersonRequest, RequestStep


def requests(actor: Actor) -> QuerySet[PersonRequest]:
    actor.require_compliance()
    return actor.tenant.person_requests.all()


def open_requests(actor: Actor) -> QuerySet[PersonRequest]:
    return requests(actor).filter(closed_at=None).order_by("due_on", "created_at")


def closed_requests(actor: Actor) -> QuerySet[PersonRequest]:
    return requests(actor).exclude(closed_at=None).order_by("-closed_at")


def request(actor: Actor, request_id: UUID) -> PersonRequest:
    return one(requests(actor), pk=request_id)


def steps(actor: Actor, asked: PersonRequest) -> list[Entry]:
    """All that was done about a request, oldest first."""
    events = history.events(actor, history.Filters(action="request")).filter(target=asked.pk)
    return history.describe(actor, list(events.order_by("sequence")))


def erasures(actor: Actor, done: list[Entry]) -> QuerySet[Erasure]:
    """The receipts of the erasures among a request's steps."""
    actor.require_compliance()
    ids = [e.event.details["receipt"] for e in done if e.event.reason == RequestStep.ERASED]
    return actor.tenant.erasures.filter(pk__in=ids).order_by("created_at")
