import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from django.http import HttpResponse
from django.test import RequestFactory

from database.fair_semaphore import FairSemaphore
from memoryadmin.api.authentication import TENANT
from memoryadmin.operations import limits
from tests.servers import eventually


def holding(secret):
    return {"headers": {"Authorization": f"Bearer {secret}"}}


@pytest.mark.parametrize("path", ["/api/v1/scopes", "/mcp"])
def test_a_credential_over_its_rate_is_refused_without_sql_and_others_are_not(
    acme, client, settings, monkeypatch, django_assert_num_queries, path
):
    ana, ben = holding(acme.token("ana").secret), holding(acme.token("ben").secret)
    settings.RATE_LIMIT, now = 2, 1000.0
    monkeypatch.setattr(limits, "monotonic", lambda: now)
    assert 429 not in {client.get(path, **ana).status_code for _ in range(10)}
    with django_assert_num_queries(0):
        refused = client.get(path, **ana)
    assert (refused.status_code, refused["Retry-After"]) == (429, "1")
    assert refused["Content-Type"] == "application/problem+json"
    assert client.get(path, **ben).status_code != 429
    now += 1
    assert client.get(path, **ana).status_code != 429


@pytest.mark.parametrize("path", ["/api/v1/scopes", "/mcp"])
def test_each_door_says_whose_request_it_was(acme, client, path):
    request = client.get(path, **holding(acme.token("ana").secret)).wsgi_request
    assert request.META[TENANT] == acme.tenant.pk


def test_bulk_use_is_within_the_default_rate():
    limited = limits.Limits(lambda request: HttpResponse())
    request = RequestFactory().get("/", **holding("importer"))
    assert {limited(request).status_code for _ in range(5000)} == {200}


def test_a_flood_over_many_credentials_takes_one_tenants_share():
    at_work, done = [], threading.Event()

    def respond(request):
        request.META[TENANT] = request.GET["tenant"]
        if "slow" in request.GET:
            at_work.append(request)
            done.wait(60)
        return HttpResponse()

    limited = limits.Limits(respond)

    def call(secret, **query):
        return limited(RequestFactory().get("/", query, **holding(secret))).status_code

    tokens = [f"token{number}" for number in range(limits.IN_FLIGHT + 1)]
    for token in tokens:
        call(token, tenant="acme")
    with ThreadPoolExecutor(len(tokens)) as pool:
        flood = [pool.submit(call, token, tenant="acme", slow="") for token in tokens]
        try:
            assert next(as_completed(flood)).result() == 429
            assert eventually(lambda: len(at_work) == limits.AT_WORK)
            assert call("other", tenant="globex") == 200
        finally:
            done.set()
    assert [each.result() for each in flood].count(200) == limits.IN_FLIGHT


@pytest.mark.parametrize(
    ("path", "body"),
    [("/api/v1/recall", {}), ("/api/v1/context", {}), ("/mcp", {"params": {"name": "recall"}})],
)
def test_a_recall_passes_its_tenants_waiting_writes(path, body):
    waiting, done = [], threading.Event()

    def respond(request):
        if b"remember" in request.body:
            waiting.append(request)
            done.wait(120)
        return HttpResponse()

    limited = limits.Limits(respond)

    def call(path, body):
        return limited(RequestFactory().post(path, body, "application/json", **holding("ana")))

    with ThreadPoolExecutor(limits.AT_WORK) as pool:
        try:
            for _ in range(limits.AT_WORK):
                pool.submit(call, "/mcp", {"params": {"name": "remember"}})
            eventually(lambda: len(waiting) == limits.AT_WORK)
            assert call(path, body).status_code == 200
        finally:
            done.set()


def test_a_huge_body_is_refused_before_it_is_read(client):
    assert client.post("/sign-out", CONTENT_LENGTH=str(limits.MAX_UPLOAD + 1)).status_code == 413


def test_one_who_leaves_a_semaphore_cannot_push_in_again():
    semaphore = FairSemaphore(1)
    assert semaphore.enter(0)
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(semaphore.enter, 60)
        eventually(lambda: semaphore._waiting)
        semaphore.leave()
        assert not semaphore.enter(0)
        assert waiter.result()
    semaphore.leave()
    assert semaphore.enter(0)
