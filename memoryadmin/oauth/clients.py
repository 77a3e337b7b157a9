"""What an app says about itself, by registering (RFC 7591) or in a document at its client id.

Every app is a public client of the code grant. Real apps also list grants and ways of
authenticating that they use elsewhere. The toolkit would refuse them for it, so those are dropped.
"""

import json
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from oauth2_provider.cimd import CIMDError
from oauth2_provider.models import Application
from oauth2_provider.settings import oauth2_settings
from oauth2_provider.validators import AllowedURIValidator

from accounts import outbound
from accounts.errors import Invalid

GRANT_TYPES = ["authorization_code", "refresh_token"]
LOOPBACK = ("127.0.0.1", "::1", "localhost")
MAX_NAME = 60
MAX_REDIRECTS = 20
DOCUMENT_SECONDS = 60 * 60  # After that, it is fetched again when a person next connects the app.


def register(body: bytes) -> dict[str, Any]:
    """Register an app, and return what was registered."""
    metadata = _usable(_document(body))
    application = Application.objects.create(
        name=metadata["client_name"],
        redirect_uris=" ".join(metadata["redirect_uris"]),
        client_type=Application.CLIENT_PUBLIC,
        authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        registration_source=Application.RegistrationSource.DCR,
        client_secret="",
        hash_client_secret=False,
    )
    issued_at = int(application.created.timestamp())
    return metadata | {"client_id": application.client_id, "client_id_issued_at": issued_at}


class MetadataFetcher:
    """Fetches a client ID metadata document for the toolkit, through our guard on addresses."""

    def fetch(self, client_id: str) -> tuple[dict[str, Any], int]:
        try:
            segments = urlsplit(client_id).path.split("/")
            if not any(segments) or {".", ".."} & set(segments):
                raise CIMDError("The address needs a path, with no . or .. in it.")
            reply = outbound.send("GET", client_id, {"Accept": "application/json"})
            if reply.status != 200:
                raise CIMDError(f"The reply's status was {reply.status}.")
            document = _document(reply.body)
            return _usable(document) | {"client_id": document.get("client_id")}, DOCUMENT_SECONDS
        except (outbound.Unreachable, Invalid, ValueError) as error:
            raise CIMDError(str(error)) from None


def is_safe_redirect(uri: str) -> bool:
    """Whether a code sent there stays off the open network."""
    schemes = oauth2_settings.ALLOWED_REDIRECT_URI_SCHEMES
    if len(uri) > outbound.MAX_URL or not all("!" <= c <= "~" and c != "\\" for c in uri):
        return False
    try:
        AllowedURIValidator(schemes, "redirect", allow_path=True, allow_query=True)(uri)
        parts = urlsplit(uri)
        is_plain = parts.port != 0 and "@" not in parts.netloc
    except (ValidationError, ValueError):
        return False
    return is_plain and (parts.scheme != "http" or parts.hostname in LOOPBACK)


def _document(body: bytes) -> dict[str, Any]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise Invalid("body", "Send a JSON object.")
    return document


def _usable(document: dict[str, Any]) -> dict[str, Any]:
    grants = document.get("grant_types") or GRANT_TYPES
    if not (isinstance(grants, list) and "authorization_code" in grants):
        raise Invalid("grant_types", "This server offers only the `authorization_code` grant.")
    listed = document.get("redirect_uris")
    if not (isinstance(listed, list) and len(listed) <= MAX_REDIRECTS):
        raise Invalid("redirect_uris", f"Give a list of at most {MAX_REDIRECTS} addresses.")
    redirects = [uri for uri in listed if isinstance(uri, str) and is_safe_redirect(uri)]
    if not redirects:
        raise Invalid("redirect_uris", "Give an https address, or an http one on loopback.")
    return {
        "client_name": _name(document.get("client_name")) or "MCP",
        "redirect_uris": redirects,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }


def _name(given: Any) -> str:
    """One short line with no invisible character, since a person decides by it."""
    words = given.split() if isinstance(given, str) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:MAX_NAME].strip()
