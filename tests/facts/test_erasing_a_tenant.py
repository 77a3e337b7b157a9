"""A tenant is erased in steps, and is out of reach from the first."""

from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection

from accounts.access import identity, sign_on
from accounts.actions.tenants import create_tenant
from accounts.errors import NotFound, Unauthenticated
from accounts.models import Tenant, User
from audit import checkpoints
from facts import tasks
from facts.erasure import compaction, erase, tenants
from facts.models import Erasure, Fact
from imports import actions as imports
from oversight.access import verification
from oversight.actions import deliveries
from tests.conversations.talk import say
from tests.facts.test_copies import LONDON, NURSE, cite
from tests.leftovers import tables_holding
from tests.restores import lost_to_a_restore
from tests.world import ok


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    for size in ("FACTS_IN_A_STEP", "OWNERS_IN_A_STEP", "ROWS_IN_A_STEP", "WINDOW"):
        monkeypatch.setattr(tenants, size, 1)
    monkeypatch.setattr(tenants, "LEASE", timedelta(0))


@pytest.fixture
def ana(acme):
    ana = acme.token()
    for name, said, fact in (("c", "I am a nurse.", NURSE), ("d", "I live in London.", LONDON)):
        say(ana, said, name=name)
        ana.store(fact, source=cite(name, 1))
    ok(ana.post("/runs/r/steps", {"kind": "note", "text": "Looked up London."}))
    ana.recall("Where do I live?", conversation="d")
    acme.scope("team")
    return ana


def crashing(monkeypatch, world, after=0):
    """The process dies after the first transaction and this many steps."""
    take_step, left = tenants._take_step, iter(range(after, -1, -1))
    with monkeypatch.context() as patch, suppress(ZeroDivisionError):
        patch.setattr(tenants, "_take_step", lambda *step: 1 / next(left) and take_step(*step))
        erase.erase_tenant(world.operator)


def verified(world):
    assert verification.verify(world.tenant.pk, checkpoints.keyring()).problems == []


def assert_gone(world):
    assert not Tenant.including_erased.filter(pk=world.tenant.pk).exists()
    assert tables_holding("London") == tables_holding("nurse") == tables_holding("acme") == set()
    verified(world)


def test_all_goes_and_a_restore_brings_none_back(acme, globex, ana):
    globex.token().store("Keeps bees.")
    users = set(User.objects.exclude(pk__in=acme.tenant.people.values("pk")))
    users -= set(User.objects.filter(pk__in=acme.tenant.agents.values("pk")))
    acme.staff("ada", admin=True)
    preview = erase.erase_tenant(acme.operator, preview=True)
    with lost_to_a_restore():
        receipt = erase.erase_tenant(acme.operator)
        assert (receipt.counts, receipt.counts["facts"]) == (preview.counts, 2)
        assert acme.events("tenant.erased").get().details["counts"] == preview.counts
        assert_gone(acme)
    assert_gone(acme)
    assert (globex.token().texts(), set(User.objects.all())) == (["Keeps bees."], users)


def test_no_step_takes_more_than_its_own_rows(acme, ana, monkeypatch):
    def kept():
        stores = ("facts", "turns", "steps", "recalls", "conversations", "credentials", "people")
        return sum(getattr(acme.tenant, store).count() for store in stores)

    take_step, counts = tenants._take_step, [kept()]
    monkeypatch.setattr(tenants, "_take_step", lambda *s: take_step(*s) or counts.append(kept()))
    erase.erase_tenant(acme.operator)
    assert sorted(set(counts)) == list(range(counts[0] + 1))


def test_all_access_ends_with_the_first_transaction(acme, ana, monkeypatch):
    in_flight, portal, console = ana.actor, acme.portal(), acme.staff("ada", admin=True)
    keys, login = (acme.app, acme.agent_key(), ana), acme.person("ada").login
    acme.tenant.providers.create(issuer="https://id.example.com", client_id="memory")
    acme.tenant.webhooks.create(url="https://example.com/hook", actions=[], position=0)
    acme.tenant.imports.create(format="csv", due_at=acme.tenant.created_at)
    pages = ((portal, "/portal/"), (console, "/console/"))

    def open_ways():
        return [
            *(key.get("/scopes").status_code != 401 for key in keys),
            *(browser.get(page).status_code == 200 for browser, page in pages),
            bool(identity.people_of(login)),
            bool(sign_on.offered_by(Tenant.including_erased.get().slug)),
            deliveries.due().exists(),
            imports.due().exists(),
        ]

    assert open_ways() == [True] * 9
    crashing(monkeypatch, acme)
    assert (open_ways(), Fact.across_tenants.count()) == ([False] * 9, 2)
    with pytest.raises(Unauthenticated):
        identity.current(in_flight)
    with pytest.raises(NotFound):
        erase.erase_tenant(acme.operator)
    assert create_tenant("acme").tenant == Tenant.objects.get()


@pytest.mark.parametrize("after", [0, 1, 6])
def test_a_task_finishes_it_after_a_crash(acme, ana, monkeypatch, after):
    crashing(monkeypatch, acme, after)
    assert Tenant.including_erased.exists()
    verified(acme)
    with lost_to_a_restore():  # Of a backup that was taken halfway.
        tasks.finish_erasures()
        assert_gone(acme)
    assert ana.get("/facts").status_code == 401
    tasks.finish_erasures()
    assert_gone(acme)
    assert acme.events("tenant.erased").count() == 1


def test_what_a_request_in_flight_adds_goes_too(acme, monkeypatch):
    let_go, tenant = tenants._let_go, acme.tenant
    erase.erase_fact(acme.actor(), acme.token().store(NURSE))

    def adding(receipts):
        let_go(receipts)
        tenant.people.create(user=User.objects.create(), external_id="London", key="late")

    monkeypatch.setattr(tenants, "_let_go", adding)
    erase.erase_tenant(acme.operator)
    assert_gone(acme)
    assert not User.objects.exists()


def test_a_copy_on_an_earlier_receipt_goes(acme):
    receipt = erase.erase_fact(acme.actor(), acme.token().store(LONDON))
    acme.tenant.erasures.update(held_copy={"facts": [{"text": LONDON}]})
    erase.erase_tenant(acme.operator)
    assert_gone(acme)
    assert not Erasure.across_tenants.get(pk=receipt.pk).is_held


def test_the_files_are_rewritten_only_when_the_rows_have_gone(acme, ana, monkeypatch):
    crashing(monkeypatch, acme)
    assert not compaction._waiting().exists()
    tasks.finish_erasures()
    assert compaction._waiting().exists() == (connection.vendor == "sqlite")
