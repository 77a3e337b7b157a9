"""The client's side of OpenID Connect: discovery, the code flow with PKCE, and token checks."""

import base64
import hashlib
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote_plus, urlencode

import jwt
from django.core.cache import cache
from django.utils.translation import gettext as _

from accounts import encryption, outbound, token_claims
from accounts.errors import Problem
from accounts.models import Provider
from accounts.token_claims import Claims

# Public-key algorithms only: with `none` or HS256, a published key would be enough to sign.
ALGORITHMS = (
    *("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    *("ES256", "ES384", "ES512", "EdDSA"),
)
CLOCK_SKEW = 30
KEYS_LIFE = 10 * 60  # So long can a key that the provider withdrew still be trusted.
REFETCH_INTERVAL = 10
ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
SCOPES = (
    "profile",
    "email",
)  # Entra ID gives `oid` only with the first; the digest needs the second.


class ProviderUnavailable(Problem):
    """The provider did not answer as one should."""


class BadToken(Problem):
    """The token does not prove who someone is."""


@dataclass(frozen=True)
class Challenge:
    """What ties one sign-in to the browser that began it."""

    redirect_uri: str
    state: str = field(default_factory=secrets.token_urlsafe)
    nonce: str = field(default_factory=secrets.token_urlsafe)
    verifier: str = field(default_factory=secrets.token_urlsafe)


def discover(issuer: str) -> dict[str, Any]:
    found = _call("GET", f"{issuer.rstrip('/')}/.well-known/openid-configuration")
    if found.get("issuer") != issuer:
        raise ProviderUnavailable(
            _("The provider names another issuer. Copy it exactly, with any final slash.")
        )
    for name in ENDPOINTS:
        if not outbound.is_callable(str(found.get(name))):
            raise ProviderUnavailable(_("The provider has no usable %(name)s.") % {"name": name})
    return found


def authorization_url(provider: Provider, challenge: Challenge) -> str:
    published = _published(provider)
    endpoint, offered = (
        published["authorization_endpoint"],
        str(published.get("scopes_supported", SCOPES)),
    )
    digest = hashlib.sha256(challenge.verifier.encode()).digest()
    query = {
        "response_type": "code",
        "client_id": provider.client_id,
        "redirect_uri": challenge.redirect_uri,
        "scope": " ".join(["openid", *(scope for scope in SCOPES if scope in offered)]),
        "state": challenge.state,
        "nonce": challenge.nonce,
        "code_challenge": base64.urlsafe_b64encode(digest).rstrip(b"="),
        "code_challenge_method": "S256",
    }
    return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query)}"


def redeem(provider: Provider, challenge: Challenge, code: str) -> Claims:
    """The claims of the ID token that this code is worth."""
    published = _published(provider)
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": challenge.redirect_uri,
        "code_verifier": challenge.verifier,
    }
    secret = encryption.decrypt(provider.encrypted_secret) if provider.encrypted_secret else ""
    methods = published.get("token_endpoint_auth_methods_supported") or "client_secret_basic"
    if secret and "client_secret_basic" in str(methods):
        pair = f"{quote_plus(provider.client_id)}:{quote_plus(secret)}"
        headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
    else:
        form |= {"client_id": provider.client_id} | ({"client_secret": secret} if secret else {})
    reply = _call("POST", published["token_endpoint"], headers, urlencode(form).encode())
    claims = verify(provider, str(reply.get("id_token")), provider.client_id)
    is_ours = claims.get("azp", provider.client_id) == provider.client_id
    if claims.get("nonce") != challenge.nonce or not is_ours:
        raise BadToken(_("The token was made for another sign-in."))
    return claims


def verify(provider: Provider, token: str, audience: str) -> Claims:
    """The claims of a live token that this provider signed for this audience."""
    try:
        header = jwt.get_unverified_header(token)
        if header.get("alg") not in ALGORITHMS:
            raise jwt.InvalidAlgorithmError("It must be signed with a public-key algorithm")
        claims = jwt.decode(
            token,
            _signing_key(provider, header),
            algorithms=ALGORITHMS,
            issuer=token_claims.issuers(provider.issuer),
            leeway=CLOCK_SKEW,
            options={
                "require": ["exp", "sub"],
                "verify_aud": False,
                "enforce_minimum_key_length": True,
            },
        )
        if audience not in token_claims.audiences(claims):
            raise jwt.InvalidAudienceError(f"Its audience is not {audience}")
    except (jwt.PyJWTError, UnicodeError) as error:
        raise BadToken(_("The token was not accepted: %(why)s.") % {"why": error}) from None
    if token_claims.is_of_a_service(claims):
        raise BadToken(_("The token is a service's own, and names no person."))
    return claims


def varies_subjects(provider: Provider) -> bool:
    """Whether the provider gives each application its own `sub` for a person."""
    return _published(provider).get("subject_types_supported") == ["pairwise"]


def _signing_key(provider: Provider, header: dict[str, Any]) -> jwt.PyJWK:
    key = _matching(_published(provider), header)
    # An unknown key may be a rotation. Made-up ones must not turn us against the provider.
    if key is None and cache.add(f"openid-refetch:{provider.pk}", True, REFETCH_INTERVAL):
        key = _matching(_fetch(provider), header)
    if key is None:
        raise jwt.InvalidKeyError("Its key is not among the provider's")
    return key


def _matching(published: dict[str, Any], header: dict[str, Any]) -> jwt.PyJWK | None:
    for key in published["keys"]:
        is_named = header.get("kid") in (None, key.get("kid"))
        is_meant = key.get("use", "sig") == "sig" and key.get("alg") in (None, header["alg"])
        if is_named and is_meant:
            with suppress(jwt.PyJWTError):  # It is of another type than the algorithm needs.
                return jwt.PyJWK(key, header["alg"])
    return None


def _published(provider: Provider) -> dict[str, Any]:
    """The provider's endpoints and keys."""
    published = cache.get(f"openid:{provider.pk}")
    if isinstance(published, str):
        raise ProviderUnavailable(published)
    try:
        return published or _fetch(provider)
    except ProviderUnavailable as error:
        # Otherwise every request would wait for a provider that is down, and hold a thread.
        cache.set(f"openid:{provider.pk}", str(error), REFETCH_INTERVAL)
        raise


def _fetch(provider: Provider) -> dict[str, Any]:
    published = discover(provider.issuer)
    keys = _call("GET", published["jwks_uri"]).get("keys")
    if not isinstance(keys, list):
        raise ProviderUnavailable(_("The provider publishes no keys."))
    published["keys"] = [key for key in keys if isinstance(key, dict)]
    cache.set(f"openid:{provider.pk}", published, KEYS_LIFE)
    return published


def _call(
    method: str, url: str, headers: dict[str, str] | None = None, body: bytes | None = None
) -> dict[str, Any]:
    try:
        reply = outbound.send(method, url, {"Accept": "application/json", **(headers or {})}, body)
    except outbound.Unreachable as error:
        raise ProviderUnavailable(
            _("The provider could not be reached. %(why)s") % {"why": error}
        ) from None
    if reply.status != 200:
        raise ProviderUnavailable(_("The provider answered %(status)d.") % {"status": reply.status})
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(reply.body), dict):
            return document
    raise ProviderUnavailable(_("The provider's reply is not a JSON object."))
