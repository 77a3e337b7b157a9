from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.errors import Stale
from facts.actions import lifetime
from facts.actions.remember import remember
from facts.drafts import Draft
from facts.review import review
from tests.world import codes, ok

MEETS = "The team meets on Tuesdays."
STEPS = {"text": "Releasing a new version", "steps": ["Run the tests", "Tag the commit"]}
STATED = {"origin": "stated", "source": {"run": "r"}}


@pytest.fixture
def ana(acme):
    acme.scope("team")
    return acme.token()


def approved(acme, ana, text=MEETS, **fields):
    return ok(acme.decide(ana.propose(text, scope="team", **fields), "rita"))["fact"]["id"]


def test_group_fact_is_recalled_only_once_approved(acme, ana):
    proposal = ana.propose(MEETS, scope="team")
    assert ana.recall("When does the team meet?") == []
    assert [p["text"] for p in ok(acme.app.get("/proposals?user=rita"))["results"]] == [MEETS]
    fact = ok(acme.decide(proposal, "rita"))["fact"]["id"]
    assert ana.recall("When does the team meet?") == [MEETS]
    settled = ok(ana.get(f"/proposals/{proposal}"))
    assert (settled["status"], settled["fact_id"], settled["text"]) == ("approved", fact, "")


def test_only_its_deciders_decide(acme, ana):
    shared = ana.propose(MEETS, scope="team")
    personal = ana.propose("Always answer briefly.", standing_order=True)
    assert acme.decide(shared, "ana").status_code == 404
    assert acme.decide(personal, "rita").status_code == 404
    assert acme.decide(shared, "nobody").status_code == 404


def test_nobody_approves_their_own_unless_the_scope_allows_it(acme, ana):
    proposal = acme.token("rita").propose(MEETS, scope="team")
    assert ok(acme.app.get("/proposals?user=rita"))["results"] == []
    assert acme.decide(proposal, "rita").status_code == 403
    acme.scope("team", allows_self_approval=True)
    assert acme.decide(proposal, "rita").status_code == 200


def test_rejection_erases_the_text_and_ends_the_dispute(acme, ana):
    old = ana.store("Works from Lisbon.")
    ok(acme.decide(ana.propose("Works from Oslo."), "ana", "reject"))
    assert acme.tenant.proposals.get().text == ""
    assert not ok(ana.get(f"/facts/{old}"))["disputed"]


def test_second_decision_is_told_that_it_is_settled(acme, ana):
    proposal = ana.propose(MEETS, scope="team")
    ok(acme.decide(proposal, "rita", "reject"))
    response = acme.decide(proposal, "rita")
    assert (response.status_code, ana.texts()) == (409, [])
    assert "rejected" in response.json()["detail"]


@pytest.mark.parametrize(
    ("keep_both", "expected"),
    [(False, ["Works from Oslo."]), (True, ["Works from Lisbon.", "Works from Oslo."])],
)
def test_person_settles_a_contradiction(acme, ana, keep_both, expected):
    old = ana.store("Works from Lisbon.")
    ok(acme.decide(ana.propose("Works from Oslo."), "ana", keep_both=keep_both))
    assert ana.texts() == expected
    assert not ok(ana.get(f"/facts/{old}"))["disputed"]


def test_agents_change_to_a_persons_fact_is_held(acme, ana):
    written = remember(acme.actor(), Draft("Works from Lisbon.", agent=acme.agent("helper"))).fact
    reply = ana.remember("Works from Oslo.", replaces=str(written.pk))
    assert (codes(reply), ana.texts()) == (["protected_fact"], ["Works from Lisbon."])


def test_approval_of_a_change_to_a_fact_that_has_since_changed_is_stale(acme, ana):
    person = acme.actor()
    fact = remember(person, Draft("Works from Lisbon.", agent=acme.agent("helper"))).fact
    proposal = ana.propose("Works from Oslo.", replaces=str(fact.pk))
    remember(person, replace(Draft.changing(fact), text="Works from Porto."))
    assert (acme.decide(proposal, "ana").status_code, ana.texts()) == (409, ["Works from Porto."])
    assert acme.decide(proposal, "ana", version=2).status_code == 200


