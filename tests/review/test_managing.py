from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from facts.tasks import rescan_facts
from tests.world import ok

DOCS, RST = "The docs are written in Markdown.", "The docs are written in reStructuredText."


def test_manager_adds_to_a_project_at_once(desk):
    assert "Added." in desk.send(desk.rita, "add-fact", desk.repo.pk, text=DOCS)
    desk.send(desk.rita, "add-procedure", desk.repo.pk, text="Releasing", steps="Tag it\nShip it")
    assert desk.ana.recall("What are the docs written in?") == [DOCS]
    assert "Releasing rita 2 steps" in desk.see(desk.ravi, "scope", desk.repo.pk, show="procedures")
    assert "repo Project Reviewer 1 1 0" in desk.see(desk.ravi, "scopes")


def test_managers_write_to_a_group_waits_for_someone_else(desk):
    page = desk.send(desk.rita, "add-fact", desk.team.pk, text=DOCS)
    assert f"From you, waiting for another reviewer {DOCS}" in page
    assert DOCS not in desk.see(desk.rita, "home")
    assert DOCS in desk.see(desk.ravi, "home")


def test_refused_fact_says_why(desk):
    card = "The company card is " + " ".join(["4111", *["1111"] * 3])
    assert "These are never kept" in desk.send(desk.rita, "add-fact", desk.repo.pk, text=card)


def test_reviewer_reads_but_does_not_manage(desk):
    fact = desk.keep(DOCS)
    assert "Correct" not in desk.see(desk.ravi, "fact", fact.pk)
    for view in ("correct", "keep", "erase", "confirm"):
        assert desk.ravi.post(reverse(f"review:{view}", args=[fact.pk])).status_code == 403
    for view in ("retire", "bring-back"):
        assert desk.ravi.post(reverse(f"review:{view}"), {"fact": fact.pk}).status_code == 403
    assert desk.ravi.get(reverse("review:add-fact", args=[desk.repo.pk])).status_code == 403


def test_own_personal_fact_is_not_found_here(desk, acme):
    fact = acme.token("rita").store("Prefers replies in Spanish.")
    assert desk.rita.get(reverse("review:fact", args=[fact])).status_code == 404


def test_search_narrows_a_scope(desk):
    desk.keep(DOCS)
    assert DOCS in desk.see(desk.ravi, "scope", desk.repo.pk, q="markdown")
    assert "Nothing matches" in desk.see(desk.ravi, "scope", desk.repo.pk, q="%")


def test_earlier_words_are_brought_back_from_the_history(desk):
    fact = desk.keep(DOCS)
    page = desk.send(desk.rita, "correct", fact.pk, text=RST, version=1)
    assert "removed: Markdown added: reStructuredText" in page
    assert "Added helper, for ana Approved by ravi" in page
    desk.send(desk.rita, "restore", fact.pk, 1, version=2)
    assert desk.ana.texts() == [DOCS]


def test_stale_correction_keeps_both_peoples_words(desk):
    fact = desk.keep(DOCS)
    desk.send(desk.rita, "correct", fact.pk, text=RST, version=1)
    typed = "The docs are written in AsciiDoc."
    reply = desk.rita.post(reverse("review:correct", args=[fact.pk]), {"text": typed, "version": 1})
    assert all(words in reply.text for words in ("changed after you saw it", RST, typed))
    assert reply.context["form"]["version"].value() == 2
    assert desk.ana.texts() == [RST]


@pytest.mark.parametrize("view", ["retire", "confirm", "bring-back"])
def test_one_click_answers_apply_only_to_the_version_seen(desk, view):
    fact = desk.keep(DOCS)
    desk.send(desk.rita, "correct", fact.pk, text=RST, version=1)
    args = [fact.pk] if view == "confirm" else []
    assert "nothing was done" in desk.send(desk.rita, view, *args, fact=f"{fact.pk}:1", version=1)
    assert fact.history.count() == 2


def test_expiring_fact_is_asked_about_and_confirmed(desk, acme, time_machine):
    fact = desk.keep(DOCS)
    time_machine.move_to(fact.expires_at - timedelta(days=3))
    rita = acme.portal("rita")
    assert DOCS in desk.see(rita, "recheck")
    assert DOCS not in desk.see(acme.portal("ravi"), "recheck")
    assert "Nothing to check" in desk.send(rita, "confirm", fact.pk, version=1)


def test_fact_retired_by_policy_is_listed_and_stays_out(desk, acme):
    fact = desk.keep(DOCS)
    ok(acme.app.put("/policy", {"blocked_terms": ["markdown"]}))
    rescan_facts()
    assert f"{DOCS} repo No longer allowed by policy" in desk.see(desk.rita, "recheck")
    assert "not allowed here" in desk.send(desk.rita, "bring-back", fact=f"{fact.pk}:2")
    desk.send(desk.rita, "correct", fact.pk, text=RST, version=2)
    assert desk.ana.texts() == [RST]


def test_pin_and_expiry_are_changed(desk):
    fact, day = desk.keep(DOCS), timezone.localdate() + timedelta(days=40)
    assert "Choose a day from" in desk.send(desk.rita, "keep", fact.pk, expires_at="2001-01-01")
    desk.send(desk.rita, "keep", fact.pk, expires_at=day, pinned="on")
    fact.refresh_from_db()
    assert (fact.pinned, fact.expires_at.date()) == (True, day)


def test_erasure_is_previewed_and_its_receipt_is_the_erasers(desk, acme):
    fact = desk.keep(DOCS)
    assert "Facts 1 Versions 1" in desk.see(desk.rita, "erase", fact.pk)
    assert desk.ana.texts() == [DOCS]
    receipt = desk.rita.post(reverse("review:erase", args=[fact.pk])).url
    assert "Erased" in desk.rita.get(receipt).text
    assert desk.ravi.get(receipt).status_code == 404
    assert not acme.tenant.facts.exists()
