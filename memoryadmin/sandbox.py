"""A throwaway tenant on a running server, used over HTTP as its app and agents would use it."""

import secrets
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from accounts.actions.tenants import create_tenant
from accounts.actor import Actor
from facts.erasure.erase import erase_tenant
from memoryadmin import startup

AGENT, OTHER_AGENT = "assistant", "other-assistant"
TIMEOUT = 60
LIFETIMES = (2, 5, 15)  # In seconds. A busy server may need longer to give a fact a short life.


class CannotRun(Exception):
    """Something is wrong that says nothing about memory."""


@dataclass(frozen=True)
class Caller:
    http: httpx.Client
    secret: str

    def send(self, method: str, path: str, body: Any = None) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.secret}"}
        return self.http.request(method, f"/api/v1{path}", json=body, headers=headers)

    def call(self, method: str, path: str, body: Any = None, *, also: tuple[int, ...] = ()) -> Any:
        """The reply to a request that must succeed, or have one of these statuses."""
        response = self.send(method, path, body)
        if not (response.is_success or response.status_code in also):
            status = f"{response.status_code}: {response.text[:300]}"
            raise CannotRun(f"{method} {path} was answered with {status}")
        try:
            return response.json() if response.content else None
        except ValueError:
            raise CannotRun(f"{method} {path} was not answered in JSON.") from None

    def remember(self, text: str, **fields: Any) -> Any:
        body = {"text": text, "origin": "stated", "source": {"run": "setup"}, **fields}
        return self.call("POST", "/facts", body, also=(422,))


@dataclass(frozen=True)
class Sandbox:
    app: Caller

    def token(self, user: str, agent: str = AGENT, **options: Any) -> Caller:
        issued = self.app.call("POST", "/tokens", {"user": user, "agent": agent, **options})
        return Caller(self.app.http, issued["token"])

    def agent_key(self) -> Caller:
        return Caller(self.app.http, self.app.call("POST", f"/agents/{AGENT}/keys", {})["key"])

    def project(self, name: str, *members: str) -> None:
        scope = {
            "kind": "project",
            "members": [{"user": user, "role": "manager"} for user in members],
            "agents": [{"agent": AGENT, "role": "writer"}],
        }
        self.app.call("PUT", f"/scopes/{name}", scope)

    def approved(self, user: str, reply: Any) -> Any:
        """The outcome of a write once its person has said yes to it, if it was held."""
        if reply.get("outcome") != "held":
            return reply
        path = f"/proposals/{reply['proposal']['id']}/decision"
        decision = {"user": user, "decision": "approve", "keep_both": True}
        return self.app.call("POST", path, decision, also=(404, 409, 422))

    def expire(self, user: str, author: Caller, fact: str) -> datetime:
        """Give a fact a few seconds to live, and return when they end."""
        for seconds in LIFETIMES:
            end = self.now() + timedelta(seconds=seconds)
            change = {"expires_at": end.isoformat()}
            reply = self.approved(user, author.call("PATCH", f"/facts/{fact}", change, also=(400,)))
            if reply.get("outcome") == "updated":
                return end
        raise CannotRun(f"A fact's expiry could not be set: {reply}")

    def now(self) -> datetime:
        """By the server's clock, to the second."""
        return parsedate_to_datetime(self.app.http.get("/healthz").headers["Date"])

    def wait_until(self, moment: datetime) -> None:
        while (seconds := (moment - self.now()).total_seconds()) > 0:
            time.sleep(min(seconds, 0.5))


@contextmanager
def reaching(url: str) -> Iterator[httpx.Client]:
    """A client for a server that is up. Inside, SIGTERM unwinds, so that tenants are removed."""
    before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        with httpx.Client(base_url=url, timeout=TIMEOUT) as http:
            if not (health := http.get("/healthz")).is_success:
                raise CannotRun(f"{health.url} was answered with {health.status_code}.")
            startup.prepare_database()
            yield http
    except (httpx.TransportError, httpx.InvalidURL) as error:
        advice = "Start `memoryadmin serve`, or give its address with --url."
        raise CannotRun(f"Cannot reach {url} ({error}). {advice}") from None
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def sandbox(http: httpx.Client, purpose: str) -> Iterator[Sandbox]:
    """A tenant with two agents whose memory is on. It is erased afterwards, whatever happens."""
    new = create_tenant(f"{purpose}-{secrets.token_hex(6)}")
    try:
        app = Caller(http, new.app_key)
        if app.send("GET", "/policy").status_code == httpx.codes.UNAUTHORIZED:
            raise CannotRun(
                "The server does not know the tenant that was just made. Run this with the "
                "server's own MEMORYADMIN_HOME and DATABASE_URL."
            )
        for agent in (AGENT, OTHER_AGENT):
            app.call("PUT", f"/agents/{agent}", {"memory": True})
        yield Sandbox(app)
    finally:
        erase_tenant(Actor.operator(new.tenant))
