"""Finding a tenant's people, agents, credentials, pauses and holds."""

from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, Q, QuerySet
from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import NotFound
from accounts.models import Agent, Credential, CredentialKind, Hold, Pause, Person, Tenant

Row = TypeVar("Row", bound=Model)


def one(rows: QuerySet[Row], **lookup: object) -> Row:
    """As `get_object_or_404`, but it raises NotFound. Pass rows that the actor may see."""
    for row in rows.filter(**lookup)[:1]:
        return row
    raise NotFound(_("No such %(thing)s.") % {"thing": rows.model._meta.verbose_name})


def people(actor: Actor) -> QuerySet[Person]:
    if actor.is_admin or actor.is_compliance:
        return actor.tenant.people.all()
    return actor.tenant.people.filter(pk=actor.author_ids.person)


def person_named(actor: Actor, external_id: str) -> Person:
    return one(people(actor), external_id=external_id)


def agents(actor: Actor) -> QuerySet[Agent]:
    return actor.tenant.agents.order_by("name")


def agent_named(actor: Actor, name: str) -> Agent:
    return one(agents(actor), name=name)


def credentials(actor: Actor) -> QuerySet[Credential]:
    """An admin sees them all, compliance staff the compliance keys, and a person their own."""
    if actor.is_compliance:
        return actor.tenant.credentials.filter(kind=CredentialKind.COMPLIANCE)
    if actor.is_admin:
        return actor.tenant.credentials.all()
    return actor.tenant.credentials.filter(person=actor.require_person())


def pauses(actor: Actor) -> QuerySet[Pause]:
    standing = actor.tenant.pauses.filter(Pause.standing()).select_related("agent")
    if actor.is_admin or actor.is_compliance:
        return standing
    return standing.filter(person_key=actor.require_person().key)


def holds_on(
    tenant: Tenant, person_keys: Iterable[str], scope_ids: Iterable[UUID]
) -> QuerySet[Hold]:
    covering = Q(person_key__in=list(person_keys)) | Q(scope_id__in=list(scope_ids))
    return tenant.holds.filter(covering, released_at=None)


def restricted_keys() -> QuerySet[Pause, str]:
    """The keys of the people under a restriction, whose facts upkeep must leave alone."""
    restrictions = Pause.across_tenants.filter(Pause.standing(), is_restriction=True)
    return restrictions.values_list("person_key", flat=True)


def preserved(tenant: Tenant) -> list[UUID]:
    """The people under a legal hold or a restriction, of whom retention removes nothing."""
    restrictions = tenant.pauses.filter(Pause.standing(), is_restriction=True)
    holds = tenant.holds.filter(released_at=None)
    keys = restrictions.values("person_key").union(holds.values("person_key"))
    return list(Person.across_tenants.filter(key__in=keys).values_list("pk", flat=True))