@pytest.mark.parametrize("fields", [{}, {"topic": "meeting-day"}])
def test_approval_never_overwrites_a_fact_that_the_reviewer_has_not_seen(acme, ana, fields):
    acme.scope("team", members={"ana": "writer", "ben": "writer", "rita": "reviewer"})
    later = acme.token("ben").propose("The team meets on Fridays.", scope="team", **fields)
    approved(acme, ana, **fields)
    assert (acme.decide(later, "rita").status_code, ana.texts()) == (409, [MEETS])
    ok(acme.decide(later, "rita", version=2))
    assert ana.texts() == ["The team meets on Fridays."]


def test_gate_and_rights_are_checked_again_at_approval(acme, ana):
    proposal = ana.propose(MEETS, scope="team")
    ok(acme.app.put("/policy", {"blocked_terms": ["Tuesday"]}))
    assert codes(acme.decide(proposal, "rita").json()) == ["blocked_term"]
    ok(acme.app.put("/policy", {"blocked_terms": []}))
    acme.scope("team", members={"rita": "manager"})
    assert codes(acme.decide(proposal, "rita").json()) == ["scope_not_writable"]
    assert not acme.tenant.facts.exists()


def test_nothing_is_approved_for_a_paused_person(acme, ana):
    proposal = ana.propose("Always answer briefly.", standing_order=True)
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "read_only"}))
    assert codes(acme.decide(proposal, "ana").json()) == ["paused"]


def test_reviewers_own_wording_passes_the_gate(acme, ana):
    proposal, rita = ana.propose(MEETS, scope="team"), acme.actor("rita")
    card = "Card " + "4111 " + "1111 " * 3
    assert review.approve(rita, proposal, version=1, text=card).result == "refused"
    with pytest.raises(Stale):
        review.approve(rita, proposal, version=7)
    review.approve(rita, proposal, version=1, text="The team meets on Wednesdays.")
    assert ana.texts() == ["The team meets on Wednesdays."]


def test_flood_is_merged_and_capped(acme, ana):
    ok(acme.app.put("/policy", {"proposal_cap": 2}))
    assert ana.propose(MEETS, scope="team") == ana.propose(MEETS, scope="team")
    ana.propose("The team writes its docs in Markdown.", scope="team")
    assert codes(ana.remember("The team likes tables.", scope="team")) == ["queue_full"]


def test_lapsed_proposal_is_gone_but_its_dispute_stays(acme, ana, time_machine):
    old = ana.store("Works from Lisbon.")
    proposal = ana.propose("Works from Oslo.")
    time_machine.move_to(timezone.now() + timedelta(days=15))
    ana = acme.token()
    assert b"Oslo" not in ana.get(f"/proposals/{proposal}").content
    assert acme.decide(proposal, "ana").status_code == 409
    assert ok(ana.get(f"/facts/{old}"))["disputed"]


def test_agent_cannot_retire_an_approved_shared_fact_alone(acme, ana):
    response = ana.delete(f"/facts/{approved(acme, ana)}")
    assert (response.status_code, ana.texts()) == (202, [MEETS])
    ok(acme.decide(response.json()["proposal"]["id"], "rita"))
    assert ana.texts() == []


def test_scope_holds_five_standing_orders(acme, ana):
    orders = [
        "Use metric units.",
        "Cite sources.",
        "Avoid emoji.",
        "Sign off with the date.",
        "Show code first.",
    ]
    for number, order in enumerate(orders):
        ok(acme.decide(ana.propose(order, standing_order=True, topic=f"t{number}"), "ana"))
    assert codes(ana.remember("Number all lists.", standing_order=True, topic="t6")) == ["full"]


