import base64
import hmac
import json
import time
from datetime import timedelta

import jwt
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.utils import timezone

from accounts.actions import people
from tests.world import Api, ok


@pytest.fixture
def key(acme):
    return acme.agent_key()


def exchange(key, token, **options):
    return key.post("/token-exchanges", {"subject_token": token, **options})


def is_refused(response):
    return response.status_code == 400 and response.json()["errors"][0]["field"] == "subject_token"


@pytest.mark.parametrize("algorithm", ["ES256", "RS256", "PS256"])
def test_agent_gets_the_persons_memory_and_no_other(acme, provider, key, algorithm):
    provider.rotate(algorithm)
    acme.token("ana").store("Prefers replies in Spanish.")
    acme.token("ben").store("Prefers replies in French.")
    token = Api(ok(exchange(key, provider.token(), mode="read_only"))["token"])
    assert token.texts() == ["Prefers replies in Spanish."]
    assert token.actor.mode == "read_only"


def test_user_token_ends_with_the_persons_token(provider, key, time_machine):
    token = Api(ok(exchange(key, provider.token(exp=int(time.time()) + 120)))["token"])
    time_machine.move_to(timezone.now() + timedelta(seconds=122))
    assert token.get("/facts").status_code == 401


def test_user_token_lasts_an_hour_at_most(provider, key):
    token = Api(ok(exchange(key, provider.token(exp=10**30)))["token"])
    assert token.actor.credential.expires_at <= timezone.now() + timedelta(hours=1)


@pytest.mark.parametrize("ended", ["key", "provider"])
def test_user_token_ends_with_what_vouched_for_it(acme, provider, key, ended):
    token = Api(ok(exchange(key, provider.token()))["token"])
    ok(
        acme.app.delete(
            f"/credentials/{key.actor.credential.pk}" if ended == "key" else "/provider"
        )
    )
    assert token.get("/facts").status_code == 401


@pytest.mark.parametrize(
    "claims",
    [
        {"iss": "https://id.example"},
        {"iss": None},
        {"aud": "another service"},
        {"aud": None},
        {"exp": 1},
        {"exp": None},
        {"exp": "soon"},
        {"exp": float("inf")},
        {"nbf": 10**11},
        {"sub": None},
        {"sub": 7},
        {"sub": "a\0b"},
        {"sub": "a" * 256},
    ],
    ids=lambda claims: str(claims)[:30],
)
def test_token_with_a_wrong_claim_is_refused(provider, key, claims):
    assert is_refused(exchange(key, provider.token(**claims)))


def test_token_that_expired_a_moment_ago_is_refused(provider, key):
    assert is_refused(exchange(key, provider.token(exp=int(time.time()) - 5)))


def forged(provider, header, secret=b""):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = b".".join(encoded(json.dumps(part).encode()) for part in (header, provider.claims()))
    return (signed + b"." + encoded(secret and hmac.digest(secret, signed, "sha256"))).decode()


def test_token_that_the_provider_did_not_sign_is_refused(provider, globex_provider, key):
    provider.rotate("RS256")
    public = provider.key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    shared = b"s" * 32
    provider.keys["shared"] = {
        "kty": "oct",
        "kid": "shared",
        "k": base64.b64encode(shared).decode(),
    }
    own_key = {"kid": provider.kid, "jwk": globex_provider.keys[globex_provider.kid]}
    for token in (
        forged(provider, {"alg": "none", "kid": provider.kid}),
        forged(provider, {"alg": "HS256", "kid": provider.kid}, public),
        forged(provider, {"alg": "HS256", "kid": "shared"}, shared),
        forged(provider, {"alg": "RS256", "kid": provider.kid}, public),
        forged(provider, {"alg": ["RS256"], "kid": {}}),
        jwt.encode(provider.claims(), globex_provider.key, "ES256", own_key),
        globex_provider.token(),
        "not a token",
    ):
        assert is_refused(exchange(key, token)), token
    ok(exchange(key, provider.token()))


def test_new_key_works_at_once_and_a_withdrawn_one_stops(provider, key, time_machine):
    old = provider.token(exp=int(time.time()) + 3600)
    ok(exchange(key, old))
    provider.rotate()
    ok(exchange(key, provider.token()))
    ok(exchange(key, old))
    provider.keys = {provider.kid: provider.keys[provider.kid]}
    time_machine.move_to(timezone.now() + timedelta(minutes=11))
    assert is_refused(exchange(key, old))


def test_made_up_keys_do_not_flood_the_provider(provider, key, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    for number in range(10):
        assert is_refused(exchange(key, forged(provider, {"alg": "ES256", "kid": str(number)})))
    assert [request.path for request in provider.requests].count("/keys") == 2


def test_provider_that_is_down_is_a_503_and_is_not_asked_again_at_once(provider, key, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    provider.answer = lambda request: (200, {}, b"<html>")
    provider.requests.clear()
    replies = [exchange(key, provider.token()) for _ in range(3)]
    assert {(reply.status_code, reply["Retry-After"]) for reply in replies} == {(503, "10")}
    assert len(provider.requests) == 1


def test_unknown_and_deactivated_people_get_no_token(acme, provider, key):
    people.deactivate(acme.operator, acme.person("ana"))
    for subject in ("ana", "stranger"):
        assert exchange(key, provider.token(sub=subject)).status_code == 403


def test_exchange_is_off_without_an_audience(acme, provider, key):
    ok(acme.app.put("/provider", provider.settings | {"audience": ""}))
    assert exchange(key, provider.token(aud="")).status_code == 409
