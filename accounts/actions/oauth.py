"""An app's connection through OAuth: a code, and then access and refresh tokens.

The connection itself is a user token like the one a person makes in the portal.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from oauth2_provider.models import Application

from accounts.access import identity, oauth
from accounts.actions import credentials
from accounts.actor import Actor
from accounts.errors import Conflict, Unauthenticated, Unavailable
from accounts.models import Agent, Credential, OAuthToken
from audit import chain
from audit.vocabulary import Action, Via

Kind = OAuthToken.Kind

TOKEN_USED = "oauth_token.used"  # In the journal.

CODE_LIFE = timedelta(minutes=5)
# Two windows of one app may refresh at once, and a reply may be lost.
REFRESH_GRACE = timedelta(minutes=1)
# Each refresh adds to the history and the journal, which an app in a loop must not fill.
MOST_ACCESS_TOKENS = 120
USED_TOKEN_LIFE = timedelta(days=30)  # For this long, a second use is recognised as one.
UNUSED_REGISTRATION_LIFE = timedelta(days=30)
MOST_UNUSED_REGISTRATIONS = 10_000  # Anyone may register.


@dataclass(frozen=True)
class Tokens:
    access: str = field(repr=False)
    refresh: str = field(repr=False)


def agree(
    actor: Actor, agent: Agent, application: Application, *, redirect_uri: str, code_challenge: str
) -> str:
    """Connect an app to the person's memory, and return the code that it exchanges for tokens."""
    with chain.writing(actor):
        if oauth.has_agreed(actor, code_challenge):
            raise Conflict(_("You have already agreed to this request."))
        credential = credentials.issue_desktop_token(actor, agent, name=application.name).credential
        return _issue(
            credential,
            application,
            Kind.CODE,
            timezone.now() + CODE_LIFE,
            redirect_uri=redirect_uri,
            code_challenge=code_challenge,
        )


def exchange(presented: OAuthToken) -> Tokens:
    """Use up a code or a refresh token. A second use may be a thief's, and disconnects the app."""
    actor = identity.connected_app(presented.credential_id, Via.MCP)
    with chain.writing(actor):
        identity.current(actor)
        if not _is_reused(presented):
            return _rotate(actor, presented)
        credentials.revoke(Actor.system(actor.tenant), presented.credential_id, reason="reused")
    raise Unauthenticated("This token was used before, so the app has been disconnected.")


def disconnect(token: OAuthToken) -> None:
    """The app gives up one of its tokens, and with it the connection."""
    credential = token.credential
    owner = Actor(credential.tenant, Via.MCP, credential.person)
    credentials.revoke(owner, credential.pk, reason="by_app")


def clean_up() -> None:
    """Drop expired tokens, connections that no app took up, and registrations that nobody uses."""
    now = timezone.now()
    expired = OAuthToken.across_tenants.filter(expires_at__lte=now)
    for code in expired.filter(kind=Kind.CODE, used_at=None).select_related("tenant"):
        credentials.revoke(Actor.system(code.tenant), code.credential_id, reason="never_used")
    expired.delete()

    # A disconnected app keeps its last refresh token, and so its registration, to sign in anew.
    unused = Application.objects.filter(oauth_tokens=None)
    newest_first = unused.order_by("-updated").values_list("updated", flat=True)
    first_surplus = newest_first[MOST_UNUSED_REGISTRATIONS : MOST_UNUSED_REGISTRATIONS + 1]
    unused.filter(updated__lte=max([now - UNUSED_REGISTRATION_LIFE, *first_surplus])).delete()


def _is_reused(presented: OAuthToken) -> bool:
    stored = OAuthToken.across_tenants.filter(pk=presented.pk)
    if presented.kind == Kind.REFRESH:
        return stored.filter(used_at__lt=timezone.now() - REFRESH_GRACE).exists()
    return stored.filter(used_at__isnull=False).exists()


def _rotate(actor: Actor, presented: OAuthToken) -> Tokens:
    now, credential, application = timezone.now(), presented.credential, presented.application
    live = credential.oauth_tokens.filter(kind=Kind.ACCESS, expires_at__gt=now)
    if live.count() >= MOST_ACCESS_TOKENS:
        raise Unavailable("This app has refreshed too often. Use its access token for an hour.")
    unused = credential.oauth_tokens.filter(used_at=None).exclude(kind=Kind.ACCESS)
    # A repeat within the grace leaves two refresh tokens. Using either one uses up both.
    if unused.filter(pk=presented.pk).exists():
        unused.update(used_at=now, expires_at=now + USED_TOKEN_LIFE)
        chain.outlive_restore(actor, TOKEN_USED, token=presented.pk)
    if presented.kind == Kind.REFRESH:
        chain.record(
            actor,
            Action.CREDENTIAL_ISSUED,
            target=credential.pk,
            subject=credential.person_id,
            expires_at=now + credentials.TOKEN_LIFE,
            reason="refreshed",
            kind=credential.kind,
            for_agent=credential.agent_id,
        )
    end = credential.created_at + credentials.DESKTOP_TOKEN_LIFE
    return Tokens(
        access=_issue(credential, application, Kind.ACCESS, now + credentials.TOKEN_LIFE),
        refresh=_issue(credential, application, Kind.REFRESH, end),
    )


def _issue(
    credential: Credential, application: Application, kind: str, expires_at: datetime, **fields: str
) -> str:
    token = OAuthToken(
        tenant_id=credential.tenant_id,
        credential=credential,
        application=application,
        kind=kind,
        expires_at=expires_at,
        **fields,
    )
    secret = token.new_secret()
    token.save()
    return secret
