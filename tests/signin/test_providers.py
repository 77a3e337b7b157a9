"""The settings in docs/sign-in.md, against a mock that shapes its tokens as each provider does."""

from dataclasses import dataclass, field

import pytest
from django.test import Client

from accounts import token_claims
from memoryadmin.tasks import send_digests
from tests.signin.peers import OpenIdProvider
from tests.signin.steps import invitation, portal_of, sign_on, whole_database
from tests.world import Api, ok

DIRECTORY = "0b7e5c1a-41d2-4c55-9f0e-6a3d2b8c9e10"
OBJECT = "5d1c8f0e-7a3b-4e69-8c21-f04b9d6e2a77"
EMAIL = "ana@example.com"
CLIENT = OpenIdProvider.client_id


@dataclass
class Vendor:
    audience: str
    user: str  # The id that a person gets with the default `user_claim`.
    id_token: dict
    agents_token: dict
    services_token: dict = field(default_factory=dict)
    path: str = ""


ENTRA = {"tid": DIRECTORY, "oid": OBJECT}
ENTRA_ID_TOKEN = ENTRA | {"sub": "Kq3-portal", "email": EMAIL, "preferred_username": EMAIL}
VENDORS = {
    "entra v2": Vendor(
        "api-client-id",
        OBJECT,
        ENTRA_ID_TOKEN,
        ENTRA | {"sub": "Zx9-api", "aud": "api-client-id", "preferred_username": EMAIL},
        {"sub": "principal", "oid": "principal", "preferred_username": None},
        f"/{DIRECTORY}/v2.0",
    ),
    "entra v1": Vendor(
        "api://memory",
        OBJECT,
        ENTRA_ID_TOKEN,
        ENTRA
        | {"sub": "Zx9-api", "aud": "api://memory", "upn": EMAIL}
        | {"iss": f"https://sts.windows.net/{DIRECTORY}/"},
        {"sub": "other", "oid": "principal", "idtyp": "app"},
        f"/{DIRECTORY}/v2.0",
    ),
    "okta": Vendor(
        "api://default",
        "00u1ana",
        {"sub": "00u1ana", "email": EMAIL, "preferred_username": EMAIL},
        {"sub": EMAIL, "uid": "00u1ana", "cid": "0oa1agent", "aud": "api://default"},
        {"sub": "0oa1agent", "uid": None},
        "/oauth2/default",
    ),
    "google": Vendor(
        "agent.apps.example",
        "1077",
        {"sub": "1077", "azp": CLIENT, "email": EMAIL, "email_verified": True},
        {"sub": "1077", "aud": "agent.apps.example", "email": EMAIL, "email_verified": True},
    ),
    "cognito": Vendor(
        "agentclient",
        OBJECT,
        {"sub": OBJECT, "token_use": "id", "cognito:username": "ana", "email": EMAIL}
        | {"email_verified": "true"},
        {"sub": OBJECT, "token_use": "access", "client_id": "agentclient", "username": "ana"}
        | {"aud": None},
        {"sub": "agentclient", "username": None},
        "/eu-west-1_pool",
    ),
    "keycloak": Vendor(
        "memory",
        OBJECT,
        {"sub": OBJECT, "azp": CLIENT, "preferred_username": "ana"},
        {"sub": OBJECT, "azp": "agent", "aud": ["memory", "account"], "preferred_username": "ana"},
        {"sub": "other", "preferred_username": "service-account-agent"},
        "/realms/acme",
    ),
}


@pytest.fixture
def connect(acme, loopback_allowed):
    with OpenIdProvider() as peer:

        def set_up(name, **settings):
            vendor = VENDORS[name]
            peer.path, peer.person, peer.vendor = vendor.path, vendor.id_token, vendor
            chosen = {"audience": vendor.audience, "admits_new_people": True, **settings}
            ok(acme.app.put("/provider", peer.settings | chosen))
            return peer

        yield set_up


def exchange(world, peer, **changes):
    token = peer.token(**peer.vendor.agents_token | changes)
    return world.agent_key().post("/token-exchanges", {"subject_token": token})


def signed_on(peer, path="/sso/acme", **fields):
    client = Client()
    sign_on(client, peer, path, **fields)
    return client


def users(world):
    return list(world.tenant.people.filter(is_admin=False).values_list("external_id", flat=True))


