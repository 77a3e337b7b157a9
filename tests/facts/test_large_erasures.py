"""A large person or scope is erased in steps, and is out of reach from the first."""

from contextlib import suppress

import pytest
from django.utils import timezone

from audit import chain
from facts import tasks
from facts.erasure import deleting, erase, legal_holds, wholes
from facts.models import Unfinished
from tests.conversations.talk import learn, say, search, texts
from tests.facts.test_copies import LONDON, NURSE, cite
from tests.leftovers import tables_holding
from tests.restores import lost_to_a_restore
from tests.world import assert_unbroken, ok

MEMORY, PERSON = {"user": "ana", "agent": "helper"}, {"user": "ana"}
RULES = ("The API uses pytest.", "CI runs nightly.")


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(wholes, "STEP", dict.fromkeys(wholes.STEP, 1))


@pytest.fixture
def ana(acme):
    ana = acme.token()
    for name, said, fact in (
        ("c", "I work as a nurse.", NURSE),
        ("d", "I live in London.", LONDON),
    ):
        say(ana, said, name=name)
        ana.store(fact, source=cite(name, 1))
    ok(ana.post("/runs/r/steps", {"kind": "note", "text": "Looked up London."}))
    ana.recall("Where do I live?", conversation="d")
    return ana


def crashing(monkeypatch, erasing):
    """The process dies when the first transaction has committed."""
    with monkeypatch.context() as patch, suppress(ZeroDivisionError):
        patch.setattr(wholes, "_take_step", lambda *_: 1 / 0)
        erasing()
    Unfinished.across_tenants.update(due_at=timezone.now())


@pytest.mark.parametrize("whose", [MEMORY, PERSON])
def test_all_goes_and_a_restore_brings_none_back(acme, ana, whose):
    ben = acme.token("ben")
    learn(ben, "I keep bees.")
    preview = ok(acme.app.post("/erasures", whose | {"preview": True}))
    with lost_to_a_restore():
        receipt = ok(acme.app.post("/erasures", whose, **{"Idempotency-Key": "k"}))
        assert (receipt["counts"], receipt["progress"]) == (preview["counts"], 100)
        assert tables_holding("nurse") == tables_holding("London") == set()
        assert acme.tenant.people.filter(external_id="ana").exists() == (whose == MEMORY)
        assert_unbroken(acme)
    assert (ben.texts(), texts(ben)) == (["I keep bees."], ["I keep bees."])
    assert tables_holding("nurse") == tables_holding("London") == set()


def test_no_transaction_removes_more_than_a_step(acme, ana, monkeypatch):
    remove, removed, counts = deleting.remove, [], []

    def counting(actor, sweep):
        removed.append(sweep.facts.count() + sweep.turns.count())
        chain.after_unlocking(actor, lambda: counts.append(sum(removed)) or removed.clear())
        remove(actor, sweep)

    monkeypatch.setattr(deleting, "remove", counting)
    erase.erase_person(acme.operator, acme.person("ana"))
    assert [count for count in counts if count] == [1] * 4


def test_erased_memory_is_not_written_back_even_after_a_restore(acme):
    ana = acme.token()
    with lost_to_a_restore():
        ana.store(NURSE)
        ana.store(LONDON)
        ok(acme.app.post("/erasures", MEMORY))
    assert ana.remember("Is based in London.")["outcome"] == "held"


@pytest.mark.parametrize("erasing", [erase.erase_memory, erase.erase_person])
def test_after_a_crash_it_is_hidden_until_a_task_finishes_it(acme, ana, monkeypatch, erasing):
    crashing(monkeypatch, lambda: erasing(acme.operator, acme.person("ana")))
    receipt = acme.tenant.erasures.get()
    say(ana, "Hello again", name="d")
    assert (ana.texts(), search(ana, "London"), receipt.progress) == ([], [], 0)
    assert "London" not in ana.get("/conversations/d").text + ana.get("/runs/r").text
    tasks.finish_erasures()
    assert (receipt.progress, tables_holding("London")) == (100, set())
    assert bool(tables_holding("Hello again")) == (erasing == erase.erase_memory)


def test_a_request_removes_every_fact_and_may_leave_the_rest(acme, ana, monkeypatch):
    monkeypatch.setattr(wholes, "STEPS_IN_A_REQUEST", 1)
    receipt = erase.erase_memory(acme.operator, acme.person("ana"))
    assert 0 < receipt.progress < 100
    assert not acme.tenant.facts.exists()
    portal = acme.portal()
    for page in ("conversations", "activity"):
        assert "London" not in portal.get(f"/portal/{page}").text
    tasks.finish_erasures()
    assert (receipt.progress, tables_holding("London")) == (100, set())


@pytest.mark.parametrize("is_held", [False, True])
def test_a_scope_takes_its_cited_turns_and_their_replies(acme, monkeypatch, is_held):
    repo, ana = acme.scope("repo", "project", trusts_agents=True), acme.token()
    for name, rule in zip("cd", RULES, strict=True):
        say(ana, rule, name=name)
        say(ana, "Duly noted.", "assistant", name=name)
        ana.store(rule, scope="repo", source=cite(name, 1))
    say(ana, "What is the capital of Peru?")
    if is_held:
        legal_holds.place_hold(acme.operator, repo, reason="Matter 12")
    assert erase.erase_scope(acme.operator, repo).counts["turns"] == 4
    assert (texts(ana), acme.tenant.scopes.filter(name="repo").exists()) == (
        ["What is the capital of Peru?"],
        False,
    )
    kept = {"facts_erasure"} if is_held else set()
    assert tables_holding("nightly") == tables_holding("Duly") == kept
    assert_unbroken(acme)
