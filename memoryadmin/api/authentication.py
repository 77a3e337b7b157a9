from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts.access import identity, oauth
from accounts.actor import Actor
from accounts.errors import Unauthenticated
from audit.vocabulary import Via

TENANT = "memoryadmin.tenant"  # In `request.META`, for the limits and the log.


def bearer_secret(header: str) -> str:
    scheme, _, secret = header.partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated("Send a credential as `Authorization: Bearer …`.")
    return secret.strip()


def bearer(request: HttpRequest, via: Via = Via.API) -> Actor:
    secret = bearer_secret(request.META.get("HTTP_AUTHORIZATION", ""))
    if via == Via.MCP and oauth.is_access_token(secret):
        actor = oauth.authenticate(secret)
    else:
        actor = identity.authenticate(secret, via)
    request.META[TENANT] = actor.tenant.pk
    return actor


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        return None, bearer(request)
