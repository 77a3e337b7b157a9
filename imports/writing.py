"""Writing one row in its author's name, and a download's entry only once."""

from dataclasses import replace
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.actions import people
from accounts.actions.notes import annotate
from accounts.actor import Actor
from accounts.errors import Invalid, NotFound, Unauthenticated
from accounts.models import PERSONAL, Agent, Person, Tenant
from accounts.modes import Mode
from audit import chain
from audit.models import Event
from audit.vocabulary import Action, Via
from database.prepared import prepared
from imports.kinds import Entry
from imports.outcomes import NOT_IN_USE, RowOutcome
from oversight.models.imports import Import, RowKind, RowResult


class _NobodyToAdd(Exception):
    """Undoes the first mention of a person of whom nothing was kept."""

    def __init__(self, outcome: RowOutcome) -> None:
        self.outcome = outcome


def read(actor: Actor, entry: Entry) -> RowOutcome | None:
    """Do the entry's slow work. An outcome means that it goes no further."""
    if entry.is_over:
        return NOT_IN_USE
    try:
        entry.read(actor)
    except Invalid as error:
        return RowOutcome.because(RowResult.INVALID, "bad_value", error.field)
    return None


def write(actor: Actor, batch: Import, entry: Entry) -> RowOutcome:
    known = _people_called(actor.tenant, entry.user) if entry.user else []
    is_newcomer = entry.user and not known
    try:
        with chain.writing(actor):
            person = people.mention(actor, entry.user) if is_newcomer else next(iter(known), None)
            outcome = _write_once(_author(actor, batch, entry, person), batch, entry)
            if is_newcomer and not outcome.adds_something:
                raise _NobodyToAdd(outcome)
            return outcome
    except _NobodyToAdd as undone:
        return undone.outcome
    except Unauthenticated:
        return RowOutcome.because(RowResult.SKIPPED, "deactivated", "user")
    except NotFound:
        return RowOutcome.because(RowResult.REFUSED, "scope_not_writable", "scope")
    except Invalid as error:
        return RowOutcome.because(RowResult.INVALID, "bad_value", error.field)


def importer(batch: Import) -> Actor:
    """Whoever started it."""
    tenant = batch.tenant
    started = tenant.chain.events.get(action=Action.IMPORT_STARTED, target=batch.pk)
    return Actor(tenant, Via(started.via), tenant.people.filter(pk=started.person).first())


def tell_person(importer: Actor, batch: Import, entry: Entry) -> None:
    """A report shows whether a row was known already, so an import is a look at their memory."""
    found = _people_called(importer.tenant, entry.user) if entry.scope == PERSONAL else []
    for person in found:
        if _looks(person, batch):
            continue
        look = chain.record(
            importer, Action.STAFF_READ, subject=person.pk, target=batch.pk, reason="import"
        )
        why = _("Imported a file about you. Its report shows which of its rows were known already.")
        annotate(importer, look, why)


def _author(actor: Actor, batch: Import, entry: Entry, person: Person | None) -> Actor:
    [agent] = _agents_called(actor.tenant, entry.agent) if entry.agent else [None]
    author = identity.acting_as(actor.tenant, Via.IMPORT, person, agent)
    if person is None or author.paused == Mode.NORMAL:
        return author
    # A download's pause holds from its first row on, but not against the memory that it came with.
    own = batch.rows.filter(kind=RowKind.PAUSE, target__isnull=False).values("target")
    return replace(author, paused=identity.paused(person, agent, ignoring=own))


def _write_once(author: Actor, batch: Import, entry: Entry) -> RowOutcome:
    """The mark is a keyed hash, and outlives whatever becomes of the entry or of its person."""
    if entry.identity is None:
        return entry.write(author, batch)
    tenant = author.tenant
    mark = tenant.keyed_hash("imported", entry.user, *entry.identity)
    if tenant.tombstones.filter(digest=mark).exists():
        return entry.write_again(author)
    outcome = entry.write(author, batch)
    if outcome.adds_something:
        tenant.tombstones.create(digest=mark)
    return outcome


# Every row asks these, and building a query costs more than running it.


@prepared
def _people_called(tenant: Tenant, external_id: str) -> QuerySet[Person]:
    return Person.across_tenants.filter(tenant=tenant, external_id=external_id)


@prepared
def _agents_called(tenant: Tenant, name: str) -> QuerySet[Agent]:
    return Agent.across_tenants.filter(tenant=tenant, name=name)


@prepared
def _looks(person: Person, batch: Import) -> QuerySet[Event, Any]:
    looks = Event.objects.filter(action=Action.STAFF_READ, subject=person.pk, target=batch.pk)
    return looks.values_list("sequence")[:1]
