"""A large person or scope is erased in steps, and is out of reach from the first."""

from contextlib import suppress

import pytest
from django.utils import timezone

from audit import chain, checkpoints
from facts import tasks
from facts.erasure import compaction, deleting, erase, legal_holds, wholes
from facts.models import Fact, Unfinished
from oversight.access import verification
from tests.conversations.talk import learn, say, search, texts
from tests.facts.test_copies import LONDON, NURSE, cite
from tests.leftovers import tables_holding
from tests.restores import lost_to_a_restore
from tests.world import assert_unbroken, codes, ok

MEMORY, PERSON = {"user": "ana", "agent": "helper"}, {"user": "ana"}
RECEIPT = "/compliance/erasures/{}"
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


def verified(world):
    assert verification.verify(world.tenant.pk, checkpoints.keyring()).problems == []


@pytest.mark.parametrize("erasing", [erase.erase_memory, erase.erase_person])
def test_after_a_crash_it_is_hidden_until_a_task_finishes_it(acme, ana, monkeypatch, erasing):
    cleo = acme.staff("cleo", compliance=True)
    assert "London" in acme.portal().get("/portal/").text
    crashing(monkeypatch, lambda: erasing(acme.operator, acme.person("ana")))
    receipt, ana, portal = acme.tenant.erasures.get(), acme.token(), acme.portal()
    for page in ("", "facts/stopped", "conversations", "data/download.json"):
        assert b"London" not in portal.get(f"/portal/{page}").getvalue()
    assert not acme.tenant.facts.exists()
    assert not Fact.history.exists()
    assert "Rows that are still to be deleted" in cleo.get(RECEIPT.format(receipt.pk)).text
    verified(acme)
    say(ana, "Hello again", name="d")
    assert (ana.texts(), search(ana, "London"), receipt.progress) == ([], [], 0)
    assert "London" not in ana.get("/conversations/d").text + ana.get("/runs/r").text
    tasks.finish_erasures()
    assert (receipt.progress, tables_holding("London")) == (100, set())
    assert texts(ana, "d") == ["Hello again"]
    verified(acme)


def test_an_erased_person_loses_their_id_and_all_access_at_once(acme, ana, monkeypatch):
    acme.scope("team")
    portal, old = acme.portal(), acme.person("ana")
    crashing(monkeypatch, lambda: erase.erase_person(acme.operator, old))
    assert ana.get("/facts").status_code == 401
    assert portal.get("/portal/").status_code != 200
    assert not acme.tenant.people.filter(external_id="ana").exists()
    acme.token().store("Keeps bees.")
    tasks.finish_erasures()
    assert acme.token().texts() == ["Keeps bees."]
    assert not acme.tenant.people.filter(pk=old.pk).exists()


def test_erased_memory_is_not_written_back_halfway(acme, ana, monkeypatch):
    say(ana, "I keep bees.", name="e")
    ana.store("Drives a van.", topic="vehicle")
    crashing(monkeypatch, lambda: erase.erase_memory(acme.operator, acme.person("ana")))
    assert ana.remember("Keeps bees.", source=cite("e", 1))["outcome"] == "refused"
    assert codes(ana.remember(NURSE)) == ["erased"]
    say(ana, "I live in London.", name="new")
    ana.store(LONDON, source=cite("new", 1))
    ana.store("Rides a tandem.", topic="vehicle")
    tasks.finish_erasures()
    assert sorted(ana.texts()) == [LONDON, "Rides a tandem."]


@pytest.mark.parametrize("is_tenant", [False, True])
def test_a_second_erasure_takes_what_the_first_has_hidden(acme, ana, monkeypatch, is_tenant):
    crashing(monkeypatch, lambda: erase.erase_memory(acme.operator, acme.person("ana")))
    monkeypatch.setattr(wholes, "STEP", dict.fromkeys(wholes.STEP, 100))
    if is_tenant:
        erase.erase_tenant(acme.operator)
    else:
        erase.erase_person(acme.operator, acme.person("ana"))
    assert tables_holding("London") == set()
    tasks.finish_erasures()
    assert not Unfinished.across_tenants.exists()
    verified(acme)


def test_a_backup_taken_halfway_is_finished_after_its_restore(acme, ana, monkeypatch):
    crashing(monkeypatch, lambda: erase.erase_memory(acme.operator, acme.person("ana")))
    with lost_to_a_restore():
        tasks.finish_erasures()
    assert (ana.texts(), search(ana, "London")) == ([], [])
    tasks.finish_erasures()
    assert tables_holding("London") == set()
    verified(acme)


def test_a_hold_placed_halfway_keeps_what_is_said_from_then_on(acme, ana, monkeypatch):
    crashing(monkeypatch, lambda: erase.erase_memory(acme.operator, acme.person("ana")))
    legal_holds.place_hold(acme.operator, acme.person("ana"), reason="Matter 12")
    say(ana, "Hello again", name="d")
    tasks.finish_erasures()
    assert (texts(ana, "d"), tables_holding("London")) == (["Hello again"], {"facts_heldpart"})


def test_the_receipt_does_not_say_halfway_that_the_bytes_are_gone(acme, ana, monkeypatch):
    crashing(monkeypatch, lambda: erase.erase_memory(acme.operator, acme.person("ana")))
    before = acme.tenant.erasures.get().scrubbed_at
    compaction.scrub_files()
    assert acme.tenant.erasures.get().scrubbed_at == before


def test_verification_notices_a_fact_that_is_hidden_with_no_erasure(acme, ana):
    deleting.hide(acme.tenant.facts.all())
    with pytest.raises(AssertionError, match="removed with no event"):
        verified(acme)


def test_after_a_crash_a_scope_is_closed_and_its_name_is_free(acme, monkeypatch):
    repo, ana = acme.scope("repo", "project", trusts_agents=True), acme.token()
    for name, rule in zip("cd", RULES, strict=True):
        say(ana, rule, name=name)
        ana.store(rule, scope="repo", source=cite(name, 1))
    crashing(monkeypatch, lambda: erase.erase_scope(acme.operator, repo))
    assert (ana.texts(), search(ana, "nightly")) == ([], [])
    assert b"nightly" not in acme.portal().get("/portal/data/download.json").getvalue()
    assert [scope["name"] for scope in ok(ana.get("/scopes"))["results"]] == ["personal"]
    acme.scope("repo", "project", trusts_agents=True)
    ana.store("Releases are on Fridays.", scope="repo")
    tasks.finish_erasures()
    assert (ana.texts(), tables_holding("nightly")) == (["Releases are on Fridays."], set())
    verified(acme)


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
    kept = {"facts_heldpart"} if is_held else set()
    assert tables_holding("nightly") == tables_holding("Duly") == kept
    assert_unbroken(acme)
