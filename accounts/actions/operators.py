"""What operators do. It goes on a chain of their own, and on any tenant's that it touches."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import members
from accounts.access.operators import OPERATORS_CHAIN, Operator, live_keys
from accounts.actions import credentials, idempotency, people, tenants
from accounts.actions.tenants import NewTenant
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid, Unauthenticated
from accounts.models import Credential, CredentialKind, OperatorKey, Tenant
from audit import chain, journal
from audit.models import Chain
from audit.vocabulary import Action

KEY_REVOKED = "operator_key.revoked"  # A kind of journal entry.


@contextmanager
def writing(operator: Operator) -> Iterator[None]:
    """Lock the operators' chain. Take it before any tenant's, so that no two writers deadlock."""
    Chain.objects.get_or_create(pk=OPERATORS_CHAIN)
    with chain.writing(operator):
        if operator.key and not OperatorKey.objects.filter(pk=operator.key, revoked_at=None):
            raise Unauthenticated(_("This operator key has been revoked."))
        yield


def issue_key(operator: Operator, name: str) -> str:
    if len(name) > 100:
        raise Invalid("name", _("A name has at most 100 characters."))
    secret = f"ma_op_{secrets.token_urlsafe(32)}"
    with writing(operator):
        digest = Credential.digest_of(secret)
        key = OperatorKey.objects.create(digest=digest, hint=secret[-4:], name=name)
        chain.record(operator, Action.CREDENTIAL_ISSUED, target=key.pk, reason="operator_key")
        return secret


def revoke_key(operator: Operator, key_id: UUID) -> None:
    with writing(operator):
        _revoke(operator, members.one(live_keys(), pk=key_id))


def create_tenant(operator: Operator, slug: str, name: str, *, attempt: str = "") -> NewTenant:
    """Sent again as the same `attempt`, it gives new secrets for a tenant that is still unused."""

    def taken() -> NoReturn:
        raise Conflict(_("A tenant with this slug exists already."))

    def once(tenant: Tenant, new: NewTenant | None) -> NewTenant:
        return idempotency.once(
            Actor.operator(tenant),
            f"{operator.key} {attempt}",
            name,
            perform=lambda: new or taken(),
            ids=lambda new: {},
            again=lambda ids: _with_new_secrets(tenant),
        )

    with writing(operator):
        if tenant := Tenant.objects.filter(slug=slug).first():
            return once(tenant, None) if attempt else taken()
        new = tenants.create_tenant(slug, name)
        chain.record(operator, Action.TENANT_CREATED, target=new.tenant.pk)
        return once(new.tenant, new) if attempt else new


def create_tenant_for_its_admin(operator: Operator, slug: str, name: str) -> NewTenant:
    """With no working key, so that all that the operator sees is an invitation that works once."""
    with writing(operator):
        new = create_tenant(operator, slug, name)
        key = new.tenant.credentials.get(kind=CredentialKind.APP)
        credentials.revoke(Actor.operator(new.tenant), key.pk)
        return new


def invite_admin(operator: Operator, slug: str) -> str:
    with writing(operator):
        actor = Actor.operator(members.one(Tenant.objects.all(), slug=slug))
        admin = people.new_admin(actor)
        chain.record(
            operator, Action.CREDENTIAL_ISSUED, target=actor.tenant.pk, reason="invitation"
        )
        return credentials.invite(actor, admin).secret


def _with_new_secrets(tenant: Tenant) -> NewTenant:
    first = list(tenant.credentials.order_by("kind"))
    if len(first) != 2 or any(credential.last_used_at for credential in first):
        raise Conflict(_("This tenant is in use, so its secrets cannot be given again."))
    key, invitation = (credentials.reissue(Actor.operator(tenant), c.pk) for c in first)
    return NewTenant(tenant, key.secret, invitation.secret)


def _revoke(operator: Operator, key: OperatorKey) -> None:
    key.revoked_at = timezone.now()
    key.save(update_fields=["revoked_at"])
    chain.record(operator, Action.CREDENTIAL_REVOKED, target=key.pk, reason="operator_key")
    chain.outlive_restore(operator, KEY_REVOKED, key=key.pk)


@journal.replays(KEY_REVOKED)
def _revoke_again(chain_id: UUID, entry: journal.Entry) -> None:
    for key in OperatorKey.objects.filter(pk=entry["key"], revoked_at=None):
        _revoke(Operator(), key)
