import json
from dataclasses import replace

import pytest
from django.urls import reverse

from facts.actions import lifetime
from facts.actions.remember import remember
from facts.drafts import Draft, Result
from facts.reader import Reader
from facts.review import review
from facts.tasks import rescan_facts
from sentences.concerns import Concern, Finding
from tests.imports.running import run
from tests.leftovers import tables_holding
from tests.officers import SEATS, downloaded
from tests.world import codes, ok

PEANUTS, DIABETES = "Has a severe peanut allergy.", "Has type 2 diabetes."
MUSLIM = "Is a practising Muslim."


@pytest.fixture
def ana(acme):
    ok(acme.app.put("/policy", {"consent_categories": ["health"]}))
    return acme.token("ana")


@pytest.fixture
def doubted(monkeypatch):
    """Whatever the model makes of it, the gate is unsure whether SEATS is about health."""
    judge = Reader.judge

    def unsure(self, text):
        judged = judge(self, text)
        doubt = (Finding(Concern.HEALTH, clear=False),)
        return replace(judged, findings=doubt) if text == SEATS else judged

    monkeypatch.setattr(Reader, "judge", unsure)


def agree(world, token, text):
    return ok(world.decide(token.propose(text), "ana", consent=True))["fact"]["id"]


def listed(world):
    return [
        (c["category"], c["fact_id"]) for c in ok(world.app.get("/consents?user=ana"))["results"]
    ]


def test_a_fact_waits_for_consent_that_names_its_category(acme, ana):
    reply = ana.remember(PEANUTS)
    proposal = reply["proposal"]
    assert (codes(reply), proposal["consent_categories"]) == (["consent_health"], ["health"])
    assert "health" in proposal["question"]
    for fields in ({}, {"consent": False}):
        assert (
            acme.decide(proposal["id"], "ana", **fields).json()["errors"][0]["field"] == "consent"
        )
    assert ana.texts() == []
    fact = ok(acme.decide(proposal["id"], "ana", consent=True))["fact"]["id"]
    assert (ana.texts(), listed(acme)) == ([PEANUTS], [("health", fact)])
    given = acme.events("consent.given").get()
    assert (str(given.target), given.person, given.via) == (fact, acme.person("ana").pk, "app")
    assert [each["category"] for each in downloaded(acme.actor("ana"))["consents"]] == ["health"]
    assert ana.remember(PEANUTS)["outcome"] == "unchanged"


def test_one_consent_opens_no_other_fact_category_or_scope(acme, ana):
    acme.scope("team")
    agree(acme, ana, PEANUTS)
    assert codes(ana.remember(DIABETES, origin="confirmed")) == ["consent_health"]
    assert ana.remember(MUSLIM)["outcome"] == "refused"
    assert codes(ana.remember(DIABETES, scope="team")) == ["health"]
    assert acme.token("ana", autonomous=True).remember(DIABETES)["outcome"] == "refused"


def test_withdrawal_erases_those_facts_and_leaves_no_word_of_the_category(acme, ana):
    ana.store(SEATS)
    agree(acme, ana, PEANUTS)
    lifetime.stop_using(acme.actor("ana"), agree(acme, ana, DIABETES))
    ana.propose("Takes medication for asthma.")
    ok(acme.app.post("/people/deactivate", {"user": "ana"}))
    withdrawal = {"user": "ana", "category": "health"}
    counts = ok(acme.app.post("/consents/withdraw", withdrawal))["counts"]
    assert (counts["facts"], counts["proposals"]) == (2, 3)  # Two were approved, and one waited.
    assert ([fact.text for fact in acme.tenant.facts.all()], listed(acme)) == ([SEATS], [])
    assert acme.events("consent.withdrawn").count() == 1
    events = acme.tenant.chain.events.filter(subject=acme.person("ana").pk)
    left = json.dumps([[event.body() for event in events], downloaded(acme.actor("ana"))])
    assert "health" not in left
    assert "asthma" not in left
    assert acme.app.post("/consents/withdraw", withdrawal).status_code == 404


def test_a_withdrawal_erases_what_only_waits_for_consent(acme, ana):
    ana.propose(PEANUTS)
    ana.propose(DIABETES)
    receipt = ok(acme.app.post("/consents/withdraw", {"user": "ana", "category": "health"}))
    assert ok(acme.app.get(f"/erasures/{receipt['id']}"))["counts"] == {"proposals": 2}
    assert tables_holding("peanut") == tables_holding("diabetes") == set()


def test_a_doubtful_fact_needs_the_same_question(acme, ana, doubted):
    reply = ana.remember(SEATS)
    assert codes(reply) == ["consent_health"]
    assert acme.decide(reply["proposal"]["id"], "ana").status_code == 400


