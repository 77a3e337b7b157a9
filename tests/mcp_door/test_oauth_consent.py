"""From an address to a person's agreement: discovery, registration, sign-in and the page."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from accounts.actions import credentials
from tests.mcp_door.apps import CALLBACK, App, answer_in, register
from tests.mcp_door.test_endpoint import MARKDOWN, call
from tests.pages.forms import button, buttons
from tests.portal.household import words
from tests.signin.peers import OpenIdProvider
from tests.world import ok


def issued(world):
    return world.tenant.credentials.filter(kind="user")


def link(page, label):
    return re.search(rf'href="([^"]+)">{label}', page.text)[1].replace("&amp;", "&")


@pytest.mark.parametrize("public_url", ["", "https://memory.example"])
@pytest.mark.parametrize("path", ["/mcp", "/mcp/", "/mcp?scope=repo:a/b", "/mcp?scope=a%20%22b"])
def test_a_401_leads_to_metadata_about_that_very_address(db, client, settings, public_url, path):
    settings.PUBLIC_URL, base = public_url, public_url or "http://testserver"
    challenge = client.post(path)["WWW-Authenticate"]
    [url] = re.fullmatch(r'Bearer scope="memory",resource_metadata="([^"]+)"', challenge).groups()
    resource = ok(client.get(url.removeprefix(base)))
    assert (resource["resource"], resource["authorization_servers"]) == (base + path, [base])
    server = ok(client.get("/.well-known/oauth-authorization-server"))
    assert (server["issuer"], server["token_endpoint"]) == (base, f"{base}/oauth/token")


@pytest.mark.parametrize(
    ("registered", "used"),
    [
        ("http://localhost/callback", "http://localhost:51234/callback"),
        ("http://127.0.0.1:33418/", "http://127.0.0.1:59656/"),
        ("http://[::1]/callback", "http://[::1]:5000/callback"),
        ("https://app.example/back?to=mcp",) * 2,
        ("cursor://anysphere.cursor-mcp/oauth/callback",) * 2,
    ],
)
def test_the_ways_back_that_apps_use(acme, registered, used):
    ana, app = acme.portal(), App(redirect_uri=registered)
    app.redirect_uri = used
    page = ana.get(app.address(scope="openid offline_access"))
    assert ("the website app.example" in words(page)) == used.startswith("https")
    connect = button(page, "Connect")
    first, again = connect.press(ana), connect.press(ana)
    assert first["Refresh"] == again["Refresh"]
    assert first["Refresh"].startswith(f"0; url={used}")
    answer = answer_in(first)
    assert (answer["state"], answer["iss"]) == ("a b&c", "http://testserver")
    ok(app.redeem(answer["code"]))
    assert issued(acme).count() == 1


def test_registration_keeps_what_can_be_used_and_says_so(acme):
    reply = register(
        client_name=" My\u202e\n<b>app\0\ud800 ",
        redirect_uris=["other://back", CALLBACK],
        grant_types=["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        token_endpoint_auth_method="client_secret_post",
    )
    given = reply.json()
    assert (reply.status_code, given["redirect_uris"]) == (201, [CALLBACK])
    assert (given["token_endpoint_auth_method"], "client_secret" in given) == ("none", False)
    assert "Let “My <b>app” use" in words(acme.portal().get(App(given["client_id"]).address()))


@pytest.mark.parametrize(
    "uri",
    [
        "http://app.example/back",
        "http://localhost.example/back",
        "http://localhost@app.example/",
        "https://app.example\\.localhost/",
        "https://app.example/#back",
        "https://app.example:99999/",
        "https://app.example/a https://b.example/",
        "javascript:alert(1)",
        "",
        7,
    ],
)
def test_a_way_back_that_could_leak_the_code_is_not_registered(db, uri):
    assert register(redirect_uris=[uri]).json()["error"] == "invalid_redirect_uri"


def test_other_bad_registrations_name_their_fault(db, client):
    assert "grant_types" in register(grant_types=["password"]).json()["error_description"]
    for body in ("[]", "{", "[" * 100_000, b"\xff"):
        reply = client.post("/oauth/register", body, "application/json")
        assert (reply.status_code, reply.json()["error"]) == (400, "invalid_client_metadata")


def test_registrations_are_limited(acme, settings):
    settings.ACCOUNT_RATE_LIMITS = {"register_app": "2/m/ip"}
    with time_machine.travel(timezone.now(), tick=False):
        assert [register().status_code for _ in range(3)] == [201, 201, 429]


def test_a_bad_request_is_explained_and_sent_nowhere(acme):
    ana, app = acme.portal(), App()
    for changes, why in [
        ({"client_id": "unknown"}, "not known here"),
        ({"client_id": "a\0b"}, "control character"),
        ({"client_id": "https://[/a"}, "not known here"),
        ({"client_id": None}, "Missing client_id"),
        ({"redirect_uri": "https://other.example/callback"}, "Mismatching redirect"),
        ({"redirect_uri": "http://127.0.0.1:33418/elsewhere"}, "Mismatching redirect"),
        ({"redirect_uri": "http://[/"}, "Invalid redirect"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"response_type": "code token"}, "unauthorized_client"),
        ({"code_challenge": None}, "Code challenge required"),
        ({"code_challenge": "é" * 43}, "S256"),
        ({"code_challenge_method": "plain"}, "S256"),
        ({"resource": "http://testserver/api/v1"}, "invalid_target"),
        ({"resource": "http://testserver.example/mcp"}, "invalid_target"),
    ]:
        for page in (ana.get(app.address(**changes)), ana.post(app.address(**changes))):
            assert (page.status_code, "Refresh" in page) == (400, False), changes
            assert why in page.text, changes
    assert not issued(acme)


def test_cancel_tells_the_app_and_gives_it_nothing(acme):
    ana = acme.portal()
    answer = answer_in(button(ana.get(App().address()), "Cancel").press(ana))
    assert answer == {"error": "access_denied", "state": "a b&c", "iss": "http://testserver"}
    assert not issued(acme)


def test_back_and_a_second_tab_connect_nothing_more(acme):
    ana, address = acme.portal(), App().address()
    one, other = (button(ana.get(address), "Connect") for _ in range(2))
    one.press(ana)
    for page in (other.press(ana), ana.get(address)):
        assert ("already agreed" in words(page), buttons(page)) == (True, [])
    assert issued(acme).count() == 1


def test_another_site_cannot_agree_for_the_person(acme):
    ana = acme.portal()
    ana.handler.enforce_csrf_checks = True
    address = App().address()
    assert ana.get(address)["X-Frame-Options"] == "DENY"
    assert ana.post(address, {"agent": "helper"}).status_code == 403
    assert not issued(acme)


def test_a_projects_address_offers_the_assistants_that_can_use_it(acme):
    acme.agent("coder")
    acme.scope("repo:a", "project", agents={"coder": "writer"}, trusts_agents=True)
    ana, app, resource = acme.portal(), App(), "http://testserver/mcp?scope=repo:a"
    refused = button(ana.get(app.address(resource=resource)), "Connect").press(ana, agent="helper")
    assert list(refused.context["form"].errors) == ["agent"]
    app.connect(ana, resource=resource)
    stored = call(app, "remember", "scope=repo:a", text=MARKDOWN, type="project")["fact"]
    assert (stored["scope"], issued(acme).get().agent.name) == ("repo:a", "coder")

    page = acme.portal("outsider").get(app.address(resource=resource))
    assert "not open to you" in words(page)
    assert [each.label for each in buttons(page)] == ["Cancel"]


def test_staff_in_two_organisations_choose_one(acme, globex):
    browser, app = acme.staff("ana"), App()
    invitation = credentials.invite(globex.operator, globex.person("ana"))
    credentials.accept_invitation(invitation.secret, acme.person("ana").login)
    page = browser.get(app.address(), follow=True)
    page = browser.get(link(page, "Use your memory at Globex"))
    answer = answer_in(button(page, "Connect").press(browser))
    assert answer["iss"] == "http://testserver"
    ok(app.redeem(answer["code"]))
    assert (issued(acme).count(), issued(globex).count()) == (0, 1)


def test_a_visitor_opens_their_portal_in_another_tab_and_continues(acme):
    browser, address = Client(), App().address()
    page = browser.get(address)
    assert parse_qs(urlsplit(link(page, "Staff sign-in")).query) == {"next": [address]}
    browser.post(acme.link("ana"))
    assert "signed in as ana at Acme" in words(browser.get(link(page, "Continue")))


@pytest.fixture
def provider(acme, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    with OpenIdProvider() as peer:
        ok(acme.app.put("/provider", peer.settings))
        acme.person("ana")
        yield peer


def test_single_sign_on_comes_back_to_the_request(provider):
    browser, address = Client(), App().address()
    choosing = browser.get(link(browser.get(address), "Use single sign-on"))
    assert not choosing.context["form"].errors
    assert 'name="next"' in choosing.text
    beginning = browser.get("/sso", {"slug": "acme", "next": choosing.context["next"]}, follow=True)
    departure = button(beginning, "Continue").press(browser, follow=False)
    assert browser.get(provider.authorize(departure["Location"]))["Location"] == address


@pytest.mark.parametrize("elsewhere", ["//a.example/", "https://a.example/", "/\\a.example", "sso"])
def test_single_sign_on_comes_back_to_no_other_site(provider, client, elsewhere):
    departure = client.post(f"/sso/acme?{urlencode({'next': elsewhere})}")
    assert client.get(provider.authorize(departure["Location"]))["Location"] == "/portal/"


def test_the_pages_are_translated(acme):
    address, german = App().address(), {"Accept-Language": "de"}
    assert "Melden Sie sich an" in Client().get(address, headers=german).text
    assert "Darf „Editor“" in words(acme.portal().get(address, headers=german))
