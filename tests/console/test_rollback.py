from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actions.tenants import set_policy
from accounts.errors import Forbidden
from facts.actions import lifetime
from facts.actions.rollback import roll_back
from facts.tasks import rescan_facts
from imports import actions as imports
from tests.restores import lost_to_a_restore
from tests.world import ok

LISBON, OSLO, TEA, CHESS = "Lives in Lisbon.", "Lives in Oslo.", "Likes tea.", "Plays chess."


@pytest.fixture
def ana(acme):
    return acme.token()


@pytest.fixture
def undo(acme):
    def undo(since, agent="helper"):
        arguments = acme.operator, acme.tenant.agents.get(name=agent), since
        events = acme.tenant.chain.events.count()
        preview = roll_back(*arguments, preview=True)
        assert acme.tenant.chain.events.count() == events
        assert roll_back(*arguments) == preview
        return dict(preview)

    return undo


def test_what_it_added_changed_forgot_and_proposed_is_undone(acme, ana, undo):
    home, tea = ana.store(LISBON), ana.store(TEA)
    since = timezone.now()
    ana.remember(OSLO, replaces=home)
    ana.remember("Lives in Bergen.", replaces=home)
    ok(ana.delete(f"/facts/{tea}"))
    added = ana.store(CHESS)
    ana.propose("Always answer in short paragraphs.", standing_order=True)

    assert undo(since) == {"reverted": 1, "restored": 1, "retired": 1, "dropped": 1}
    assert set(ana.texts()) == {LISBON, TEA}
    assert ana.recall("Lisbon") == [LISBON]
    assert ana.recall("Bergen") != ["Lives in Bergen."]
    assert acme.tenant.proposals.get().text == ""
    assert acme.events("agent.rolled_back").get().details["counts"]["retired"] == 1
    assert undo(since) == {}
    assert lifetime.bring_back(acme.actor(), added).fact.is_live


def test_a_rollback_outlives_a_restore(acme, ana, undo):
    home = ana.store(LISBON)
    since = timezone.now()
    ana.remember(OSLO, replaces=home)
    ana.store(CHESS)
    with lost_to_a_restore():
        undo(since)
    assert ana.texts() == [LISBON]


def test_a_shortened_lifetime_neither_stops_a_rollback_nor_is_undone(acme, ana, undo):
    home = ana.store(LISBON)
    since = timezone.now()
    ana.remember(OSLO, replaces=home)
    set_policy(acme.operator, max_days=10)
    rescan_facts()
    assert undo(since) == {"reverted": 1}
    assert acme.tenant.facts.get().expires_at <= timezone.now() + timedelta(days=10)


def test_what_it_evicted_returns(acme, ana, undo):
    set_policy(acme.operator, personal_cap=1)
    ana.store(TEA)
    since = timezone.now()
    ana.store(CHESS)
    assert undo(since) == {"retired": 1, "restored": 1}
    assert ana.texts() == [TEA]


def test_an_expiry_that_it_shortened_is_put_back(acme, ana, undo):
    ana.store(TEA)
    expiry, since = acme.tenant.facts.get().expires_at, timezone.now()
    ana.remember(TEA, expires_at=(since + timedelta(minutes=1)).isoformat())
    assert acme.tenant.facts.get().expires_at < expiry
    assert undo(since) == {"reverted": 1}
    assert acme.tenant.facts.get().expires_at == expiry


def test_what_a_person_changed_or_approved_since_is_left(acme, ana, undo):
    since = timezone.now()
    lifetime.adjust(acme.actor(), ana.store(TEA), pinned=True)
    ok(acme.decide(ana.propose("Always answer briefly.", standing_order=True), "ana"))
    assert undo(since) == {"left": 1}
    assert len(ana.texts()) == 2


def test_it_goes_back_no_further_than_a_persons_change(acme, ana, undo):
    since = timezone.now()
    home = ana.store(LISBON)
    for pinned in (True, False):  # A person's change that leaves it open to the agent.
        lifetime.adjust(acme.actor(), home, pinned=pinned)
    ana.remember(OSLO, replaces=home)
    assert undo(since) == {"reverted": 1}
    assert ana.texts() == [LISBON]
    assert undo(since) == {"left": 1}


def test_other_agents_tenants_and_imports_are_untouched(acme, globex, ana, undo):
    since = timezone.now()
    acme.agent("other")
    bystanders = [acme.token(agent="other"), globex.token()]
    for token in bystanders:
        token.store(TEA)
    batch = imports.upload(acme.operator, b"text\nLikes tea.", user="ana", agent="helper")
    imports.advance(batch)
    imports.advance(imports.start(acme.operator, batch.pk))
    assert undo(since) == {}
    assert [token.texts() for token in (ana, *bystanders)] == [[TEA]] * 3


def test_rollbacks_of_two_agents_add_up(acme, ana, undo):
    acme.agent("other")
    both = {"helper": "writer", "other": "writer"}
    acme.scope("repo:x", "project", agents=both, trusts_agents=True)
    since = timezone.now()
    fact = ana.store("The service is written in Go.", scope="repo:x")
    acme.token(agent="other").remember("The service is written in Rust.", replaces=fact)
    assert undo(since) == {"left": 1}
    assert undo(since, "other") == {"reverted": 1}
    assert undo(since) == {"retired": 1}


def test_words_that_the_gate_now_refuses_do_not_return(acme, ana, undo):
    home = ana.store(LISBON)
    since = timezone.now()
    ana.remember(OSLO, replaces=home)
    set_policy(acme.operator, blocked_terms=["Lisbon"])
    assert undo(since) == {"unsafe": 1}
    assert ana.texts() == []


def test_a_fact_does_not_return_to_a_topic_that_a_person_has_filled(acme, ana, undo):
    home = ana.store(LISBON, topic="home")
    since = timezone.now()
    ok(ana.delete(f"/facts/{home}"))
    lifetime.confirm(acme.actor(), ana.store(OSLO, topic="home"))
    assert undo(since) == {"displaced": 1, "left": 1}
    assert ana.texts() == [OSLO]


def test_a_standing_order_does_not_return_as_a_sixth(acme, ana, undo):
    def approve(order):
        proposal = ana.propose(order, standing_order=True, topic=order)
        return ok(acme.decide(proposal, "ana"))["fact"]["id"]

    orders = ["Use metric units.", "Cite sources.", "Avoid emoji.", "Show code first."]
    first, *_ = map(approve, [*orders, "Sign off with the date."])
    since = timezone.now()
    ok(ana.delete(f"/facts/{first}"))
    approve("Number all lists.")
    assert undo(since) == {"displaced": 1}
    assert len(ana.texts()) == 5


def test_topics_that_it_swapped_are_swapped_back(acme, ana, undo):
    tea, chess = ana.store(TEA, topic="a"), ana.store(CHESS, topic="b")
    since = timezone.now()
    for fact, topic in ((tea, "spare"), (chess, "a"), (tea, "b")):
        ok(ana.patch(f"/facts/{fact}", {"topic": topic}))
    assert undo(since) == {"reverted": 2}
    assert dict(acme.tenant.facts.values_list("topic", "text")) == {"a": TEA, "b": CHESS}


def test_only_an_admin_rolls_back(acme):
    with pytest.raises(Forbidden):
        roll_back(acme.actor(), acme.tenant.agents.get(), timezone.now(), preview=True)