def test_a_yes_to_a_neutral_question_is_not_consent(acme, doubted):
    proposal = acme.token("ana").propose(SEATS)
    ok(acme.app.put("/policy", {"consent_categories": ["health"]}))
    assert acme.decide(proposal, "ana", consent=True).status_code == 409
    [asked] = ok(acme.app.get("/proposals?user=ana"))["results"]
    assert "health" in asked["question"]
    ok(acme.decide(proposal, "ana", consent=True, version=asked["version"]))
    assert len(listed(acme)) == 1


def test_rewording_a_proposal_into_the_category_is_refused(acme, ana):
    proposal = ana.propose("Always answer in short paragraphs.", standing_order=True)
    outcome = review.approve(acme.actor("ana"), proposal, version=1, text=DIABETES, consent=True)
    assert (outcome.result, ana.texts()) == (Result.REFUSED, [])


def test_a_persons_own_words_need_consent_once(acme, ana):
    person = acme.actor("ana")
    held = remember(person, Draft(PEANUTS, agent=acme.agent("helper")))
    assert held.result == Result.HELD
    fact = review.approve(person, held.proposal.pk, version=1, consent=True).fact
    assert remember(person, replace(Draft.changing(fact), text=DIABETES)).result == Result.UPDATED
    assert (ana.texts(), listed(acme)) == ([DIABETES], [("health", str(fact.pk))])
    assert "consent_health" in codes(ana.remember(PEANUTS, replaces=str(fact.pk)))


def test_a_rescan_keeps_only_what_was_agreed_to(acme, ana):
    agree(acme, ana, PEANUTS)
    ok(acme.app.put("/policy", {"consent_categories": [], "allowed_categories": ["health"]}))
    ana.store(DIABETES)
    ok(acme.app.put("/policy", {"consent_categories": ["health"], "allowed_categories": []}))
    rescan_facts()
    assert ana.texts() == [PEANUTS]
    ok(acme.app.put("/policy", {"consent_categories": []}))
    rescan_facts()
    assert ana.texts() == []


def test_a_retired_fact_is_brought_back_by_consent_and_not_called_remembered(acme):
    ok(acme.app.put("/policy", {"allowed_categories": ["health"]}))
    ana = acme.token("ana")
    fact = ana.store(PEANUTS)
    ok(acme.app.put("/policy", {"consent_categories": ["health"], "allowed_categories": []}))
    rescan_facts()
    held = lifetime.bring_back(acme.actor("ana"), fact)
    page = acme.portal("ana").get(reverse("portal:waiting")).text
    assert "Yes, remember it" in page
    assert "Remembered now" not in page
    review.approve(acme.actor("ana"), held.proposal.pk, version=1, consent=True)
    assert (ana.texts(), listed(acme)) == ([PEANUTS], [("health", str(fact))])


def test_an_imported_fact_needs_consent_whatever_was_agreed_elsewhere(acme, globex):
    for world in (globex, acme):
        ok(world.app.put("/policy", {"consent_categories": ["health"]}))
    there = globex.token("ana")
    agree(globex, there, PEANUTS)
    lifetime.stop_using(globex.actor("ana"), agree(globex, there, DIABETES))
    report = run(acme, json.dumps(downloaded(globex.actor("ana"))), user="", agent="")
    assert report == ["held consent_health versions_refused", "refused consent_health"]
    [asked] = ok(acme.app.get("/proposals?user=ana"))["results"]
    assert (asked["text"], acme.tenant.facts.count()) == (PEANUTS, 0)
    ok(acme.decide(asked["id"], "ana", consent=True))
    assert len(listed(acme)) == 1


def test_a_category_is_allowed_or_needs_consent_but_not_both(acme, ana):
    reply = acme.app.put("/policy", {"allowed_categories": ["health"]}).json()
    assert reply["errors"][0]["field"] == "consent_categories"


def test_a_person_agrees_and_withdraws_in_the_portal(acme, ana):
    portal, decide = acme.portal("ana"), reverse("portal:decide", args=[ana.propose(PEANUTS)])
    assert "about your health" in portal.get(reverse("portal:waiting")).text
    portal.post(decide, {"decision": "approve", "version": 1})
    assert ana.texts() == []
    portal.post(decide, {"decision": "approve", "version": 1, "consent": "yes"})
    assert ana.texts() == [PEANUTS]
    [consent] = portal.get(reverse("portal:data")).context["consents"]
    withdraw = reverse("portal:withdraw-consent", args=[consent.id])
    assert PEANUTS in portal.get(withdraw).text
    shown = {"confirmed": "yes", "fact": [f"{listed(acme)[0][1]}:1"]}
    agree(acme, ana, DIABETES)
    portal.post(withdraw, shown)
    assert len(ana.texts()) == 2
    shown["fact"] = [f"{fact}:1" for _category, fact in listed(acme)]
    assert "/receipts/" in portal.post(withdraw, shown)["Location"]
    assert ana.texts() == []
