from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import Unauthenticated


def bearer_secret(header: str) -> str:
    scheme, _, secret = header.partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated("Send a credential as `Authorization: Bearer …`.")
    return secret.strip()


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        return None, identity.authenticate(
            bearer_secret(request.META.get("HTTP_AUTHORIZATION", ""))
        )
