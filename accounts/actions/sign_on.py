"""Single sign-on: setting a tenant's provider, and taking its word for who someone is.

That word counts in its own tenant only. It opens the portal and the review queue; staff pages
open only to a subject that an invitation bound, through a login that serves no other tenant.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import encryption, openid, outbound, token_claims
from accounts.access import identity, sign_on
from accounts.actions import credentials, people
from accounts.actions.credentials import Issued
from accounts.actor import Actor
from accounts.errors import Conflict, Forbidden, Invalid
from accounts.models import Credential, CredentialKind, Person, Provider, User
from accounts.openid import BadToken
from accounts.token_claims import Claims
from audit import chain, journal
from audit.vocabulary import Action, Via


def check_issuer(actor: Actor, issuer: str) -> None:
    """Ask the provider, so that a mistake shows now. It is slow, so it comes before any lock."""
    actor.require_admin()
    outbound.require_callable("issuer", issuer)
    try:
        openid.discover(issuer)
    except openid.ProviderUnavailable as error:
        raise Invalid("issuer", str(error)) from None


def set_provider(
    actor: Actor, *, issuer: str, user_claim: str, client_secret: str = "", **settings: Any
) -> bool:
    """True if there was none before. A secret left out is kept, but never for another issuer."""
    with chain.writing(actor):
        old = provider = sign_on.configured(actor)
        secret = old.encrypted_secret if old and old.issuer == issuer else ""
        if old and old.issuer != issuer:
            _unbind_staff(actor)
        if old and (old.issuer, old.user_claim) != (issuer, user_claim):
            _remove(actor, old)
            provider = None
        provider = provider or Provider(tenant=actor.tenant, issuer=issuer, user_claim=user_claim)
        provider.encrypted_secret = encryption.encrypt(client_secret) if client_secret else secret
        for name, value in settings.items():
            setattr(provider, name, value)
        provider.save()
        chain.record(
            actor,
            Action.PROVIDER_CHANGED,
            target=provider.pk,
            reason="set",
            exchanges_tokens=bool(provider.audience),
            admits_new_people=provider.admits_new_people,
        )
        return old is None


def remove_provider(actor: Actor) -> None:
    with chain.writing(actor):
        provider = sign_on.required(sign_on.configured(actor))
        _unbind_staff(actor)
        _remove(actor, provider)


def staff_login(provider: Provider, claims: Claims) -> User | None:
    """The login that an invitation bound to this subject."""
    with _writing_for(provider):
        login = _bound_login(provider, claims)
        if login and not (login.is_active and login.people.filter(is_active=True).exists()):
            raise Forbidden(_("This person has been deactivated."))
        if login:
            _keep_address(provider.tenant.people.filter(login=login), claims)
        return login


def accept_invitation(provider: Provider, claims: Claims, invitation: str) -> User:
    tenant = provider.tenant
    with _writing_for(provider):
        if identity.live_credential(invitation, CredentialKind.INVITATION).tenant != tenant:
            raise Forbidden(_("This invitation is from another organisation."))
        login = _bound_login(provider, claims)
        if login is None:
            login = User.objects.create_user(None)
            tenant.provider_logins.create(login=login, subject_key=_subject_key(provider, claims))
        credentials.accept_invitation(invitation, login)
        _keep_address(tenant.people.filter(login=login), claims)
        return login


def open_session(provider: Provider, claims: Claims) -> Credential:
    may_vary = _id_may_vary(provider, claims)
    with _writing_for(provider):
        person = _person(Actor.system(provider.tenant), provider, claims, may_vary)
        _keep_address(provider.tenant.people.filter(pk=person.pk), claims)
        return credentials.open_session(Actor(provider.tenant, Via.PORTAL, person))


def exchange(actor: Actor, token: str, **options: Any) -> Issued:
    """A user token for an agent that holds the person's token, and for no longer than that."""
    agent = actor.require_agent()
    if actor.person:
        raise Forbidden(_("This needs an agent key."))
    provider = actor.tenant.providers.exclude(audience="").first()
    if provider is None:
        raise Conflict(_("Token exchange is off. Give the tenant's provider an `audience` first."))
    # With the provider's word, the agent's key vouches as the app's would. Revoking it ends both.
    voucher = Actor(actor.tenant, Via.APP, credential=actor.credential)
    try:
        claims = openid.verify(provider, token, provider.audience)
        left = min(
            int(claims["exp"]) - int(timezone.now().timestamp()), credentials.TOKEN_LIFE.seconds
        )
        if left <= 0:
            raise BadToken(_("The token has expired."))
        may_vary = _id_may_vary(provider, claims)
        with _writing_for(provider):
            person = _person(voucher, provider, claims, may_vary)
            life = timedelta(seconds=left)
            return credentials.issue_token(voucher, person, agent, life=life, **options)
    except BadToken as error:
        raise Invalid("subject_token", str(error)) from None


