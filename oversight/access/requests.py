from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from accounts.access.members import one
from accounts.actor import Actor
from audit.vocabulary import Action
from facts.models import Erasure
from oversight.access import history
from oversight.access.history import Entry
from oversight.models import PersonRequest, RequestStep


def requests(actor: Actor) -> QuerySet[PersonRequest]:
    actor.require_request_handler()
    return actor.tenant.person_requests.all()


def with_user(actor: Actor) -> QuerySet[PersonRequest]:
    """Each with `user`, the tenant's id for its person, which is None once they are erased."""
    person = actor.tenant.people.filter(pk=OuterRef("subject"))
    return requests(actor).annotate(user=Subquery(person.values("external_id")))


def search(
    actor: Actor, *, user: str = "", reference: str = "", kind: str = "", state: str = ""
) -> QuerySet[PersonRequest]:
    found, tenant = with_user(actor), actor.tenant
    if user:
        key = tenant.person_key(user)
        erased = tenant.erasures.filter(action=Action.PERSON_ERASED, person_key=key)
        living = tenant.people.filter(key=key)
        found = found.filter(
            Q(subject__in=living.values("pk")) | Q(subject__in=erased.values("target"))
        )
    if reference:
        found = found.filter(external_reference=reference)
    if kind:
        found = found.filter(kind=kind)
    return found.filter(closed_at__isnull=state == "open") if state else found


def open_requests(actor: Actor) -> QuerySet[PersonRequest]:
    return requests(actor).filter(closed_at=None).order_by("due_on", "created_at")


def closed_requests(actor: Actor) -> QuerySet[PersonRequest]:
    return requests(actor).exclude(closed_at=None).order_by("-closed_at")


def request(actor: Actor, request_id: UUID) -> PersonRequest:
    return one(requests(actor), pk=request_id)


def steps(actor: Actor, asked: PersonRequest) -> list[Entry]:
    """All that was done about a request, oldest first."""
    events = actor.tenant.chain.events.filter(target=asked.pk, action__startswith="request.")
    return history.describe(actor, list(events.order_by("sequence")))


def erasures(actor: Actor, done: list[Entry]) -> QuerySet[Erasure]:
    """The receipts of the erasures among a request's steps."""
    actor.require_request_handler()
    ids = [e.event.details["receipt"] for e in done if e.event.reason == RequestStep.ERASED]
    return actor.tenant.erasures.filter(pk__in=ids).order_by("created_at")
