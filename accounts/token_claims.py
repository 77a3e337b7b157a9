"""Who a provider's token is about.

OpenID Connect standardises the ID token that a person signs in with. The access token that an
agent holds differs by provider, and may give the same person another `sub`. Providers are told
apart by their claims, since several of them can be served from a tenant's own domain.
"""

import re
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

Claims = dict[str, Any]

MAX_ID = 255
_ENTRA_V2 = re.compile(r".+/(?P<directory>[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})/v2\.0")
_NAMING = (
    "sub",
    "oid",
    "uid",
    "email",
    "preferred_username",
    "upn",
    "username",
    "cognito:username",
)


def issuers(issuer: str) -> list[str]:
    """Each way in which this provider writes `iss`."""
    if entra := _ENTRA_V2.fullmatch(issuer):  # An API gets version 1 tokens unless it opts out.
        return [issuer, f"https://sts.windows.net/{entra['directory']}/"]
    if issuer == "https://accounts.google.com":
        return [issuer, "accounts.google.com"]
    return [issuer]


def audiences(claims: Claims) -> list[Any]:
    if "aud" not in claims and claims.get("token_use") == "access":  # Cognito
        return [claims.get("client_id")]
    audience = claims.get("aud")
    return audience if isinstance(audience, list) else [audience]


def is_of_a_service(claims: Claims) -> bool:
    """Whether a program got the token for itself, with no person behind it."""
    subject = claims["sub"]
    return (
        subject == claims.get("client_id")  # Cognito, and RFC 9068
        or subject == claims.get("cid")  # Okta
        or claims.get("idtyp") == "app"  # Entra ID, where the claim is switched on
        or ("tid" in claims and subject == claims.get("oid"))  # Entra ID
        or str(claims.get("preferred_username")).startswith("service-account-")  # Keycloak
    )


def lasting_id(claims: Claims) -> str:
    """The id that all of a person's tokens share, from a provider whose `sub` varies."""
    if "tid" in claims:  # Entra ID has a `sub` for each application.
        return _text(claims.get("oid"))
    if "cid" in claims:  # Okta's access token has the login as `sub`, and its ID token has this.
        return _text(claims.get("uid"))
    return ""


def user_id(claims: Claims, name: str) -> str:
    """The claim of this name, or what the provider's other kind of token calls it."""
    login = claims["sub"] if "cid" in claims else claims.get("upn")  # Okta; Entra ID, version 1
    otherwise = {
        "preferred_username": login,
        "username": claims.get("cognito:username"),
        "cognito:username": claims.get("username"),
    }
    return _text(claims.get(name, otherwise.get(name)))


def other_ids(claims: Claims) -> set[str]:
    """Whatever else an app might call this person. People can edit some of these."""
    found = {_text(claims.get(name)) for name in _NAMING} - {""}
    return found | {each.lower() for each in found}


def has_verified_email(claims: Claims) -> bool:
    # Cognito can send the word as a string. Entra ID has a claim of its own instead.
    verified = claims.get("email_verified", claims.get("xms_edov"))
    return verified is True or verified == "true"


def email_address(claims: Claims) -> str:
    """Where to send mail: the token's address, unless the provider says that it is unverified."""
    is_doubted = {"email_verified", "xms_edov"} & claims.keys() and not has_verified_email(claims)
    address = "" if is_doubted else _text(claims.get("email"))
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return address if len(address) < MAX_ID else ""


def _text(value: object) -> str:
    is_usable = isinstance(value, str) and value.isprintable() and len(value) <= MAX_ID
    return str(value) if is_usable else ""
