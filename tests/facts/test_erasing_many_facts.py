"""Facts that are chosen together go a few at a time, onto one receipt."""

from contextlib import contextmanager, suppress
from types import SimpleNamespace
from uuid import UUID, uuid4

import pytest
from django.db import connection
from django.utils import timezone

from accounts.errors import Forbidden, NotFound, Stale
from audit import chain
from facts import tasks
from facts.actions import lifetime
from facts.erasure import compaction, deleting, erase, legal_holds, search, selections
from facts.models import Search
from tests.conversations.talk import say, texts
from tests.facts.test_consent import DIABETES, PEANUTS, agree
from tests.facts.test_copies import LONDON, NURSE, cite
from tests.facts.test_large_erasures import verified
from tests.leftovers import files_holding, tables_holding
from tests.restores import lost_to_a_restore
from tests.world import World, ok

DOG = "Has a dog named Biscuit."
SAID = {NURSE: "I work as a nurse.", LONDON: "I live in London.", DOG: "My dog is called Biscuit."}


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(selections, "FACTS_AT_ONCE", 1)


@pytest.fixture
def seen(acme):
    """Each fact has a turn that it cites, and a copy that only the search finds."""
    ana, seen = acme.token(), {}
    for name, (fact, said) in zip("cde", SAID.items(), strict=True):
        say(ana, said, name=name)
        seen[UUID(ana.store(fact, source=cite(name, 1)))] = 1
        say(ana, fact, name="copies")
    return seen


def left():
    return [word for word in ("nurse", "London", "Biscuit") if tables_holding(word)]


def crashing(monkeypatch, erasing):
    """The process dies when the first transaction has committed."""
    with monkeypatch.context() as patch, suppress(ZeroDivisionError):
        patch.setattr(selections, "_take_step", lambda *_: 1 / 0)
        erasing()


def test_all_go_on_one_receipt_and_a_restore_brings_none_back(acme, seen):
    acme.token().store("Keeps bees.")
    preview = erase.preview_facts(acme.actor(), seen).erasure
    with lost_to_a_restore():
        receipt = erase.erase_facts(acme.actor(), seen)
        assert (receipt.counts, receipt.progress, left()) == (preview.counts, 100, [])
        assert acme.tenant.erasures.get() == receipt
        assert [event.target for event in acme.events("fact.erased")] == list(seen)
        verified(acme)
    assert (left(), acme.token().texts()) == ([], ["Keeps bees."])
    assert acme.tenant.removals.count() == 3
    verified(acme)


def test_each_transaction_takes_a_step_and_one_search_follows(acme, seen, monkeypatch):
    remove, run, facts_left, sought = deleting.remove, search._run, [], []

    def counting(actor, sweep):
        if sweep.facts.exists():
            lock = chain._lock_of(actor)
            lock.afterwards.insert(0, lambda: facts_left.append(acme.tenant.facts.count()))
        remove(actor, sweep)

    monkeypatch.setattr(deleting, "remove", counting)
    monkeypatch.setattr(search, "_run", lambda *a: sought.append(search._sought(a[1])) or run(*a))
    erase.erase_facts(acme.actor(), seen)
    [only] = sought
    assert facts_left == [2, 1, 0]
    assert set(SAID) <= {wording.text for wording in only.wordings}


def test_nothing_goes_unless_all_may(acme, seen):
    acme.scope("team", "project", trusts_agents=True)
    shared = UUID(acme.token().store("CI runs nightly.", scope="team"))
    bens = UUID(acme.token("ben").store("Keeps bees."))
    for error, last in (
        (Stale, {list(seen)[-1]: 2}),
        (NotFound, {uuid4(): None}),
        (NotFound, {bens: None}),
        (Forbidden, {shared: None}),
    ):
        with pytest.raises(error):
            erase.erase_facts(acme.actor(), seen | last)
    assert (acme.tenant.facts.count(), acme.tenant.erasures.count()) == (5, 0)


def test_a_fact_that_changes_or_goes_halfway_stops_nothing(acme, seen, monkeypatch):
    take_step, (_, second, third) = selections._take_step, seen

    def meddling(actor, erasure, ids, spared):
        if ids == [second]:
            lifetime.adjust(actor, third, pinned=True)
            erase.erase_fact(actor, second)
        take_step(actor, erasure, ids, spared)

    monkeypatch.setattr(selections, "_take_step", meddling)
    assert (erase.erase_facts(acme.actor(), seen).counts["facts"], left()) == (2, [])
    verified(acme)