@pytest.mark.parametrize("portal_first", [True, False])
@pytest.mark.parametrize("name", VENDORS)
def test_the_portal_and_the_agent_reach_one_person(acme, connect, name, portal_first):
    peer = connect(name)
    if portal_first:
        signed_on(peer)
    assert Api(ok(exchange(acme, peer))["token"]).actor.person.external_id == peer.vendor.user
    assert portal_of(signed_on(peer)) == ("acme", peer.vendor.user)
    assert users(acme) == [peer.vendor.user]


@pytest.mark.parametrize(
    ("name", "claim", "user"),
    [
        ("entra v1", "oid", OBJECT),
        ("entra v1", "preferred_username", EMAIL),
        ("okta", "preferred_username", EMAIL),
        ("google", "email", EMAIL),
        ("cognito", "username", "ana"),
        ("keycloak", "preferred_username", "ana"),
    ],
)
def test_an_app_may_know_people_by_their_login(acme, connect, name, claim, user):
    peer = connect(name, user_claim=claim)
    ok(exchange(acme, peer))
    assert portal_of(signed_on(peer)) == ("acme", user)
    assert users(acme) == [user]


@pytest.mark.parametrize("name", [name for name in VENDORS if VENDORS[name].services_token])
def test_a_services_own_token_is_nobody(acme, connect, name):
    peer = connect(name)
    assert "service" in exchange(acme, peer, **peer.vendor.services_token).json()["detail"]
    assert users(acme) == []


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("cognito", {"client_id": "another"}),
        ("cognito", {"token_use": "id"}),
        ("cognito", {"aud": "another"}),
        ("keycloak", {"aud": "account", "azp": "memory"}),
        ("entra v1", {"iss": f"https://sts.windows.net/{OBJECT}/"}),
    ],
)
def test_a_token_for_something_else_is_refused(acme, connect, name, changes):
    assert exchange(acme, connect(name), **changes).status_code == 400


def test_google_writes_its_issuer_in_two_ways():
    assert "accounts.google.com" in token_claims.issuers("https://accounts.google.com")
    assert token_claims.issuers("https://id.example") == ["https://id.example"]


@pytest.mark.parametrize("name", ["entra v2", "okta", "google", "cognito"])
def test_someone_known_under_another_id_gets_no_twin(acme, connect, name):
    acme.person(EMAIL)
    refusal = sign_on(Client(), connect(name), "/sso/acme")
    assert (refusal.status_code, users(acme)) == (403, [EMAIL])
    assert "another id" in refusal.text


def test_someone_already_kept_under_an_agents_sub_keeps_their_memory(acme, connect):
    acme.person("Zx9-api")
    token = Api(ok(exchange(acme, connect("entra v2")))["token"])
    assert token.actor.person.external_id == "Zx9-api"


def test_a_provider_whose_sub_varies_adds_nobody_by_it(acme, connect):
    peer = connect("google")
    peer.subject_types = ["pairwise"]
    assert (exchange(acme, peer).status_code, users(acme)) == (403, [])


@pytest.mark.parametrize(("claims", "status"), [({"xms_edov": True}, 201), ({}, 400)])
def test_an_entra_address_identifies_only_with_a_verified_domain(acme, connect, claims, status):
    peer = connect("entra v2", user_claim="email")
    assert exchange(acme, peer, email=EMAIL, **claims).status_code == status


@pytest.mark.parametrize("is_invited", [False, True])
@pytest.mark.parametrize(("claims", "sent"), [({}, [[EMAIL]]), ({"email_verified": False}, [])])
def test_a_reviewer_who_signs_on_gets_the_digest(
    acme, connect, mailoutbox, settings, is_invited, claims, sent
):
    peer = connect("entra v2")
    peer.person = peer.person | claims
    reviewer = "ada" if is_invited else OBJECT
    acme.scope("team", members={"ben": "writer", reviewer: "reviewer"})
    if is_invited:
        signed_on(peer, invitation(acme), **{"with": "provider"})
    else:
        signed_on(peer)
    acme.token("ben").propose("The team meets on Tuesdays.", scope="team")
    send_digests()
    assert [mail.to for mail in mailoutbox] == sent
    assert all(("/sso/acme" in mail.body) for mail in mailoutbox)
    ok(acme.app.post("/erasures", {"user": reviewer}))
    assert EMAIL not in whole_database()
