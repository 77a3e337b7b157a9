import re
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.portal.household import BRIEF, SPANISH, at, words

LISBON, OSLO = "Works from Lisbon.", "Works from Oslo."


def answer(client, proposal, decision, version=1):
    body = {"decision": decision, "version": version}
    return words(client.post(at("decide", proposal), body, follow=True))


@pytest.mark.parametrize(("decision", "kept"), [("approve", [BRIEF]), ("reject", [])])
def test_a_suggestion_is_settled_in_one_click(agent, ana, decision, kept):
    proposal = agent.propose(BRIEF, standing_order=True)
    assert "1 question is waiting" in words(ana.get(at("home")))
    assert BRIEF in words(ana.get(at("waiting")))
    assert "Nothing is waiting" in answer(ana, proposal, decision)
    assert agent.texts() == kept


@pytest.mark.parametrize(
    ("decision", "kept"), [("approve", {OSLO}), ("reject", {LISBON}), ("keep_both", {LISBON, OSLO})]
)
def test_a_contradiction_is_one_question_with_three_answers(agent, ana, decision, kept):
    agent.store(LISBON)
    proposal = agent.propose(OSLO)
    page = ana.get(at("waiting"))
    assert "Which is right?" in words(page)
    assert page.context["waiting_count"] == 1
    assert "Nothing is waiting" in answer(ana, proposal, decision)
    assert set(agent.texts()) == kept


def test_a_suggestion_can_be_reworded(agent, ana):
    proposal = agent.propose(BRIEF, standing_order=True)
    ana.post(at("reword", proposal), {"text": "Always answer briefly.", "version": 1})
    assert agent.texts() == ["Always answer briefly."]


def test_an_answer_to_an_old_or_settled_question_is_explained(agent, ana):
    proposal = agent.propose(BRIEF, standing_order=True)
    assert "changed after you saw it" in answer(ana, proposal, "approve", version=7)
    answer(ana, proposal, "reject")
    assert "already been settled" in answer(ana, proposal, "approve")
    assert agent.texts() == []


def test_still_true_renews_a_fact(acme, agent, time_machine):
    fact = agent.store(SPANISH)
    time_machine.move_to(timezone.now() + timedelta(days=360))
    ana = acme.portal("ana")
    assert SPANISH in words(ana.get(at("waiting")))
    assert "Nothing is waiting" in words(ana.post(at("confirm", fact), follow=True))
    assert acme.tenant.facts.get().expires_at > timezone.now() + timedelta(days=300)


@pytest.mark.parametrize("view", ["confirm", "adjust", "expiry"])
def test_nobody_vouches_for_words_that_they_did_not_see(acme, agent, time_machine, view):
    fact = agent.store(LISBON, topic="home")
    time_machine.move_to(timezone.now() + timedelta(days=360))
    ana = acme.portal("ana")
    page = {"confirm": at("waiting"), "adjust": at("home"), "expiry": at("expiry", fact)}[view]
    shown = dict(re.findall(r'name="(version)" value="(\d+)"', ana.get(page).text))
    assert acme.token("ana").remember(OSLO, topic="home")["outcome"] == "updated"
    typed = {"change": "open", "expires_at": timezone.localdate() + timedelta(days=9)}
    assert "changed after" in words(ana.post(at(view, fact), shown | typed, follow=True))
    assert not acme.tenant.facts.get().vouched


def test_what_waits_for_a_reviewer_is_shown_and_not_decided_here(acme, agent, ana):
    acme.scope("team")
    proposal = agent.propose("The team meets on Tuesdays.", scope="team")
    assert "The team meets on Tuesdays. For team" in words(ana.get(at("waiting")))
    for client in (ana, acme.portal("rita")):
        body = {"decision": "approve", "version": 1}
        assert client.post(at("decide", proposal), body).status_code == 404


def test_a_rewording_that_was_overtaken_can_be_sent_again(acme, agent, ana):
    agent.propose("Answer briefly.", standing_order=True)
    proposal = acme.tenant.proposals.get()
    acme.tenant.proposals.update(version=proposal.version + 1)
    typed = {"text": "Answer in one paragraph.", "version": proposal.version}
    form = ana.post(at("reword", proposal.pk), typed).context["form"]
    ana.post(at("reword", proposal.pk), typed | {"version": form["version"].value()})
    assert agent.texts() == [typed["text"]]
