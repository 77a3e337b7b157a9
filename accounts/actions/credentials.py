from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import identity, members
from accounts.actor import Actor
from accounts.errors import Conflict, Forbidden
from accounts.models import Agent, Credential, CredentialKind, Person, User
from accounts.modes import Mode
from audit import chain
from audit.vocabulary import Action, Via

TOKEN_LIFE = timedelta(hours=1)
DESKTOP_TOKEN_LIFE = timedelta(days=365)
LINK_LIFE = timedelta(minutes=5)
SESSION_LIFE = timedelta(hours=8)
INVITATION_LIFE = timedelta(days=7)


@dataclass(frozen=True)
class Issued:
    """A credential with its secret. Only a hash is stored, so the secret cannot be read again."""

    credential: Credential
    secret: str = field(repr=False)


def issue_app_key(actor: Actor, *, name: str = "") -> Issued:
    actor.require_admin()
    return _issue(actor, CredentialKind.APP, None, name=name)


def issue_agent_key(actor: Actor, agent: Agent, *, name: str = "") -> Issued:
    actor.require_admin()
    return _issue(actor, CredentialKind.AGENT, None, name=name, agent=agent, autonomous=True)


def issue_compliance_key(actor: Actor, *, name: str = "") -> Issued:
    """A key that acts as its maker, and ends when they stop being compliance staff."""
    with chain.writing(actor):
        if actor.credential or not identity.current(actor).is_compliance:
            raise Forbidden(_("Only compliance staff who are signed in can make a compliance key."))
        return _issue(actor, CredentialKind.COMPLIANCE, None, name=name, person=actor.person)


def issue_token(
    actor: Actor,
    person: Person,
    agent: Agent,
    *,
    mode: Mode = Mode.NORMAL,
    projects: Sequence[str] = (),
    autonomous: bool = False,
    life: timedelta = TOKEN_LIFE,
    name: str = "",
) -> Issued:
    """A user token. It ends with the key that issued it. With a name, it is a connected app."""
    _require_vouching(actor)
    return _issue(
        actor,
        CredentialKind.USER,
        life,
        name=name,
        person=person,
        agent=agent,
        issuer=actor.credential,
        mode=mode,
        projects=list(projects),
        autonomous=autonomous,
    )


def issue_desktop_token(actor: Actor, agent: Agent, *, name: str) -> Issued:
    """A long-lived user token that a person makes for themselves."""
    return _issue(
        actor,
        CredentialKind.USER,
        DESKTOP_TOKEN_LIFE,
        name=name,
        person=actor.require_person(),
        agent=agent,
        # A key that leaked and was revoked must not live on in tokens made through its links.
        issuer=actor.credential.issuer if actor.credential else None,
    )


def issue_link(actor: Actor, person: Person) -> Issued:
    _require_vouching(actor)
    return _issue(actor, CredentialKind.LINK, LINK_LIFE, person=person, issuer=actor.credential)


def use_link(secret: str) -> Credential:
    """Use up a portal link, and return the session that it opens."""
    link = identity.live_credential(secret, CredentialKind.LINK)
    actor = Actor(link.tenant, Via.PORTAL, link.person)
    with chain.writing(actor):
        _use_up(identity.live_credential(secret, CredentialKind.LINK))
        return open_session(actor, issuer=link.issuer)


def open_session(actor: Actor, *, issuer: Credential | None = None) -> Credential:
    """A session for the portal and the review queue, and no more."""
    person = actor.require_person()
    with chain.writing(actor):
        issued = _issue(actor, CredentialKind.SESSION, SESSION_LIFE, person=person, issuer=issuer)
        chain.record(actor, Action.SIGNED_IN, target=person.pk, subject=person.pk)
        return issued.credential


def invite(actor: Actor, person: Person) -> Issued:
    """An invitation to bind a login to this person. It replaces any earlier one."""
    actor.require_admin()
    with chain.writing(actor):
        for earlier in person.credentials.filter(kind=CredentialKind.INVITATION, revoked_at=None):
            revoke(actor, earlier.pk)
        return _issue(actor, CredentialKind.INVITATION, INVITATION_LIFE, person=person)


def accept_invitation(secret: str, login: User) -> Person:
    invitation = identity.live_credential(secret, CredentialKind.INVITATION)
    actor = Actor(invitation.tenant, Via.CONSOLE, invitation.person)
    person = actor.require_person()
    with chain.writing(actor):
        _use_up(identity.live_credential(secret, CredentialKind.INVITATION))
        if actor.tenant.people.filter(pk=person.pk, login__isnull=False).exclude(login=login):
            raise Conflict(_("Someone has already accepted an invitation for this person."))
        if login.people.filter(tenant=actor.tenant).exclude(pk=person.pk).exists():
            raise Conflict(_("This login already belongs to someone in this organisation."))
        person.login = login
        person.save(update_fields=["login"])
        chain.record(actor, Action.INVITATION_ACCEPTED, target=invitation.pk, subject=person.pk)
        chain.outlive_restore(actor, Action.CREDENTIAL_REVOKED, credential=invitation.pk)
        return person


def revoke(actor: Actor, credential_id: UUID, *, reason: str = "") -> None:
    """End a credential, with the tokens, links and sessions that it issued."""
    with chain.writing(actor):
        credential = members.one(members.credentials(actor), pk=credential_id)
        if credential.revoked_at:
            return
        _use_up(credential)
        credential.issued.filter(revoked_at=None).update(revoked_at=timezone.now())
        _record(actor, Action.CREDENTIAL_REVOKED, credential, reason)
        chain.outlive_restore(actor, Action.CREDENTIAL_REVOKED, credential=credential.pk)


def reissue(actor: Actor, credential_id: UUID) -> Issued:
    """A new secret for a credential whose first one never reached the caller."""
    with chain.writing(actor):
        credential = members.one(members.credentials(actor), pk=credential_id)
        if not credential.is_live:
            raise Conflict(_("What this request made has since ended. Use a new idempotency key."))
        return _save(actor, credential)


def _require_vouching(actor: Actor) -> None:
    # An admin may not: a token or a link would show them a person's memory.
    if actor.person or not actor.is_admin:
        raise Forbidden(_("Only an app key can vouch for a person."))


def _issue(actor: Actor, kind: CredentialKind, life: timedelta | None, **fields: Any) -> Issued:
    expires_at = timezone.now() + life if life else None
    credential = Credential(tenant=actor.tenant, kind=kind, expires_at=expires_at, **fields)
    with chain.writing(actor):
        if actor.credential:
            identity.current(actor)  # A key revoked a moment ago issues nothing.
        person = credential.person
        if person and not actor.tenant.people.filter(pk=person.pk, is_active=True).exists():
            raise Forbidden(_("This person has been deactivated."))
        return _save(actor, credential)


def _save(actor: Actor, credential: Credential) -> Issued:
    secret = credential.new_secret()
    credential.save()
    if credential.kind != CredentialKind.SESSION:
        _record(actor, Action.CREDENTIAL_ISSUED, credential)
    return Issued(credential, secret)


def _use_up(credential: Credential) -> None:
    credential.revoked_at = timezone.now()
    credential.save(update_fields=["revoked_at"])


def _record(actor: Actor, action: Action, credential: Credential, reason: str = "") -> None:
    chain.record(
        actor,
        action,
        target=credential.pk,
        subject=credential.person_id,
        expires_at=credential.expires_at,
        reason=reason,
        kind=credential.kind,
        for_agent=credential.agent_id,
    )
