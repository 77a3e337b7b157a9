"""An MCP app's side of OAuth, one step at a time."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlsplit

from django.test import Client
from django.urls import reverse

from tests.pages.forms import button
from tests.world import ok

CALLBACK = "http://127.0.0.1:33418/callback"


def register(**metadata):
    body = {"client_name": "Editor", "redirect_uris": [CALLBACK], **metadata}
    return Client().post("/oauth/register", body, "application/json")


def answer_in(page):
    """What a page sends back to the app."""
    return dict(parse_qsl(urlsplit(page["Refresh"].removeprefix("0; url=")).query))


class App:
    def __init__(self, client_id=None, redirect_uri=CALLBACK):
        self.client_id = client_id or ok(register(redirect_uris=[redirect_uri]))["client_id"]
        self.redirect_uri = redirect_uri

    def request(self, **changes):
        """The query of a new request for access."""
        self.verifier = secrets.token_urlsafe(32)
        digest = hashlib.sha256(self.verifier.encode()).digest()
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": self.redirect_uri,
            "state": "a b&c",
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": "http://testserver/mcp",
        }
        return {name: value for name, value in (query | changes).items() if value is not None}

    def address(self, **changes):
        return reverse("portal:authorize", query=self.request(**changes))

    def code(self, browser, **changes):
        page = browser.get(self.address(**changes), follow=True)
        return answer_in(button(page, "Connect").press(browser))["code"]

    def redeem(self, code, **changes):
        sent = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.redirect_uri}
        return self._tokens(grant_type="authorization_code", **sent | changes)

    def connect(self, browser, **changes):
        ok(self.redeem(self.code(browser, **changes)))
        return self

    def refresh(self, token=None, **changes):
        token = token or self.refresh_token
        return self._tokens(grant_type="refresh_token", refresh_token=token, **changes)

    def send(self, message, query=""):
        headers = {"Authorization": f"Bearer {self.secret}"}
        return Client().post(
            f"/mcp?{query}", json.dumps(message), "application/json", headers=headers
        )

    @property
    def is_let_in(self):
        return self.send({"jsonrpc": "2.0", "id": 1, "method": "ping"}).status_code == 200

    def _tokens(self, **form):
        form = {k: v for k, v in ({"client_id": self.client_id} | form).items() if v is not None}
        response = Client().post("/oauth/token", form)
        if response.status_code == 200:
            self.secret = response.json()["access_token"]
            self.refresh_token = response.json()["refresh_token"]
        return response
