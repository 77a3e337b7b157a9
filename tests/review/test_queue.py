from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.actions import scopes
from facts.models import ProposalStatus
from tests.world import ok

DOCS, TESTS = "The docs are written in Markdown.", "The tests run with pytest."
MONDAY, THURSDAY = "The team meets on Mondays.", "The team meets on Thursdays."


def test_queue_is_oldest_first_and_says_what_approval_means(desk):
    desk.propose(DOCS)
    desk.propose(TESTS, "team")
    page = desk.see(desk.ravi, "home")
    assert page.index(DOCS) < page.index(TESTS)
    assert "2 proposals are waiting" in page
    assert "Why it was held Many people&#x27;s assistants will use it." in page
    assert "Who will receive it 3 people, through helper" in page
    assert ", in 14 days" in page


def test_queue_holds_only_what_the_reviewer_can_decide(desk, acme, time_machine):
    acme.scope("secret", members={"ana": "writer"})
    desk.propose("The office is in Leeds.", "secret")
    acme.token("ravi").propose("Always answer in short paragraphs.", standing_order=True)
    acme.token("ravi").propose(MONDAY, scope="team")
    desk.propose(DOCS, expires_at=(timezone.now() + timedelta(minutes=1)).isoformat())
    time_machine.move_to(timezone.now() + timedelta(minutes=2))
    page = desk.see(desk.ravi, "home")
    assert "Nothing is waiting" in page
    assert "1 proposal came from you, so another reviewer must decide it" in page


def test_own_and_personal_proposals_cannot_be_approved_by_naming_them(desk, acme):
    ravi = acme.token("ravi")
    personal = ravi.propose("Always answer in short paragraphs.", standing_order=True)
    own = ravi.propose(MONDAY, scope="team")
    page = desk.send(desk.ravi, "approve", **desk.tickets(personal, own))
    assert "2 proposals are no longer waiting for you" in page
    assert desk.waiting().count() == 2


def test_another_tenants_reviewer_decides_nothing(desk, globex):
    globex.scope("team")
    tickets = desk.tickets(desk.propose(DOCS))
    rita = globex.portal("rita")
    assert DOCS not in desk.send(rita, "reject", **tickets)
    desk.send(rita, "approve", **tickets)
    desk.send(rita, "reject", reason="", **tickets)
    assert desk.waiting().count() == 1


def test_reviewer_sees_the_quote_and_never_the_conversation(desk):
    said = f"Between meetings today. {MONDAY}"
    ok(desk.ana.post("/conversations/plans-for-oslo/turns", {"role": "user", "text": said}))
    source = {"conversation": "plans-for-oslo", "turn": 1, "quote": MONDAY}
    proposal = desk.propose(MONDAY, "team", source=source)
    pages = [desk.ravi.get(reverse("review:home")).text, desk.see(desk.ravi, "edit", proposal)]
    assert all("checked against the conversation" in page for page in pages)
    fact = desk.approved(proposal)
    pages += [desk.see(desk.rita, "fact", fact.pk), desk.see(desk.rita, "decided")]
    assert not any("plans-for-oslo" in page or "Between meetings" in page for page in pages)


def test_markup_stays_text_and_invisible_characters_show(desk):
    proposal = desk.propose(DOCS)
    desk.waiting().update(text="<b>Bold</b>", quote="one\u200btwo")
    page = desk.ravi.get(reverse("review:edit", args=[proposal])).text
    assert "<b>" not in page
    assert "U+200B" in page


def test_approved_fact_is_recalled_and_listed_as_decided(desk):
    page = desk.send(desk.ravi, "approve", **desk.tickets(desk.propose(DOCS)))
    assert "Approved 1 proposal." in page
    assert desk.ana.recall("What are the docs written in?") == [DOCS]
    fact = desk.world.tenant.facts.get()
    desk.send(desk.rita, "correct", fact.pk, text=TESTS, version=fact.version)
    assert f"{DOCS} repo helper, for ana Decided by ravi" in desk.see(desk.rita, "decided")


def test_rejection_is_confirmed_erases_the_words_and_keeps_the_reason(desk):
    tickets = desk.tickets(desk.propose(DOCS))
    assert "Reject this proposal?" in desk.send(desk.ravi, "reject", **tickets)
    assert desk.waiting().exists()
    desk.send(desk.ravi, "reject", reason="We moved on from that.", **tickets)
    decided = desk.see(desk.rita, "decided")
    assert "We moved on from that." in decided
    assert DOCS not in decided
    assert "Nothing matches" in desk.see(desk.rita, "decided", status="approved")


def test_reason_that_holds_a_secret_rejects_nothing(desk):
    reason = "The card is " + " ".join(["4111", *["1111"] * 3])
    page = desk.send(desk.ravi, "reject", reason=reason, **desk.tickets(desk.propose(DOCS)))
    assert "Leave it out" in page
    assert desk.waiting().exists()


def test_edit_and_approve_keeps_the_reviewers_words(desk):
    desk.send(desk.ravi, "edit", desk.propose(DOCS), text=TESTS, version=1)
    assert desk.ana.texts() == [TESTS]


def test_edit_passes_the_gate_and_keeps_what_was_typed(desk):
    typed = "The company card is " + " ".join(["4111", *["1111"] * 3])
    page = desk.send(desk.ravi, "edit", desk.propose(DOCS), text=typed, version=1)
    assert "These are never kept" in page
    assert typed in page
    assert desk.waiting().get().text == DOCS


