import pytest
from django.utils import timezone

from facts.erasure import legal_holds
from tests.portal.household import METRIC, SPANISH, at, converse, officer, said_spanish, words

CONFIRMED = {"confirmed": "yes"}


def test_the_preview_erases_nothing_and_the_receipt_repeats_its_counts(agent, ana):
    _talk, fact = said_spanish(agent)
    preview = ana.post(at("erase-facts"), {"fact": fact})
    assert "Messages in conversations2" in words(preview)
    assert agent.texts() == [SPANISH]
    receipt = ana.post(at("erase-facts"), {"fact": fact} | CONFIRMED, follow=True)
    assert receipt.context["counts"] == preview.context["counts"]
    assert "Spanish" not in receipt.text
    assert agent.texts() == []
    assert receipt.request["PATH_INFO"] in ana.get(at("data")).text


def test_a_message_that_holds_two_erased_facts_counts_once(agent, ana):
    converse(agent, "chat", "I prefer replies in Spanish and I use metric units.")
    source = {"conversation": "chat", "turn": 1}
    chosen = {"fact": [agent.store(text, source=source) for text in (SPANISH, METRIC)]}
    preview = ana.post(at("erase-facts"), chosen)
    receipt = ana.post(at("erase-facts"), chosen | CONFIRMED, follow=True)
    assert receipt.context["counts"] == preview.context["counts"]
    assert "Facts2" in words(receipt)
    assert "Messages in conversations1" in words(receipt)


@pytest.mark.sqlite
def test_the_receipt_says_when_the_bytes_left_the_files(acme, agent, ana):
    address = ana.post(at("erase-facts"), {"fact": agent.store(SPANISH)} | CONFIRMED).url
    assert "will show when they have" in words(ana.get(address))
    acme.tenant.erasures.update(scrubbed_at=timezone.now())
    assert "left the server’s files on" in words(ana.get(address))


def test_a_legal_hold_is_stated_before_and_after_without_its_copy(acme, agent, ana):
    chosen = {"fact": agent.store(SPANISH)}
    legal_holds.place_hold(officer(acme), acme.person("ana"), reason="A court case")
    assert "A legal hold applies" in words(ana.post(at("erase-facts"), chosen))
    receipt = ana.post(at("erase-facts"), chosen | CONFIRMED, follow=True)
    assert "under a legal hold" in words(receipt)
    assert "Spanish" not in receipt.text
    assert "court" not in receipt.text


@pytest.mark.parametrize(("whose", "left"), [("", []), ("helper", [METRIC])])
def test_erasing_everything_reaches_the_chosen_assistants_only(acme, agent, ana, whose, left):
    acme.agent("planner")
    planner, bens = acme.token("ana", "planner"), acme.token("ben")
    said_spanish(agent)
    planner.store(METRIC)
    bens.store(SPANISH)
    receipt = ana.post(at("erase-everything", agent=whose), CONFIRMED, follow=True)
    assert "Conversations1" in words(receipt)
    assert (agent.texts(), planner.texts(), bens.texts()) == ([], left, [SPANISH])


def test_a_misspelt_assistant_does_not_mean_all_of_them(agent, ana):
    agent.store(SPANISH)
    ana.post(at("erase-everything", agent="helpr"), CONFIRMED)
    assert agent.texts() == [SPANISH]


@pytest.mark.parametrize(("action", "turns"), [("make-private", 0), ("erase-conversation", 1)])
def test_only_a_private_conversation_keeps_nothing_afterwards(acme, agent, ana, action, turns):
    talk, _fact = said_spanish(agent)
    preview = words(ana.get(at(action, talk)))
    assert "is erased now" in preview
    assert SPANISH in preview.partition("What stays")[2]
    assert "Messages in conversations2" in words(ana.post(at(action, talk), follow=True))
    converse(agent, "chat", "One more thing.")
    assert acme.tenant.turns.count() == turns
    assert agent.texts() == [SPANISH]


def test_going_back_to_the_preview_keeps_a_reviewer_in_their_portal(acme, agent, ana):
    acme.scope("team", members={"ana": "manager"})
    chosen = {"fact": agent.store(SPANISH)}
    ana.post(at("erase-facts"), chosen | CONFIRMED)
    assert ana.get(at("erase-facts"), chosen).url == at("home")
