"""Turning a credential or a login into an Actor."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Forbidden, Unauthenticated
from accounts.models import Agent, Credential, CredentialKind, Pause, Person, Tenant, User
from accounts.modes import Mode
from audit import recovery
from audit.vocabulary import Via
from database.prepared import prepared

LAST_USED_PRECISION = timedelta(minutes=1)
KEY_DOORS = {CredentialKind.APP: Via.APP, CredentialKind.COMPLIANCE: Via.COMPLIANCE}
BEARER_KINDS = (*KEY_DOORS, CredentialKind.AGENT, CredentialKind.USER)


def authenticate(secret: str, via: Via = Via.API) -> Actor:
    """The actor behind a bearer credential."""
    credential = live_credential(secret, *BEARER_KINDS)
    if credential.expires_at is None or credential.name:  # Keys and desktop tokens are listed.
        _note_use(credential)
    return _actor(credential, KEY_DOORS.get(CredentialKind(credential.kind), via))


def connected_app(credential_id: UUID, via: Via) -> Actor:
    """The actor behind a connection, for an app that has shown one of its OAuth tokens."""
    credential = _load(credential_id, CredentialKind.USER)
    _note_use(credential)
    return _actor(credential, via)


def live_credential(secret: str, *kinds: CredentialKind) -> Credential:
    return _load(Credential.digest_of(secret), *kinds)


def portal_session(credential_id: str, via: Via) -> Actor:
    return _actor(_load(UUID(credential_id), CredentialKind.SESSION), via)


def people_of(login: User) -> list[Person]:
    """The people that a login acts through, one in each of its tenants."""
    people = login.people.filter(is_active=True, tenant__erased_at=None)
    found = list(people.select_related("tenant__chain").order_by("tenant__name"))
    if sum(recovery.catch_up(person.tenant.chain) for person in found):
        return people_of(login)
    return found


def acting_as(tenant: Tenant, via: Via, person: Person | None, agent: Agent | None) -> Actor:
    """An actor for work done in someone's name with no credential of theirs at hand."""
    return current(Actor(tenant, via, person, agent, autonomous=person is None))


def on_word_of(actor: Actor, person: Person) -> Actor:
    """An actor for the tenant's app when it passes on a person's decision."""
    actor.require_admin()
    if not person.is_active:
        raise Forbidden(_("This person has been deactivated."))
    return replace(actor, person=person)


def current(actor: Actor) -> Actor:
    """Load the actor again, with today's pauses. Raises Unauthenticated if it has lost access.

    Call it first inside `chain.writing`, so that no pause or revocation is missed.
    """
    if actor.credential and actor.agent:
        fresh = _actor(_load(actor.credential.pk, *BEARER_KINDS), actor.via)
        return replace(fresh, projects=actor.projects)
    if actor.credential:
        _load(actor.credential.pk, CredentialKind(actor.credential.kind))
    try:
        [tenant] = _tenants(actor.tenant.pk)
        [person] = _active_people(tenant, actor.person.pk) if actor.person else [None]
    except ValueError:
        raise Unauthenticated(_("This person no longer has access.")) from None
    [agent] = _agents(tenant, actor.agent.pk) if actor.agent else [None]
    for member in filter(None, (person, agent)):
        member.tenant = tenant
    return replace(actor, tenant=tenant, person=person, agent=agent, paused=paused(person, agent))


def paused(person: Person | None, agent: Agent | None, *, ignoring: Any = ()) -> Mode:
    """The strictest pause that this person has put on this agent, less those with these ids."""
    if person is None:
        return Mode.NORMAL
    if not _any_pause(person.key, agent, timezone.now()):
        return Mode.NORMAL
    modes = _pause_modes(person.key, agent, timezone.now()).exclude(pk__in=ignoring)
    return Mode(modes.first() or Mode.NORMAL)


def _pause_modes(person_key: Any, agent: Any, now: datetime) -> QuerySet[Pause, str]:
    covering = Q(agent=None) | Q(agent=agent)
    pauses = Pause.across_tenants.filter(Pause.standing(now), covering, person_key=person_key)
    return pauses.order_by("mode").values_list("mode", flat=True)  # "private" sorts first.


@prepared
def _any_pause(person_key: str, agent: Agent | None, now: datetime) -> QuerySet[Pause, str]:
    return _pause_modes(person_key, agent, now)[:1]


@prepared
def _tenants(tenant: UUID) -> QuerySet[Tenant]:
    return Tenant.objects.filter(pk=tenant)


@prepared
def _active_people(tenant: Tenant, person: UUID) -> QuerySet[Person]:
    return Person.across_tenants.filter(tenant=tenant, pk=person, is_active=True)


@prepared
def _agents(tenant: Tenant, agent: UUID) -> QuerySet[Agent]:
    return Agent.across_tenants.filter(tenant=tenant, pk=agent)


@prepared
def _credentials(id_or_digest: UUID | str, now: datetime) -> QuerySet[Credential]:
    which = Q(pk=id_or_digest) if isinstance(id_or_digest, UUID) else Q(digest=id_or_digest)
    pause = Subquery(_pause_modes(OuterRef("person__key"), OuterRef("agent"), now)[:1])
    credentials = Credential.across_tenants.select_related("tenant__chain", "person", "agent")
    return credentials.annotate(paused=pause).filter(which)


def _load(which: UUID | str, *kinds: CredentialKind) -> Credential:
    credential = next(iter(_credentials(which, timezone.now())), None)
    if credential and recovery.catch_up(credential.tenant.chain):
        return _load(which, *kinds)
    if (
        credential is None
        or credential.kind not in kinds
        or not credential.is_live
        or credential.tenant.erased_at
        or (credential.person and not credential.person.is_active)
    ):
        raise Unauthenticated(_("The credential is unknown, expired or revoked."))
    return credential


def _actor(credential: Any, via: Via) -> Actor:
    return Actor(
        credential.tenant,
        via,
        credential.person,
        credential.agent,
        credential,
        mode=Mode(credential.mode),
        paused=Mode(credential.paused or Mode.NORMAL),
        autonomous=credential.autonomous,
        projects=tuple(credential.projects),
    )


def _note_use(credential: Credential) -> None:
    now = timezone.now()
    if not credential.last_used_at or now - credential.last_used_at > LAST_USED_PRECISION:
        Credential.across_tenants.filter(pk=credential.pk).update(last_used_at=now)
