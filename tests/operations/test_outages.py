import errno
import threading
from contextlib import contextmanager

import pytest
from django.db import connection

from accounts.access import identity
from audit import chain, journal


@contextmanager
def chain_held(world):
    held, done = threading.Event(), threading.Event()

    def hold():
        with chain.writing(world.operator):
            held.set()
            done.wait(60)
        connection.close()

    holder = threading.Thread(target=hold)
    holder.start()
    held.wait(60)
    try:
        yield
    finally:
        done.set()
        holder.join()


def disk_is_full(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.django_db(transaction=True)
def test_a_lock_that_does_not_come_free_is_a_503(acme, client, monkeypatch):
    if connection.vendor == "sqlite":
        monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.1)
    else:
        monkeypatch.setattr("database.postgresql.base.LOCK_TIMEOUT", "100ms")
    client.raise_request_exception = False
    call = {
        "content_type": "application/json",
        "headers": {"Authorization": f"Bearer {acme.app.secret}"},
    }
    with chain_held(acme):
        response = client.put("/api/v1/agents/sales", {"memory": True}, **call)
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert response["Content-Type"] == "application/problem+json"
    assert client.put("/api/v1/agents/sales", {"memory": True}, **call).status_code == 201


def test_an_erasure_that_cannot_be_journalled_is_a_503_and_not_half_done(acme, client, monkeypatch):
    ana = acme.token("ana")
    ana.store("Enjoys chess.")
    monkeypatch.setattr(journal, "append", disk_is_full)
    client.raise_request_exception = False
    key = {"Authorization": f"Bearer {acme.app.secret}"}
    response = client.post("/api/v1/erasures", {"user": "ana"}, "application/json", headers=key)
    assert response.status_code == 503
    assert ana.texts() == ["Enjoys chess."]


def test_a_page_says_that_it_is_unavailable(acme, monkeypatch):
    portal = acme.portal("ana")
    portal.raise_request_exception = False
    monkeypatch.setattr(identity, "portal_session", disk_is_full)
    response = portal.get("/portal/")
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert "Unavailable for a moment" in response.text
