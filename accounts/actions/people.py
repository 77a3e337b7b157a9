import secrets
from collections.abc import Collection
from functools import partial
from typing import Any

from django.contrib.auth.hashers import make_password
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import signals
from accounts.actions import credentials, logins
from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import CredentialKind, Person, Scope, User
from audit import chain
from audit.vocabulary import Action
from jobs.running import in_chunks

DEPARTURES_AT_ONCE = 4  # From a scope. Each searches the recalls of whoever leaves.


def mention(actor: Actor, external_id: str) -> Person:
    """Get or create the person with the tenant's own id for them."""
    return mention_all(actor, [external_id])[external_id]


def mention_all(actor: Actor, external_ids: Collection[str]) -> dict[str, Person]:
    if not actor.is_compliance:
        actor.require_admin()
    tenant = actor.tenant
    with chain.writing(actor):
        known = list(tenant.people.filter(external_id__in=external_ids))
        new = [
            Person(
                user=User(password=make_password(None)),
                tenant=tenant,
                external_id=external_id,
                key=tenant.person_key(external_id),
            )
            for external_id in sorted({*external_ids} - {person.external_id for person in known})
        ]
        User.objects.bulk_create(person.user for person in new)
        for person in Person.across_tenants.bulk_create(new):
            _record(actor, Action.PERSON_CREATED, person)
    return {person.external_id: person for person in (*known, *new)}


def new_admin(actor: Actor) -> Person:
    """Create an admin with a random id, so that their invitation opens nobody's memory."""
    with chain.writing(actor):
        admin = mention(actor, f"admin-{secrets.token_hex(4)}")
        set_staff_roles(actor, admin, admin=True, compliance=False)
        return admin


def rename(actor: Actor, person: Person, name: str) -> None:
    if actor.person != person:
        actor.require_admin()
    with chain.writing(actor):
        if actor.tenant.people.filter(pk=person.pk).exclude(name=name).update(name=name):
            _record(actor, Action.PERSON_CHANGED, person, changed=["name"])
        person.name = name


def set_staff_roles(actor: Actor, person: Person, *, admin: bool, compliance: bool) -> None:
    actor.require_admin()
    with chain.writing(actor):
        if not admin:
            require_not_self(actor, person)
        person.is_admin, person.is_compliance = admin, compliance
        person.save(update_fields=["is_admin", "is_compliance"])
        if not compliance:
            keys = person.credentials.filter(kind=CredentialKind.COMPLIANCE, revoked_at=None)
            for key in keys:
                credentials.revoke(actor, key.pk)
        roles = {"admin": admin, "compliance": compliance}
        _record(actor, Action.PERSON_CHANGED, person, **roles)
        chain.outlive_restore(actor, Action.PERSON_CHANGED, person=person.pk, **roles)


def deactivate(actor: Actor, person: Person) -> None:
    """End a person's access, with their tokens and sessions. Their memory stays."""
    actor.require_admin()
    with chain.writing(actor):
        require_not_self(actor, person)
        person.credentials.filter(revoked_at=None).update(revoked_at=timezone.now())
        _set_active(actor, person, Action.PERSON_DEACTIVATED)
        if person.login:  # Or they would work again on reactivation.
            logins.end_sessions(person.login)
        chain.after_unlocking(actor, partial(_leave_scopes, actor, person))


def _leave_scopes(actor: Actor, person: Person) -> None:
    theirs = actor.tenant.scopes.filter(grants__user=person.pk).distinct()
    for batch in in_chunks(theirs.values_list("pk", flat=True), DEPARTURES_AT_ONCE):
        with chain.writing(actor):
            for scope in theirs.filter(pk__in=batch):
                signals.access_withdrawn.send(Scope, scope=scope, holder=person)


def reactivate(actor: Actor, person: Person) -> None:
    actor.require_admin()
    with chain.writing(actor):
        _set_active(actor, person, Action.PERSON_REACTIVATED)


def _set_active(actor: Actor, person: Person, action: Action) -> None:
    person.is_active = action == Action.PERSON_REACTIVATED
    row = actor.tenant.people.filter(pk=person.pk)
    if row.exclude(is_active=person.is_active).update(is_active=person.is_active):
        _record(actor, action, person)
        chain.outlive_restore(actor, action, person=person.pk)


def require_not_self(actor: Actor, person: Person) -> None:
    # So an admin can never leave the tenant without one.
    if actor.person == person:
        raise Conflict(_("You cannot remove your own access. Ask a colleague."))


def _record(actor: Actor, action: Action, person: Person, **details: Any) -> None:
    chain.record(actor, action, target=person.pk, subject=person.pk, **details)