class TestProcedures:
    @pytest.fixture
    def procedure(self, acme, ana):
        held = ana.post("/procedures", STEPS | STATED).json()
        assert "procedure" in codes(held)
        return ok(acme.decide(held["proposal"]["id"], "ana"))["fact"]["id"]

    def test_is_recalled_by_task_apart_from_facts(self, ana, procedure):
        recalled = ok(ana.post("/recall", {"query": "Help me release a new version"}))
        assert (recalled["facts"], ana.texts()) == ([], [])
        assert recalled["procedures"][0]["steps"] == STEPS["steps"]
        assert "2. Tag the commit" in recalled["prompt"]

    def test_steps_pass_the_gate(self, ana):
        steps = {"steps": ["Pay with " + "4111 " + "1111 " * 3]}
        assert codes(ana.post("/procedures", STEPS | STATED | steps).json()) == ["secret"]

    def test_is_not_replaced_by_a_fact_or_left_without_steps(self, ana, procedure):
        assert ana.remember("Plays the cello.", replaces=procedure)["status"] == 400
        assert ana.patch(f"/procedures/{procedure}", {"steps": ["\u200b"]}).status_code == 400

    def test_change_is_held_then_versioned(self, acme, ana, procedure):
        held = ana.patch(
            f"/procedures/{procedure}", {"pitfalls": ["The changelog is easy to miss"]}
        )
        ok(acme.decide(held.json()["proposal"]["id"], "ana"))
        versions = ok(ana.get(f"/procedures/{procedure}/history"))["results"]
        assert [len(version["pitfalls"]) for version in versions] == [1, 0]

    def test_one_that_keeps_failing_goes_back_to_review(self, acme, ana, procedure):
        for success in (False, False, True, False, False):
            ok(ana.post(f"/procedures/{procedure}/outcomes", {"success": success}))
        assert ok(ana.get(f"/procedures/{procedure}"))["failures"] == 4
        ok(ana.post(f"/procedures/{procedure}/outcomes", {"success": False}))
        assert ana.get(f"/procedures/{procedure}").status_code == 404
        [waiting] = ok(acme.app.get("/proposals?user=ana"))["results"]
        assert codes(waiting) == ["keeps_failing"]
        assert ok(acme.decide(waiting["id"], "ana"))["fact"]["id"] == procedure
        assert ana.get(f"/procedures/{procedure}").status_code == 200


def test_decision_with_an_idempotency_key_can_follow_a_stale_one(acme, ana):
    acme.scope("team", members={"ana": "writer", "ben": "writer", "rita": "reviewer"})
    later = acme.token("ben").propose("The team meets on Fridays.", scope="team", topic="day")
    approved(acme, ana, topic="day")
    for version, status in ((1, 409), (2, 200)):
        body = {"user": "rita", "decision": "approve", "version": version}
        key = {"Idempotency-Key": f"try-{version}"}
        assert acme.app.post(f"/proposals/{later}/decision", body, **key).status_code == status


def test_slow_write_does_not_replace_a_newer_proposal(acme, ana):
    for text, turn in ((MEETS, 5), ("The team meets on Fridays.", 3)):
        ana.remember(text, scope="team", topic="day", source={"conversation": "c", "turn": turn})
    assert [p["text"] for p in ok(acme.app.get("/proposals?user=rita"))["results"]] == [MEETS]


def test_agent_settles_a_dispute_after_its_proposal_lapsed(acme, ana, time_machine):
    old = ana.store("Works from Lisbon.")
    ana.propose("Works from Oslo.")
    time_machine.move_to(timezone.now() + timedelta(days=15))
    ana = acme.token()
    ana.store("Works from Oslo.", coexists_with=[old])
    assert not ok(ana.get(f"/facts/{old}"))["disputed"]


def test_question_does_not_quote_a_fact_that_was_closed_to_the_agent(acme, ana):
    acme.agent("sales")
    sales, fact = acme.token(agent="sales"), ana.store("Works from Lisbon.")
    lifetime.adjust(acme.actor(), fact, all_agents=True)
    proposal = sales.propose("Works from Oslo.", replaces=fact)
    lifetime.adjust(acme.actor(), fact, all_agents=False)
    assert b"Lisbon" not in sales.get(f"/proposals/{proposal}").content


def test_agent_does_not_move_an_expiry_that_the_person_chose(acme, ana):
    fact, far = ana.store("Plays the cello."), (timezone.now() + timedelta(days=700)).isoformat()
    soon = lifetime.adjust(acme.actor(), fact, expires_at=timezone.now() + timedelta(days=3))
    ana.remember("Plays the cello.", expires_at=far)
    assert ana.patch(f"/facts/{fact}", {"expires_at": far}).status_code == 202
    assert acme.tenant.facts.get().expires_at == soon.expires_at
