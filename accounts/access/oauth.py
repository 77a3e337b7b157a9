"""Finding the tokens of apps that connected through OAuth, and who is behind them."""

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import Unauthenticated
from accounts.models import Credential, OAuthToken
from audit.vocabulary import Via


def with_secret(secret: str) -> QuerySet[OAuthToken]:
    """The unexpired token that has this secret, if any. It may have been used or revoked."""
    tokens = OAuthToken.across_tenants.filter(expires_at__gt=timezone.now())
    return tokens.filter(digest=Credential.digest_of(secret))


def is_access_token(secret: str) -> bool:
    return secret.startswith(OAuthToken.prefix(OAuthToken.Kind.ACCESS))


def authenticate(secret: str) -> Actor:
    """The actor behind an access token. Only the MCP door asks, since it was issued for that."""
    for token in with_secret(secret).filter(kind=OAuthToken.Kind.ACCESS):
        return identity.connected_app(token.credential_id, Via.MCP)
    raise Unauthenticated(_("The credential is unknown, expired or revoked."))


def has_agreed(actor: Actor, code_challenge: str) -> bool:
    """Whether the person has agreed to this request. An app makes a new challenge for each."""
    own = OAuthToken.across_tenants.filter(credential__person=actor.require_person())
    return own.filter(code_challenge=code_challenge).exists()