@contextmanager
def _writing_for(provider: Provider) -> Iterator[None]:
    """`chain.writing`, which raises Conflict if the provider has just been replaced."""
    with chain.writing(Actor.system(provider.tenant)):
        if not provider.tenant.providers.filter(pk=provider.pk).exists():
            raise Conflict(_("Single sign-on was changed a moment ago. Try again."))
        yield


def _person(voucher: Actor, provider: Provider, claims: Claims, id_may_vary: bool) -> Person:
    """The person whom the token names. Nobody is added who might be here under another id."""
    claimed = token_claims.user_id(claims, provider.user_claim)
    if not claimed:
        raise BadToken(_("The token has no usable `%(claim)s`.") % {"claim": provider.user_claim})
    if provider.user_claim == "email" and not token_claims.has_verified_email(claims):
        raise BadToken(_("The provider has not verified this email address."))
    lasting = token_claims.lasting_id(claims) if provider.user_claim == "sub" else ""
    everyone = provider.tenant.people
    for external_id in filter(None, (claimed, lasting)):
        if person := everyone.filter(external_id=external_id).first():
            return person
    if not provider.admits_new_people:
        raise Forbidden(_("This person is not known to this organisation."))
    if id_may_vary or everyone.filter(external_id__in=token_claims.other_ids(claims)).exists():
        raise Forbidden(
            _(
                "This person may already be known here under another id, so they were not added. "
                "An admin must choose the claim that holds the id which the app uses."
            )
        )
    return people.mention(voucher, lasting or claimed)


def _id_may_vary(provider: Provider, claims: Claims) -> bool:
    """Whether the portal and an agent could get different ids. It may call the provider."""
    is_by_subject = provider.user_claim == "sub" and not token_claims.lasting_id(claims)
    return bool(is_by_subject and provider.audience and openid.varies_subjects(provider))


def _keep_address(person: QuerySet[Person], claims: Claims) -> None:
    person.update(email=token_claims.email_address(claims))


def _bound_login(provider: Provider, claims: Claims) -> User | None:
    return User.objects.filter(provider_login__subject_key=_subject_key(provider, claims)).first()


def _subject_key(provider: Provider, claims: Claims) -> str:
    # Never the user claim: whoever sets the provider could choose one that people can edit.
    if not claims["sub"]:
        raise BadToken(_("The token has no usable `%(claim)s`.") % {"claim": "sub"})
    return provider.tenant.keyed_hash("subject", provider.issuer, claims["sub"])


def _unbind_staff(actor: Actor) -> None:
    """Delete the staff logins that use the provider. Their people keep their roles."""
    bound = User.objects.filter(provider_login__tenant=actor.tenant)
    if actor.person and bound.filter(people=actor.person).exists():
        raise Conflict(_("You sign in through this provider. Ask an admin who has a password."))
    bound.delete()


def _remove(actor: Actor, provider: Provider) -> None:
    """Delete the provider, and revoke the sessions and tokens that came from signing in with it."""
    tenant = actor.tenant
    on_its_word = Q(kind=CredentialKind.SESSION, issuer=None) | Q(issuer__kind=CredentialKind.AGENT)
    tenant.credentials.filter(on_its_word, revoked_at=None).update(revoked_at=timezone.now())
    tenant.people.exclude(email="").update(email="")
    chain.record(actor, Action.PROVIDER_CHANGED, target=provider.pk, reason="removed")
    chain.outlive_restore(actor, Action.PROVIDER_CHANGED)
    provider.delete()


@journal.replays(Action.PROVIDER_CHANGED)
def _remove_again(tenant_id: UUID, entry: journal.Entry) -> None:
    for provider in Provider.across_tenants.filter(tenant=tenant_id):
        remove_provider(Actor.system(provider.tenant))
