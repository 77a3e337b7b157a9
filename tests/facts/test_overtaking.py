"""A recall takes no lock, so an erasure of one of its facts can run beside it."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from audit import chain
from facts.erasure import erase, sweeps
from facts.recall import recall
from tests.world import assert_unbroken, ok

FACT, QUERY = "Prefers replies in Spanish.", "Which language should I reply in?"


def elsewhere(work):
    def alone():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        return pool.submit(alone).result()


@pytest.mark.parametrize("route", ["/recall", "/context"])
def test_a_fact_erased_during_its_recall_is_not_given(acme, monkeypatch, route):
    ana, choose = acme.token("ana"), recall.choose
    doomed = [ana.store(FACT)]

    def choose_then_erase(*asked):
        chosen = choose(*asked)
        if doomed:
            assert chosen.choices
            ok(acme.app.post("/erasures", {"user": "ana", "fact": doomed.pop()}))
        return chosen

    monkeypatch.setattr(recall, "choose", choose_then_erase)
    assert "Spanish" not in str(ok(ana.post(route, {"query": QUERY, "conversation": "c"})))
    assert [record.items for record in acme.tenant.recalls.all()] == [[]]


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_a_fact_given_during_its_erasure_cannot_be_written_back(acme, monkeypatch):
    ana, find = acme.token("ana"), sweeps.of_facts
    fact = ana.store(FACT)
    ok(ana.post("/conversations/c/turns", {"role": "user", "text": "Hello."}))

    def find_then_recall(facts):
        sweep = find(facts)
        assert elsewhere(lambda: ana.recall(QUERY, conversation="c")) == [FACT]
        return sweep

    monkeypatch.setattr(sweeps, "of_facts", find_then_recall)
    ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
    assert ana.put("/conversations/c/summary", {"text": FACT, "through_turn": 1}).status_code == 409


def test_an_erasure_that_fails_after_warning_readers_changes_nothing(acme):
    ana = acme.token("ana")
    fact, events = ana.store(FACT), acme.tenant.chain.events.count()

    def erase_then_fail():
        with chain.writing(acme.actor("ana")):
            erase.erase_fact(acme.actor("ana"), fact)
            raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        erase_then_fail()
    assert ana.recall(QUERY) == [FACT]
    assert acme.tenant.chain.events.count() == events
    assert_unbroken(acme)