def test_procedure_is_edited_line_by_line(desk):
    proposal = desk.propose_procedure()
    assert "Procedure Releasing the app Tag it Publish it" in desk.see(desk.ravi, "home")
    form = {"text": "Releasing the app", "version": 1}
    assert "at most 20 lines" in desk.send(desk.ravi, "edit", proposal, steps="a\n" * 21, **form)
    desk.send(desk.ravi, "edit", proposal, steps="Tag it\r\n\r\nAnnounce it", **form)
    assert desk.world.tenant.facts.get().steps == ["Tag it", "Announce it"]


def test_change_shows_old_beside_new(desk):
    desk.propose(THURSDAY, replaces=str(desk.keep(MONDAY).pk))
    page = desk.see(desk.ravi, "home", kind="change")
    assert "Now The team meets on removed: Mondays" in page
    assert "Proposed The team meets on added: Thursdays" in page


@pytest.mark.parametrize(
    ("keep_both", "kept"), [("false", {THURSDAY}), ("true", {MONDAY, THURSDAY})]
)
def test_contradiction_needs_a_choice(desk, keep_both, kept):
    desk.keep(MONDAY)
    tickets = desk.tickets(desk.propose(THURSDAY))
    assert "1 contradiction is still waiting" in desk.send(desk.ravi, "approve", **tickets)
    desk.send(desk.ravi, "approve", keep_both=keep_both, **tickets)
    assert set(desk.ana.texts()) == kept


def test_retirement_is_approved(desk):
    ok(desk.ana.delete(f"/facts/{desk.keep(DOCS).pk}"))
    assert "Who will lose it" in desk.see(desk.ravi, "home", kind="retirement")
    desk.send(desk.ravi, "approve", **desk.tickets(desk.waiting().get().pk))
    assert desk.ana.texts() == []


def test_standing_order_says_that_it_always_applies(desk):
    desk.propose("Always answer in short paragraphs.", standing_order=True)
    assert "With every recall" in desk.see(desk.ravi, "home", kind="standing_order")


def test_failing_procedure_is_put_back_in_use(desk):
    procedure = desk.failing_procedure()
    assert "Failures: 3" in desk.see(desk.ravi, "home", kind="failing")
    desk.send(desk.ravi, "approve", **desk.tickets(desk.waiting().get().pk))
    procedure.refresh_from_db()
    assert procedure.is_live


def test_second_reviewer_is_told_that_the_first_decision_stands(desk):
    proposal = desk.propose(DOCS)
    tickets = desk.tickets(proposal)
    desk.send(desk.rita, "approve", **tickets)
    told = "1 proposal had already been approved. That decision stands."
    assert told in desk.send(desk.ravi, "reject", reason="", **tickets)
    assert told in desk.send(desk.ravi, "edit", proposal, text=TESTS, version=1)
    assert desk.ana.texts() == [DOCS]


def test_fact_changed_meanwhile_is_not_overwritten(desk):
    fact = desk.keep(MONDAY)
    proposal = desk.propose(THURSDAY, replaces=str(fact.pk))
    tickets = desk.tickets(proposal)
    friday = "The team meets on Fridays."
    desk.send(desk.rita, "correct", fact.pk, text=friday, version=fact.version)
    page = desk.send(desk.ravi, "approve", **tickets)
    assert "changed after you saw it" in page
    assert "removed: Fridays" in page
    assert "changed after you saw it" in desk.send(
        desk.ravi, "edit", proposal, text=DOCS, version=1
    )
    assert desk.ana.texts() == [friday]


def test_proposer_who_lost_the_right_to_write_is_not_approved(desk, acme):
    tickets = desk.tickets(desk.propose(DOCS))
    scopes.set_role(acme.operator, desk.repo, acme.person("ana"), scopes.Role.READER)
    assert "not allowed to write here" in desk.send(desk.ravi, "approve", **tickets)
    assert not acme.tenant.facts.exists()


def test_several_at_once_reports_each_fate(desk):
    first, second = desk.propose(DOCS), desk.propose(TESTS)
    tickets = desk.tickets(first, second)
    desk.send(desk.rita, "reject", reason="", **desk.tickets(first))
    page = desk.send(desk.ravi, "approve", **tickets)
    assert "Approved 1 proposal." in page
    assert "1 proposal had already been rejected" in page
    assert desk.ana.texts() == [TESTS]


def test_flood_is_cleared_at_once_sparing_others_and_latecomers(desk, acme):
    ok(acme.app.put("/policy", {"proposal_cap": 40}))
    for number in range(30):
        desk.propose(f"The team likes meeting room {number}.", "team")
    desk.propose(DOCS)
    offer = desk.ravi.get(reverse("review:clear"), {"scope": desk.team.pk})
    desk.propose(MONDAY, "team")
    page = desk.send(desk.ravi, "reject", reason="Flood", **offer.context["form"].initial)
    assert "Rejected 30 proposals" in page
    assert set(desk.waiting().values_list("text", flat=True)) == {DOCS, MONDAY}
    assert acme.tenant.proposals.filter(status=ProposalStatus.REJECTED).count() == 30


@pytest.mark.parametrize("query", [{"scope": "nonsense"}, {"kind": "odd"}, {"agent": "\0"}])
def test_filter_that_is_not_understood_matches_nothing(desk, query):
    desk.propose(DOCS)
    assert DOCS not in desk.see(desk.ravi, "home", **query)
    assert "nothing to reject" in desk.see(desk.ravi, "clear", **query)


@pytest.mark.parametrize("given", ["", "x", "0" * 32 + ":" + "9" * 30, "a:1 " * 1001])
def test_bad_selection_is_explained(desk, given):
    page = desk.ravi.post(reverse("review:approve"), {"proposals": given}, follow=True)
    assert 'role="alert"' in page.text
