"""What a person removed, confided or said in a pause is not stored, whatever a write cites."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actions import pauses
from conversations.access import CATCHING_UP
from conversations.actions import modes
from facts import tasks
from facts.actions import lifetime, remember
from facts.drafts import Draft
from facts.erasure import erase
from facts.models import Dispute, Fact
from facts.upkeep import retention
from tests.facts.test_copies import LONDON, NURSE, cite
from tests.facts.test_erase import erase_fact, say
from tests.leftovers import tables_holding
from tests.restores import lost_to_a_restore
from tests.world import codes, ok

SAID = "I work as a nurse."


def answer(api, text, **fields):
    reply = api.remember(text, **fields)
    return reply["outcome"], codes(reply)


def found(api, query):
    return [t["text"] for t in ok(api.post("/conversation-search", {"query": query}))["results"]]


def erased(world, api):
    erase_fact(world, api.store(NURSE))


def stopped(world, api):
    lifetime.stop_using(world.actor(), api.store(NURSE, source=cite("c", 1)))


def stopped_long_ago(world, api):
    stopped(world, api)
    retention.erase_retired(world.tenant, world.tenant.facts.get().retired_at + Fact.GRACE)
    assert not world.tenant.facts.exists()


def rejected(world, api):
    old = api.store("Works as a teacher.")
    lifetime.adjust(world.actor(), old, pinned=True)
    ok(world.decide(api.propose(NURSE, replaces=old, source=cite("c", 1)), "ana", "reject"))
    lifetime.stop_using(world.actor(), old)


@pytest.mark.parametrize("remove", [erased, stopped, stopped_long_ago, rejected])
@pytest.mark.parametrize("wording", [NURSE, "The user is a nurse."])
def test_a_removed_fact_needs_a_newer_turn(acme, remove, wording):
    ana = acme.token()
    say(ana, "c", SAID)
    remove(acme, ana)
    assert answer(ana, wording, source=cite("c", 1))[0] == "refused"
    assert answer(ana, wording) == ("held", ["erased"])
    assert answer(ana, LONDON) == ("stored", [])
    say(ana, "c", SAID)
    assert answer(ana, wording, source=cite("c", 2)) == ("stored", [])
    assert answer(ana, wording)[0] == "unchanged"


def test_undo_works_after_an_agent_has_cited_the_old_turn_again(acme):
    ana = acme.token()
    say(ana, "c", SAID)
    stopped(acme, ana)
    assert answer(ana, NURSE, source=cite("c", 1)) == ("refused", ["erased"])
    fact = acme.tenant.facts.get()
    lifetime.bring_back(acme.actor(), fact.pk, version=fact.version)
    assert ana.texts() == [NURSE]


def test_the_person_can_approve_a_return(acme):
    ana = acme.token()
    erased(acme, ana)
    ok(acme.decide(ana.propose(NURSE), "ana"))
    assert ana.texts() == [NURSE]


def test_an_erasure_binds_all_their_agents_and_a_stop_only_its_own(acme):
    acme.agent("sales")
    ana, sales = acme.token(), acme.token(agent="sales")
    erased(acme, ana)
    lifetime.stop_using(acme.actor(), ana.store(LONDON))
    assert [answer(sales, text)[0] for text in (NURSE, LONDON)] == ["held", "stored"]
    assert answer(acme.token("ben"), NURSE)[0] == "stored"


@pytest.mark.parametrize(
    ("gone", "another", "outcome"),
    [
        (LONDON, "Lives in Paris.", "stored"),
        ("Prefers replies in Spanish.", "Prefers replies in French.", "stored"),
        (LONDON, "Is based in London.", "held"),
        ("Has a cat named Zanzibelle.", "Zanzibelle is their elderly tabby.", "held"),
        ("Wohnt in Bremen.", "Lebt in Bremen.", "held"),
        (LONDON, "Has called east London home for years.", "held"),
        (NURSE, "Earns a living in nursing, on a children's ward.", "held"),
        ("Works as a lawyer.", "Is a practising attorney.", "held"),
        (NURSE, "Works as a teacher.", "stored"),
    ],
)
def test_only_the_same_fact_is_held(acme, gone, another, outcome):
    ana = acme.token()
    erase_fact(acme, ana.store(gone))
    assert answer(ana, another)[0] == outcome


def test_erasing_a_person_leaves_no_hashes_of_their_facts(acme):
    erased(acme, acme.token())
    ok(acme.app.post("/erasures", {"user": "ana"}))
    assert not acme.tenant.removals.exists()


@pytest.mark.parametrize("is_undone", [False, True])
def test_a_stop_and_its_undoing_outlive_a_restore(acme, is_undone):
    ana = acme.token()
    fact = ana.store(NURSE)
    with lost_to_a_restore():
        lifetime.stop_using(acme.actor(), fact)
        if is_undone:
            lifetime.bring_back(acme.actor(), fact)
    assert ana.texts() == [NURSE] * is_undone


@pytest.mark.parametrize("is_recalled", [True, False])
def test_a_personal_fact_is_not_carried_to_a_project_by_its_turn(acme, is_recalled):
    acme.scope("repo", "project")
    ana, text = acme.token(), "Uses Vim for editing."
    say(ana, "c", "I use Vim for editing.")
    ana.store(text, source=cite("c", 1), always=True)
    if is_recalled:
        assert ana.recall("Hello") == [text]
    copied = answer(ana, text, scope="repo", source=cite("c", 1))
    assert copied == ("refused", ["copied_from_other_scope"])


SOURCES = [{"run": "r"}, cite("c", 1), cite("c", 9), cite("elsewhere", 1)]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "turns",
    [["Don't remember this, but I work as a nurse."], [SAID, "Actually, forget I said that."]],
)
def test_a_confidence_is_not_learned_or_found(acme, source, turns):
    ana = acme.token()
    for text in turns:
        say(ana, "c", text)
        say(ana, "c", "I won't keep that you are a nurse.", "assistant")
    assert answer(ana, NURSE, source=source) == ("refused", ["in_confidence"])
    assert found(ana, "nurse") == []
    assert answer(ana, LONDON)[0] == "stored"
    say(ana, "d", SAID)
    assert answer(ana, NURSE, source=cite("d", 1))[0] == "stored"


def test_an_older_open_turn_does_not_undo_a_confidence(acme):
    ana = acme.token()
    say(ana, "c", SAID)
    say(ana, "d", "Please don't remember this: I'm a nurse.")
    assert answer(ana, NURSE, source=cite("c", 1)) == ("refused", ["in_confidence"])


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("mode", ["read_only", "private"])
def test_words_said_in_a_pause_are_not_learned_or_found_afterwards(acme, source, mode):
    ana = acme.token()
    pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": mode}))
    say(ana, "c", SAID)
    ok(acme.app.delete(f"/pauses/{pause['id']}"))
    assert answer(ana, NURSE, source=source)[0] == "refused"
    assert found(ana, "nurse") == []
    say(ana, "c", "I live in London.")
    assert answer(ana, NURSE, source=source)[0] == "refused"
    assert answer(ana, LONDON)[0] == "stored"


@pytest.mark.parametrize("how", ["pause", "conversation"])
def test_after_private_words_a_write_with_no_turn_must_be_shown_by_a_later_one(
    acme, time_machine, how
):
    ana = acme.token()
    say(ana, "c", "Hello")
    if how == "pause":
        pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))
        say(ana, "c", SAID)
        ok(acme.app.delete(f"/pauses/{pause['id']}"))
    else:
        modes.make_private(acme.actor(), acme.tenant.conversations.get().pk)
        say(ana, "c", SAID)
    say(ana, "d", "What is the capital of Peru?")
    assert answer(ana, NURSE) == ("refused", ["since_pause"])
    assert tables_holding("nurse") == set()
    say(ana, "d", SAID)
    assert answer(ana, NURSE) == ("stored", [])
    time_machine.move_to(timezone.now() + CATCHING_UP)
    assert answer(acme.token(), LONDON) == ("stored", [])


def test_a_sensitive_refusal_leaves_no_category_on_record(acme):
    assert codes(acme.token().remember("Has type 2 diabetes.")) == ["health"]
    assert acme.events("fact.refused").get().reason == "sensitive"
    assert tables_holding("health") == set()


def test_a_restricted_persons_proposal_goes_on_waiting(acme, time_machine):
    proposal = acme.token().propose("Always answer briefly.", standing_order=True)
    pauses.pause(acme.operator, acme.person("ana"), "private", is_restriction=True)
    time_machine.move_to(acme.tenant.proposals.get().created_at)
    for _ in range(3):
        time_machine.shift(timedelta(days=10))
        tasks.keep_up()
    assert acme.tenant.proposals.get(pk=proposal).is_waiting


def test_a_dispute_ends_when_the_fact_that_raised_it_is_erased(acme):
    acme.token().store(LONDON)
    helper = acme.tenant.agents.get()
    outcome = remember.remember(acme.actor(), Draft("Lives in Paris.", agent=helper))
    assert Dispute.objects.exists()
    erase.erase_fact(acme.actor(), outcome.fact.pk)
    assert not Dispute.objects.exists()
