"""Retries, renewals and paging, with faults put between the client and a real server."""

import asyncio
from datetime import timedelta

import httpx
import pytest
import time_machine
from django.utils import timezone
from memoryadmin_client import (
    App,
    AsyncMemory,
    Memory,
    MemoryadminError,
    Unauthenticated,
    Unavailable,
    transport,
)

from tests.signin.peers import OpenIdProvider
from tests.world import ok

SPANISH = "Prefers replies in Spanish."


@pytest.fixture
def waits(monkeypatch):
    waited = []

    async def note(self, seconds):
        waited.append(seconds)

    monkeypatch.setattr(transport.Transport, "sleep", note)
    return waited


def answering(*responses):
    replies = iter(responses)
    return httpx.Client(transport=httpx.MockTransport(lambda request: next(replies)))


def test_a_write_whose_reply_is_lost_is_carried_out_once(acme, live_server):
    losses = [httpx.ReadError("The connection was cut.")]

    def lose(response):
        if losses:
            raise losses.pop()

    with httpx.Client(event_hooks={"response": [lose]}) as http:
        memory = Memory(live_server.url, acme.token().secret, http=http)
        assert memory.add_turn("c1", "user", "Hello").turn == 1
        assert (losses, memory.conversation("c1").turn_count) == ([], 1)


def test_the_async_client_retries_with_the_same_key():
    keys = []

    def answer(request):
        keys.append(request.headers["Idempotency-Key"])
        return httpx.Response(503 if len(keys) == 1 else 204)

    http = httpx.AsyncClient(transport=httpx.MockTransport(answer))
    assert asyncio.run(AsyncMemory("http://localhost", "token", http=http).forget("id"))
    assert keys == [keys[0]] * 2


@pytest.mark.parametrize("after", ["7", "Mon, 04 Jan 2027 10:00:07 GMT"])
def test_retry_after_is_honoured(waits, after):
    headers = {"Retry-After": after, "Date": "Mon, 04 Jan 2027 10:00:00 GMT"}
    http = answering(httpx.Response(429, headers=headers), httpx.Response(204))
    assert Memory("http://localhost", "token", http=http).forget("id")
    assert waits == [7]


def test_a_long_wait_is_left_to_the_caller(waits):
    http = answering(httpx.Response(429, headers={"Retry-After": "3600"}))
    with pytest.raises(Unavailable) as raised:
        Memory("http://localhost", "token", http=http).forget("id")
    assert (raised.value.status, waits) == (429, [])


def test_retries_back_off_and_end(waits):
    http = answering(*[httpx.Response(502, text="<html>")] * 4)
    with pytest.raises(Unavailable, match="502"):
        Memory("http://localhost", "token", http=http).forget("id")
    assert len(waits) == 3
    assert waits == sorted(waits)


def test_an_expired_token_is_renewed(memory):
    memory.remember(SPANISH)
    first = memory.caller.secret
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert memory.recall(all=True).facts
    assert memory.caller.secret != first


def test_an_agent_at_work_does_not_bring_an_erased_person_back(acme, app, memory):
    memory.remember(SPANISH)
    app.erase("ana")
    with pytest.raises(Unauthenticated):
        memory.remember(SPANISH)
    assert not acme.tenant.people.filter(external_id="ana").exists()


def test_an_exchange_asks_for_a_fresh_openid_token_at_each_renewal(acme, live_server, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    acme.token("ana").store(SPANISH)
    with OpenIdProvider() as provider, Memory(live_server.url, acme.agent_key().secret) as agent:
        ok(acme.app.put("/provider", provider.settings))
        memory = agent.on_behalf_of(provider.token)
        assert memory.recall(all=True).facts
        with time_machine.travel(timezone.now() + timedelta(hours=2)):
            assert memory.recall(all=True).facts


def test_a_revoked_key_ends_its_client(app, live_server):
    key = app.agent_key("helper")
    with Memory(live_server.url, key.key) as job:
        assert list(job.scopes()) == []
        app.revoke(key.id)
        with pytest.raises(Unauthenticated):
            list(job.scopes())


def test_lists_are_paged_to_their_end_on_the_address_that_was_given(acme, live_server):
    for number in range(4):
        acme.agent(f"agent-{number}")
    addresses = []

    def as_a_proxy_would(request):
        addresses.append(request.url.netloc)
        request.url = request.url.copy_set_param("limit", 2)
        request.headers["Host"] = "127.0.0.1"

    with httpx.Client(event_hooks={"request": [as_a_proxy_would]}) as http:
        events = list(App(live_server.url, acme.app.secret, http=http).events())
    assert len(events) == acme.tenant.chain.events.count()
    assert len(addresses) > 2
    assert set(addresses) == {httpx.URL(live_server.url).netloc}


def test_closing_one_persons_memory_leaves_the_app_open(app):
    with app.memory("ana", "helper") as memory:
        memory.remember(SPANISH)
    assert app.memory("ana", "helper").recall(all=True).facts


@pytest.mark.parametrize("ending", ["/", "/api/v1", "/api/v1/\n"])
def test_the_address_may_be_the_servers_or_the_apis(ending):
    with App(f"http://localhost/memory{ending}", "key") as app:
        assert app.caller.transport.root == "http://localhost/memory/api/v1"


@pytest.mark.parametrize("page", ["<html>", ""])
def test_another_programs_page_is_not_taken_for_success(page):
    http = answering(httpx.Response(200, text=page))
    with pytest.raises(MemoryadminError, match="Check the address"):
        Memory("http://localhost", "token", http=http).forget("id")


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("localhost:8000", "key"),
        (None, "key"),
        ("http://localhost", " "),
        ("http://localhost", None),
    ],
)
def test_an_unusable_address_or_credential_fails_at_once(url, key):
    with pytest.raises(ValueError, match=r"address|credential"):
        App(url, key)
