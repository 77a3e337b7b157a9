"""What the portal and review share: authorship, stale forms, and saying what happened."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from facts.actions import lifetime
from facts.models import Dispute, Evidence
from facts.recall import feedback
from memoryadmin.pages.templatetags.pages import beside, when
from tests.pages.forms import button, notices
from tests.portal.household import BRIEF, METRIC, SPANISH, at, converse, words
from tests.review.conftest import Desk
from tests.world import ok

FRENCH = "Prefers replies in French."
DOCS, RST = "The docs are written in Markdown.", "The docs are written in reStructuredText."
LISBON, OSLO = "Works from Lisbon.", "Works from Oslo."
TUESDAYS = "The team meets on Tuesdays."


@pytest.fixture
def desk(acme):
    return Desk(acme)


def review_page(client, view, *args, **query):
    return client.get(reverse(f"review:{view}", args=args, query=query))


def test_person_is_the_author_of_their_rewording(acme):
    ana, proposal = acme.portal(), acme.token().propose(BRIEF, standing_order=True)
    button(ana.get(at("reword", proposal)), "Remember").press(ana, text="Always answer briefly.")
    assert "You wrote this yourself" in words(ana.get(at("fact", acme.tenant.facts.get().pk)))


def test_reviewer_is_the_author_of_their_edit_and_does_not_get_its_source(acme, desk):
    edit = review_page(desk.ravi, "edit", desk.propose(DOCS))
    button(edit, "Approve").press(desk.ravi, text=RST)
    fact = acme.tenant.facts.get()
    assert (fact.author, fact.agent, fact.run) == (acme.person("ravi"), None, "")
    assert fact.evidence == Evidence.WRITTEN


def test_edit_that_changes_nothing_leaves_the_proposer_as_author(acme, desk):
    button(review_page(desk.ravi, "edit", desk.propose(DOCS)), "Approve").press(desk.ravi)
    assert acme.tenant.facts.get().author == acme.person("ana")


def test_undo_gives_the_words_back_to_whoever_said_them(acme):
    ana, fact = acme.portal(), acme.token().store(SPANISH)
    corrected = button(ana.get(at("correct", fact)), "Save").press(ana, text=FRENCH)
    undone = button(corrected, "Undo").press(ana)
    assert f"{SPANISH} The assistant reports that you said so" in words(undone)


def test_undo_does_not_overwrite_a_later_correction(acme):
    ana, agent = acme.portal(), acme.token()
    path = at("correct", agent.store(SPANISH))
    undo = button(button(ana.get(path), "Save").press(ana, text=FRENCH), "Undo")
    button(ana.get(path), "Save").press(ana, text="Prefers replies in Italian.")
    assert "Its words are different now" in words(undo.press(ana))
    assert agent.texts() == ["Prefers replies in Italian."]


@pytest.mark.parametrize(
    ("answer", "kept"),
    [(None, {DOCS}), ("Replace the old", {RST}), ("Keep both", {DOCS, RST})],
)
def test_edit_into_a_conflict_touches_nothing_until_it_is_answered(desk, answer, kept):
    desk.keep(DOCS)
    proposal = desk.propose(TUESDAYS)
    edit = button(review_page(desk.ravi, "edit", proposal), "Approve")
    warning = edit.press(desk.ravi, text=RST)
    assert f"{DOCS}Kept now" in words(warning)
    assert (desk.proposal(proposal).version, Dispute.objects.count()) == (1, 0)
    if answer:
        button(warning, answer).press(desk.ravi)
    assert set(desk.ana.texts()) == kept


def test_edit_that_restates_a_kept_fact_says_so(desk):
    desk.keep(DOCS)
    edit = button(review_page(desk.ravi, "edit", desk.propose(TUESDAYS)), "Approve")
    assert notices(edit.press(desk.ravi, text=DOCS.lower())) == [
        "A fact that is kept already says that, and its wording stays."
    ]


def test_mending_a_failing_procedure_settles_its_proposal(desk):
    correct = review_page(desk.rita, "correct", desk.failing_procedure().pk)
    page = button(correct, "Save").press(desk.rita, steps="Check the tag\nPublish it")
    assert notices(page) == ["Corrected. It is in use again."]
    assert not desk.waiting()


def test_two_procedures_for_one_occasion_both_wait(desk):
    desk.propose_procedure(steps=["Tag it"])
    desk.propose_procedure(steps=["Write the notes"])
    assert desk.waiting().count() == 2


def test_retire_and_undo_keep_a_procedures_counts(acme, desk):
    procedure = desk.approved(desk.propose_procedure())
    feedback.report_outcome(desk.ana.actor, procedure.pk, success=True)
    retired = button(review_page(desk.rita, "fact", procedure.pk), "Retire").press(desk.rita)
    button(retired, "Undo").press(desk.rita)
    procedure = acme.tenant.facts.get()
    assert (procedure.is_live, procedure.index.successes) == (True, 1)


def test_correcting_a_fact_that_was_stopped_meanwhile_warns_first(acme):
    ana, agent = acme.portal(), acme.token()
    fact = agent.store(SPANISH)
    save = button(ana.get(at("correct", fact)), "Save")
    lifetime.stop_using(acme.actor(), fact)
    warning = save.press(ana, text=FRENCH)
    assert ("Saving a correction brings it back" in words(warning), agent.texts()) == (True, [])
    assert notices(button(warning, "Save").press(ana)) == ["Corrected. It is in use again."]


def test_approval_says_what_it_pushed_out_and_cut(acme, desk):
    desk.ana.store(DOCS, scope=acme.scope("repo", "project", None, trusts_agents=True).name)
    ok(acme.app.put("/scopes/repo", {"kind": "project", "trusts_agents": False}))
    ok(acme.app.put("/policy", {"shared_cap": 1}))
    desk.propose(TUESDAYS, expires_at=(timezone.now() + timedelta(days=3000)).isoformat())
    said = " ".join(notices(button(review_page(desk.rita, "home"), "Approve").press(desk.rita)))
    assert "1 older fact is no longer used" in said
    assert "expire sooner" in said


def test_agent_must_ask_before_it_forgets_a_pinned_fact(acme):
    ana, agent = acme.portal(), acme.token()
    fact = agent.store(SPANISH)
    ana.post(at("pin"), {"fact": fact})
    assert lifetime.forget(agent.actor, fact).result == "held"
    assert agent.texts() == [SPANISH]
    page = button(ana.get(at("waiting")), "Yes, stop using it").press(ana)
    assert (notices(page), agent.texts()) == (["It is no longer used."], [])


def test_adding_for_a_paused_assistant_says_that_it_will_not_use_it(acme):
    ana = acme.portal()
    ok(acme.app.post("/pauses", {"user": "ana", "agent": "helper", "mode": "private"}))
    page = button(ana.get(at("add")), "Remember").press(ana, text=METRIC)
    assert "will not use it while memory is paused" in words(page)


def test_late_rejection_is_told_of_the_approval(desk):
    proposal = desk.propose(DOCS)
    reject = button(review_page(desk.rita, "home"), "Reject")
    desk.approved(proposal)
    assert "had already been approved" in words(reject.press(desk.rita))


def test_filter_outlasts_its_last_proposal_and_reject_all(acme, desk):
    desk.propose(DOCS)
    author = acme.person("ana").pk
    page = button(review_page(desk.rita, "clear", author=author), "Reject").press(desk.rita)
    assert page.wsgi_request.GET["author"] == str(author)
    assert "There is a problem" not in page.text


def test_edit_returns_the_focus_to_its_place(desk):
    desk.propose(TUESDAYS)
    edit = review_page(desk.ravi, "edit", desk.propose(DOCS), place=1)
    assert button(edit, "Approve").press(desk.ravi).context["focus"] == 1


def test_search_finds_a_procedure_by_its_steps(desk):
    desk.approved(desk.propose_procedure(steps=["Tell the Büro", "Publish it"]))
    assert "Releasing" in desk.see(desk.ravi, "scope", desk.repo.pk, show="procedures", q="BÜRO")
    assert "Releasing" in words(desk.ravi.get(at("shared", q="publish releasing")))


def test_moved_step_is_marked_on_both_sides():
    old, new = ["tag", "test", "ship"], ["test", "tag", "ship"]
    [moved] = [line for line, is_marked in beside(old, new) if is_marked]
    assert [line for line, is_marked in beside(new, old) if is_marked] == [moved]


def test_fourteen_days_ahead_is_not_one_week():
    assert "in 14 days" in when(timezone.now() + timedelta(days=14), "relative")


def test_conversation_with_no_words_of_the_persons_has_a_title(acme):
    agent = acme.token()
    ok(agent.post("/conversations/c/turns", {"role": "assistant", "text": "Hello."}))
    converse(agent, "d", "Good morning.")
    assert "A conversation" in words(acme.portal().get(at("conversations")))


def contradict(acme):
    ana, agent = acme.portal(), acme.token()
    agent.store(LISBON)
    ana.post(at("add"), {"text": OSLO, "agent": "helper"})
    return ana, agent


@pytest.mark.parametrize(
    ("answer", "kept"),
    [("Still true", {LISBON}), ("Both are true", {LISBON, OSLO}), ("No, stop", {OSLO})],
)
def test_still_true_shows_what_contradicts_and_settles_both(acme, answer, kept):
    ana, agent = contradict(acme)
    page = ana.get(at("waiting"))
    assert OSLO in words(page)
    assert "Nothing is waiting" in words(button(page, answer).press(ana))
    assert set(agent.texts()) == kept


def test_still_true_does_not_dismiss_a_contradiction_that_was_not_shown(acme):
    ana, _agent = contradict(acme)
    assert "nothing was done" in words(
        button(ana.get(at("waiting")), "Both").press(ana, rivals=None)
    )
    assert Dispute.objects.count() == 1


def test_stopping_the_newer_fact_ends_its_dispute(acme):
    contradict(acme)
    lifetime.stop_using(acme.actor(), acme.tenant.facts.get(text=OSLO).pk)
    assert not Dispute.objects.exists()
