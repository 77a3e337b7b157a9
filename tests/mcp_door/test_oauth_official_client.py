"""The whole flow, with the official SDK's OAuth client as the app and Chromium as the person."""

import asyncio
from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from cryptography import x509
from django.db import connection
from django.utils import timezone
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from oauth2_provider.models import Application

from accounts.access.connections import connections
from memoryadmin.settings import oauth as defaults
from tests.browsing import adopt_session, assert_accessible
from tests.mcp_door.apps import CALLBACK, App, answer_in
from tests.mcp_door.test_endpoint import MARKDOWN
from tests.pages.forms import button
from tests.portal.household import at, words
from tests.signin.peers import Peer, as_json
from tests.signin.tls import serve_over_tls, trust
from tests.world import ok


class Storage:
    tokens = client_info = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client_info

    async def set_client_info(self, client_info):
        self.client_info = client_info


class Publisher(Peer):
    """An app's makers, who describe it at its client id."""

    changes = {}

    @property
    def client_id(self):
        return f"https://127.0.0.1:{self.server.server_port}/editor.json"

    def answer(self, request):
        document = {
            "client_id": self.client_id,
            "client_name": "Editor",
            "redirect_uris": ["http://127.0.0.1/callback"],
            "grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        }
        return as_json(document | self.changes)


@pytest.fixture
def publisher(settings, tmp_path, monkeypatch):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    settings.OAUTH2_PROVIDER = settings.OAUTH2_PROVIDER | {"CIMD_ENABLED": True}
    peer = Publisher()
    trust(serve_over_tls(peer, tmp_path, x509.IPAddress(ip_address("127.0.0.1"))), monkeypatch)
    with peer:
        yield peer


@pytest.mark.parametrize(("mode", "has_document"), [("legacy", False), ("auto", True)])
def test_an_app_connects_with_only_an_address(acme, live_server, publisher, mode, has_document):
    acme.scope("repo:a", "project", trusts_agents=True)
    ana, address = acme.portal("ana"), f"{live_server.url}/mcp?scope=repo:a"
    ana.defaults["HTTP_HOST"] = urlsplit(address).netloc
    storage, answers = Storage(), []

    async def agree(url):
        page = ana.get(url.removeprefix(live_server.url))
        assert ("name comes from 127.0.0.1" in words(page)) == has_document
        answers.append(answer_in(button(page, "Connect").press(ana)))
        connection.close()  # Each event loop gets one of its own.

    async def come_back():
        return AuthorizationCodeResult(**answers[-1])

    async def use(tool, **arguments):
        auth = OAuthClientProvider(
            address,
            OAuthClientMetadata(client_name="Editor", redirect_uris=[CALLBACK]),
            storage,
            agree,
            come_back,
            client_metadata_url=publisher.client_id if has_document else None,
        )
        async with (
            httpx2.AsyncClient(auth=auth, timeout=60) as http,
            Client(streamable_http_client(address, http_client=http), mode=mode) as client,
        ):
            return (await client.call_tool(tool, arguments)).structured_content

    def listed():
        return [fact["text"] for fact in asyncio.run(use("recall", all=True))["facts"]]

    assert asyncio.run(use("remember", text=MARKDOWN, type="project"))["fact"]["scope"] == "repo:a"

    first = storage.tokens.refresh_token
    acme.tenant.oauth_tokens.filter(kind="access").update(expires_at=timezone.now() - timedelta(1))
    assert (listed(), len(answers)) == ([MARKDOWN], 1)
    assert storage.tokens.refresh_token != first

    ana.post(at("disconnect", connections(acme.actor()).get(name="Editor").pk))
    assert (listed(), len(answers)) == ([MARKDOWN], 2)
    assert len(publisher.requests) == has_document


@pytest.mark.parametrize(
    "changes",
    [{"client_id": "https://localhost/other.json"}, {"redirect_uris": ["http://app.example/"]}],
)
def test_a_document_that_is_anothers_or_unsafe_is_refused(acme, publisher, changes):
    publisher.changes = changes
    assert acme.portal().get(App(publisher.client_id).address()).status_code == 400
    assert len(publisher.requests) == 1


def test_a_changed_document_cannot_send_the_code_where_the_page_did_not_say(acme, publisher):
    ana, app = acme.portal(), App(publisher.client_id)
    assert "Missing redirect URI" in ana.get(app.address(redirect_uri=None)).text
    connect = button(ana.get(app.address()), "Connect")
    publisher.changes = {"redirect_uris": ["https://elsewhere.example/"]}
    Application.objects.update(cimd_expires_at=timezone.now() - timedelta(1))
    assert "Mismatching redirect" in connect.press(ana).text
    assert not acme.tenant.oauth_tokens.exists()


def test_a_document_is_fetched_only_through_the_guard_and_for_someone_signed_in(
    acme, client, publisher, settings
):
    app = App(publisher.client_id)
    assert client.get(app.address()).status_code == 403
    assert app.redeem("code").json()["error"] == "invalid_client"
    settings.ALLOW_PRIVATE_ADDRESSES = False
    assert acme.portal().get(app.address()).status_code == 400
    assert publisher.requests == []


def test_by_default_no_document_is_fetched_and_apps_register(acme, client, publisher, settings):
    settings.OAUTH2_PROVIDER = defaults.OAUTH2_PROVIDER
    metadata = ok(client.get("/.well-known/oauth-authorization-server"))
    assert metadata["client_id_metadata_document_supported"] is False
    assert "add it again" in acme.portal().get(App(publisher.client_id).address()).text
    assert publisher.requests == []


class Listener(Peer):
    def answer(self, request):
        return 200, {"Content-Type": "text/html"}, b"<h1>Done</h1>"


def test_a_double_click_reaches_the_app_and_back_is_harmless(acme, live_server, page, settings):
    policy = settings.CONTENT_SECURITY_POLICY["DIRECTIVES"] | {"form-action": ["'self'"]}
    settings.CONTENT_SECURITY_POLICY = {"DIRECTIVES": policy}
    with Listener() as listener:
        app = App(redirect_uri=f"{listener.url}/callback")
        page.goto(live_server.url + app.address(resource=None))
        assert_accessible(page)
        adopt_session(page, acme.portal(), live_server.url)
        page.get_by_role("link", name="Continue").click()
        page.wait_for_selector("html[data-settled] form")
        assert_accessible(page)
        page.get_by_role("button", name="Connect").dblclick()
        page.wait_for_url(f"{listener.url}/callback?*")
        ok(app.redeem(dict(parse_qsl(urlsplit(page.url).query))["code"]))
        page.go_back()
        page.get_by_role("heading", name="already agreed").wait_for()
    assert connections(acme.actor()).count() == 1
