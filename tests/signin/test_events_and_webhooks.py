import json
import threading
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.urls import reverse
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from accounts import outbound
from audit.hashing import event_hash
from jobs.models import Job
from jobs.sending import running_here
from memoryadmin.api.events import EventSerializer
from oversight.actions import deliveries, webhooks
from oversight.tasks.webhooks import deliver_webhooks
from tests.servers import eventually
from tests.signin.peers import Peer
from tests.signin.steps import lost_in_a_restore, whole_database
from tests.world import ok

USER = "ana@acme.example"
STORY = ["fact.stored", "fact.retired", "fact.erased"]


def store_retire_and_erase(world):
    token = world.token(USER)
    fact = token.store("Prefers replies in Spanish.")
    ok(token.delete(f"/facts/{fact}"))
    ok(world.app.post("/erasures", {"user": USER, "fact": fact}))
    return fact


def feed(world, query=""):
    """Every event, by following `next`."""
    events, path = [], f"/events?{query}"
    while path:
        page = ok(world.app.get(path))
        events += page["results"]
        path = page["next"] and page["next"].partition("/api/v1")[2]
    return events


def received(endpoint):
    return [json.loads(request.body)["type"] for request in endpoint.requests]


@pytest.fixture
def hook(acme, endpoint):
    return ok(acme.app.post("/webhooks", {"url": f"{endpoint.url}/hook"}))


def test_feed_is_the_tenants_whole_chain_with_no_text(acme, globex):
    store_retire_and_erase(acme)
    events = feed(acme, "limit=3")
    assert [e["sequence"] for e in events] == list(range(1, acme.tenant.chain.events.count() + 1))
    assert {e["tenant"] for e in events} == {str(acme.tenant.pk)}
    assert not any(text in json.dumps(events) for text in ("Spanish", USER, "helper"))
    last = events[-1]
    assert set(last) == set(EventSerializer().fields)
    assert last.pop("hash") == event_hash(last)


def test_feed_resumes_after_a_sequence(acme):
    last = feed(acme)[-1]["sequence"]
    assert feed(acme, f"after={last}") == []
    acme.person("ben")
    assert [e["action"] for e in feed(acme, f"after={last}")] == ["person.created"]


def test_feed_filters_hold_across_pages(acme):
    fact = store_retire_and_erase(acme)
    acme.token("ben").store("Prefers replies in French.")
    assert [e["action"] for e in feed(acme, f"target={fact}&limit=1")] == STORY
    theirs = feed(acme, f"user={USER}&action=fact.stored,fact.erased&limit=1")
    assert [e["target"] for e in theirs] == [fact, fact]
    assert feed(acme, "user=nobody") == []


@pytest.mark.parametrize(
    "query",
    [
        *("actions=fact.erased", "action=fact_erased", "action=", "target=1", "limit=0"),
        *("after=-1", "after=soon", f"after={10**30}", "user=%00", "user=", "target=", "after="),
        "action=fact.stored&action=fact.erased",
    ],
)
def test_wrong_filter_is_an_error_and_not_everything(acme, query):
    assert acme.app.get(f"/events?{query}").json()["errors"][0]["field"] == query.partition("=")[0]


def test_changes_arrive_signed_in_order_once_and_with_no_text(acme, globex, endpoint, hook):
    fact = store_retire_and_erase(acme)
    store_retire_and_erase(globex)
    deliver_webhooks()
    deliver_webhooks()
    verifier = Verifier(hook["secret"])
    messages = [verifier.verify(r.body, dict(r.headers)) for r in endpoint.requests]
    assert [m["type"] for m in messages] == STORY
    assert [m["data"] for m in messages] == feed(acme, f"target={fact}")
    assert not deliveries.due().exists()


def test_secret_is_shown_once_and_encrypted(acme, hook):
    pages = acme.app.get("/webhooks").text + acme.app.get(f"/webhooks/{hook['id']}").text
    pages += acme.staff("ada", admin=True).get(reverse("console:webhooks")).text
    assert hook["url"] in pages
    assert hook["secret"] not in pages + whole_database()