def test_after_a_crash_the_receipt_counts_what_went_and_its_copies_go(acme, seen, monkeypatch):
    crashing(monkeypatch, lambda: erase.erase_facts(acme.actor(), seen))
    Search.across_tenants.update(due_at=timezone.now())
    tasks.search_for_copies()
    assert (acme.tenant.erasures.get().counts["facts"], left()) == (1, ["London", "Biscuit"])
    verified(acme)


def test_a_passage_that_was_spared_stays_after_a_restore(acme, seen):
    ana = acme.token()
    say(ana, "Buy a Biscuit tin.", name="list")
    spared = [p.key for p in erase.preview_facts(acme.actor(), seen).passages if "tin" in p.text]
    assert spared
    with lost_to_a_restore():
        erase.erase_facts(acme.actor(), seen, spared=spared)
        assert texts(ana, "list") == ["Buy a Biscuit tin."]
    assert (texts(ana, "list"), texts(ana, "copies")) == (["Buy a Biscuit tin."], [])


def test_a_hold_keeps_a_copy_of_every_step(acme, seen):
    legal_holds.place_hold(acme.operator, acme.person("ana"), reason="Matter 12")
    receipt = erase.erase_facts(acme.actor(), seen)
    assert [fact["text"] for fact in receipt.held_copy["facts"]] == list(SAID)


@pytest.mark.sqlite
def test_a_step_that_waited_for_a_rewrite_gets_another(transactional_db, monkeypatch):
    acme = World("acme")
    nurse, dog = (UUID(acme.token().store(text)) for text in (NURSE, DOG))
    crashing(monkeypatch, lambda: erase.erase_facts(acme.actor(), {nurse: 1, dog: 1}))

    @contextmanager
    def then_a_step():
        with connection.cursor() as cursor:
            yield cursor
        with chain.writing(acme.operator):
            selections._take_step(acme.operator, acme.tenant.erasures.get(), [dog], [])

    with monkeypatch.context() as patch:
        patch.setattr(compaction, "connection", SimpleNamespace(cursor=then_a_step))
        compaction.scrub_files()
    compaction.scrub_files()
    assert files_holding("Biscuit") == set()


@pytest.mark.sqlite
def test_the_stored_wordings_leave_the_files_when_the_search_ends(transactional_db, monkeypatch):
    acme = World("acme")
    seen = {UUID(acme.token().store(text)): 1 for text in (NURSE, DOG)}
    crashing(monkeypatch, lambda: erase.erase_facts(acme.actor(), seen))
    compaction.scrub_files()
    wordings = Search.across_tenants.get().encrypted_wordings
    Search.across_tenants.update(due_at=timezone.now())
    tasks.search_for_copies()
    compaction.scrub_files()
    assert files_holding(wordings) == set()


@pytest.fixture
def withdraw(acme):
    ok(acme.app.put("/policy", {"consent_categories": ["health"]}))
    for text in (PEANUTS, DIABETES):
        agree(acme, acme.token(), text)

    body = {"user": "ana", "category": "health"}
    return lambda: acme.app.post("/consents/withdraw", body, **{"Idempotency-Key": "k"})


def test_a_withdrawal_that_died_in_its_search_gives_its_retry_the_receipt(
    acme, withdraw, monkeypatch
):
    with monkeypatch.context() as patch, suppress(ZeroDivisionError):
        patch.setattr(search, "run", lambda *_: 1 / 0)
        withdraw()
    assert ok(withdraw())["id"] == str(acme.tenant.erasures.get().pk)


def test_a_withdrawal_that_was_cut_short_is_finished_by_its_retry(acme, withdraw, monkeypatch):
    crashing(monkeypatch, withdraw)
    assert (acme.tenant.facts.count(), acme.events("consent.withdrawn").count()) == (1, 0)
    assert ok(withdraw()) == ok(withdraw())
    assert tables_holding("peanut") == tables_holding("diabetes") == set()
    assert acme.events("consent.withdrawn").count() == 1
