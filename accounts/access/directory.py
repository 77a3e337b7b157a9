"""The tenant's agents, keys, people and grants, as its admins list them."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.utils import timezone

from accounts.access import members, scopes
from accounts.actor import Actor
from accounts.models import Agent, Credential, CredentialKind, Grant, Person, Role, Scope

# The ids that the server makes up for staff. Every other id is the tenant's app's.
STAFF_ID = r"^(admin|staff)-[0-9a-f]{8}$"
NEVER_JOINED = Q(external_id__regex=STAFF_ID, login=None)  # Invited as staff, and cannot sign in.


@dataclass(frozen=True)
class Membership:
    scope: Scope
    role: Role


def keys(actor: Actor) -> QuerySet[Credential]:
    """App and agent keys, those that still work first."""
    actor.require_admin()
    found = members.credentials(actor).filter(kind__in=(CredentialKind.APP, CredentialKind.AGENT))
    return found.select_related("agent").order_by(
        F("revoked_at").desc(nulls_first=True), "-created_at"
    )


def compliance_keys(actor: Actor) -> QuerySet[Credential]:
    """Those that still work, whichever member of compliance staff made them."""
    actor.require_compliance()
    found = actor.tenant.credentials.filter(kind=CredentialKind.COMPLIANCE, revoked_at=None)
    return found.select_related("person").order_by("-created_at")


def people(actor: Actor, search: str = "") -> QuerySet[Person]:
    """Each with `invited_until`, if an invitation to them is open, and `never_joined`."""
    actor.require_admin()
    invitations = _open_invitations(actor).filter(person=OuterRef("pk"))
    found = members.people(actor).select_related("login")
    if search:
        found = found.filter(
            Q(external_id__icontains=search)
            | Q(name__icontains=search)
            | Q(login__email__icontains=search)
        )
    until = Subquery(invitations.values("expires_at")[:1])
    return found.annotate(invited_until=until, never_joined=NEVER_JOINED).order_by("external_id")


def people_with_state(actor: Actor) -> QuerySet[Any]:
    """Each with their `state`, and whether they are `paused` or `restricted`."""
    actor.require_admin()
    pauses = members.pauses(actor).filter(person_key=OuterRef("key"))
    return members.people(actor).annotate(
        state=Case(When(is_active=True, then=Value("active")), default=Value("deactivated")),
        paused=Exists(pauses.filter(is_restriction=False)),
        restricted=Exists(pauses.filter(is_restriction=True)),
    )


def staff(actor: Actor, search: str = "") -> QuerySet[Person]:
    """Those who have a login, or were made to be given one."""
    has_role = Q(is_admin=True) | Q(is_compliance=True)
    is_staff = Q(login__isnull=False) | Q(external_id__regex=STAFF_ID) | has_role
    return people(actor, search).filter(is_staff).order_by("name", "external_id")


def invitable(actor: Actor) -> QuerySet[Person]:
    """The people to whom an admin may bind a login. None of them has memory to take over."""
    remembered = Exists(Scope.across_tenants.filter(person=OuterRef("pk")))
    return people(actor).filter(
        ~remembered, external_id__regex=STAFF_ID, login=None, conversations=None, is_active=True
    )


def invitations(actor: Actor, person: Person) -> QuerySet[Credential]:
    return _open_invitations(actor).filter(person=person)


def scopes_with_counts(actor: Actor) -> QuerySet[Scope]:
    """Each with `people_count` and `agent_count`."""
    reads = Q(grants__permission__codename=Role.READER.permission)
    is_agent = Q(grants__user__in=actor.tenant.agents.values("pk"))
    is_person = Q(grants__user__in=actor.tenant.people.values("pk"))
    return scopes.administered(actor).annotate(
        people_count=Count("grants", filter=reads & is_person),
        agent_count=Count("grants", filter=reads & is_agent),
    )


def people_in(actor: Actor, scope: Scope) -> QuerySet[Person]:
    return people(actor).filter(pk__in=scope.grants.values("user"))


def agents_in(actor: Actor, scope: Scope) -> QuerySet[Agent]:
    return members.agents(actor).filter(pk__in=scope.grants.values("user"))


def memberships(actor: Actor, holder_id: UUID) -> list[Membership]:
    """A person's or an agent's role in each shared scope."""
    granted = scopes.administered(actor).filter(grants__user=holder_id)
    highest = scopes.highest_role(
        Grant.objects.filter(user=holder_id, content_object=OuterRef("pk"))
    )
    return [
        Membership(scope, Role(scope.role)) for scope in granted.distinct().annotate(role=highest)
    ]


def _open_invitations(actor: Actor) -> QuerySet[Credential]:
    return members.credentials(actor).filter(
        kind=CredentialKind.INVITATION, revoked_at=None, expires_at__gt=timezone.now()
    )