def test_failed_event_is_retried_ever_later_and_nothing_overtakes_it(
    acme, endpoint, hook, time_machine
):
    store_retire_and_erase(acme)
    time_machine.move_to(timezone.now(), tick=False)
    endpoint.answer = lambda request: (500, {}, b"")
    waits = []
    for _ in range(8):
        deliver_webhooks()
        deliver_webhooks()
        waits.append(acme.tenant.webhooks.get().due_at - timezone.now())
        time_machine.shift(waits[-1])
    assert [wait.total_seconds() for wait in waits] == [5, 30, 120, 600, 1800, 3600, 3600, 3600]
    assert len({request.headers["webhook-id"] for request in endpoint.requests}) == 1
    assert "500" in ok(acme.app.get(f"/webhooks/{hook['id']}"))["trouble"]

    del endpoint.answer
    deliver_webhooks()
    assert received(endpoint) == ["fact.stored"] * 8 + STORY
    assert ok(acme.app.get(f"/webhooks/{hook['id']}"))["trouble"] == ""


def test_failing_endpoint_holds_up_no_other_and_can_be_retried_at_once(acme, endpoint, hook):
    endpoint.answer = lambda request: (302, {"Location": "/elsewhere"}, b"")
    with Peer() as other:
        ok(acme.app.post("/webhooks", {"url": other.url, "actions": ["fact.erased"]}))
        store_retire_and_erase(acme)
        deliver_webhooks()
        assert received(other) == ["fact.erased"]
    del endpoint.answer
    ok(acme.app.post(f"/webhooks/{hook['id']}/retry"))
    deliver_webhooks()
    assert received(endpoint) == ["fact.stored", *STORY]


@pytest.mark.parametrize(("limit", "value"), [("BATCH", 1), ("TURN", 0)])
def test_backlog_longer_than_a_turn_is_not_skipped(acme, endpoint, hook, monkeypatch, limit, value):
    monkeypatch.setattr(deliveries, limit, value)
    store_retire_and_erase(acme)
    deliver_webhooks()
    assert received(endpoint) == STORY


def test_delivery_cut_short_by_a_crash_is_taken_up_again(
    acme, endpoint, hook, monkeypatch, time_machine
):
    store_retire_and_erase(acme)
    with monkeypatch.context() as patch:
        patch.setattr(deliveries, "_send", lambda *args: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            deliver_webhooks()
    deliver_webhooks()
    assert received(endpoint) == []
    time_machine.move_to(timezone.now() + deliveries.LEASE + timedelta(seconds=1))
    deliver_webhooks()
    assert received(endpoint) == STORY


def test_guard_applies_at_delivery(acme, endpoint, hook, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = False
    store_retire_and_erase(acme)
    deliver_webhooks()
    assert received(endpoint) == []
    assert acme.tenant.webhooks.get().failures == 1


def test_removed_webhook_gets_nothing_after_a_restore(acme, endpoint, hook):
    store_retire_and_erase(acme)
    with lost_in_a_restore():
        ok(acme.app.delete(f"/webhooks/{hook['id']}"))
    deliver_webhooks()
    assert received(endpoint) == []
    assert not acme.tenant.webhooks.exists()


def test_webhooks_are_capped_and_safe_to_add_twice(acme, endpoint):
    def add(key):
        return acme.app.post("/webhooks", {"url": endpoint.url}, **{"Idempotency-Key": str(key)})

    added = [ok(add(key)) for key in range(webhooks.MAX_WEBHOOKS)]
    assert ok(add(0)) == added[0]
    assert add("one more").status_code == 409


@pytest.mark.django_db(transaction=True)
def test_hanging_endpoints_hold_up_no_other_tenant_and_get_nothing_twice(acme, globex, endpoint):
    released = threading.Event()

    def stall(request):
        released.wait(60)
        return 204, {}, b""

    endpoint.answer = stall
    for _ in range(webhooks.MAX_WEBHOOKS):
        ok(acme.app.post("/webhooks", {"url": endpoint.url, "actions": ["fact.stored"]}))
    acme.token().store("Plays the cello.")
    with Peer() as other, running_here(), patch.object(outbound, "TIMEOUT", 120):
        try:
            deliver_webhooks()
            eventually(lambda: len(endpoint.requests) == webhooks.MAX_WEBHOOKS)
            ok(globex.app.post("/webhooks", {"url": other.url}))
            store_retire_and_erase(globex)
            deliver_webhooks()
            eventually(lambda: received(other) == STORY)
        finally:
            released.set()
        eventually(lambda: not Job.objects.exists())
    assert received(endpoint) == ["fact.stored"] * webhooks.MAX_WEBHOOKS
