"""An app's request for access, as it arrives in the address of the consent page."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from django.http import HttpRequest
from oauth2_provider.models import Application
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauthlib.common import add_params_to_uri
from oauthlib.oauth2.rfc6749.errors import (
    CustomOAuth2Error,
    InvalidRedirectURIError,
    InvalidRequestError,
    InvalidRequestFatalError,
    MissingRedirectURIError,
)

from memoryadmin.oauth import clients
from memoryadmin.oauth.discovery import issuer

_S256_CHALLENGE = re.compile(r"[\w-]{43}", re.ASCII)


@dataclass(frozen=True)
class AccessRequest:
    application: Application
    redirect_uri: str
    code_challenge: str
    state: str | None
    issuer: str
    project: str | None  # The `?scope=` of the address that the app was given.

    @property
    def publisher(self) -> str | None:
        """The site whose document describes the app. An app that registered itself has none."""
        return urlsplit(self.application.client_id).hostname

    @property
    def website(self) -> str | None:
        """The site that receives the code. None if it goes to the person's own computer."""
        parts = urlsplit(self.redirect_uri)
        is_remote = parts.scheme == "https" and parts.hostname not in clients.LOOPBACK
        return parts.hostname if is_remote else None

    def reply(self, **answer: str) -> str:
        """The address that takes an answer back to the app."""
        answer |= {"state": self.state} if self.state else {}
        return str(add_params_to_uri(self.redirect_uri, [*answer.items(), ("iss", self.issuer)]))


def read(request: HttpRequest) -> AccessRequest:
    """Raises `OAuth2Error`. It may fetch the app's document, so call it for people signed in."""
    require_printable(request)
    redirect_uri = request.GET.get("redirect_uri")
    if redirect_uri is not None and not clients.is_safe_redirect(redirect_uri):
        raise InvalidRedirectURIError
    # From the address alone, so that a posted form cannot differ from the page that showed it.
    server = get_oauthlib_core().server
    _, asked = server.validate_authorization_request(f"/?{request.GET.urlencode()}")
    application = asked["request"].client
    # Its document may change between the page and the person's answer, and the default with it.
    if (
        redirect_uri is None
        and application.registration_source == Application.RegistrationSource.CIMD
    ):
        raise MissingRedirectURIError
    challenge = asked["code_challenge"]
    if asked["code_challenge_method"] != "S256" or not _S256_CHALLENGE.fullmatch(challenge):
        raise InvalidRequestError("PKCE with code_challenge_method=S256 is required.")
    require_our_resource(request, request.GET.getlist("resource"))
    query = parse_qs(urlsplit(request.GET.get("resource", "")).query)
    return AccessRequest(
        application,
        asked["redirect_uri"],
        challenge,
        asked["state"],
        issuer(request),
        project=query.get("scope", [None])[-1],
    )


def require_printable(request: HttpRequest) -> None:
    sent = (*request.GET.lists(), *request.POST.lists())
    if not all(value.isprintable() for _, values in sent for value in values):
        raise InvalidRequestFatalError("A parameter holds a control character.")


def require_our_resource(request: HttpRequest, resources: list[str]) -> None:
    """A token is for our MCP address (RFC 8707), which apps write in several ways."""
    server = issuer(request).lower()
    for resource in resources:
        if resource.partition("?")[0].rstrip("/").lower() not in (server, f"{server}/mcp"):
            raise CustomOAuth2Error("invalid_target", f"The resource must be {server}/mcp.")
