from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone

from tests.portal.household import BRIEF, METRIC, SPANISH, at, share, undo_address, words
from tests.world import ok

FRENCH = "Prefers replies in French."


def test_an_added_fact_is_recalled_at_once(agent, ana):
    page = ana.post(at("add"), {"text": SPANISH, "agent": "helper"}, follow=True)
    assert f"{SPANISH} You wrote this" in words(page)
    assert agent.texts() == [SPANISH]


def test_a_secret_is_refused_on_the_form_which_keeps_what_was_typed(acme, ana):
    text = "My card is " + " ".join(["4242"] * 4)
    page = words(ana.post(at("add"), {"text": text, "agent": "helper"}))
    assert "These are never kept" in page
    assert text in page
    assert not acme.tenant.facts.exists()


def test_a_command_is_kept_only_as_a_standing_order(acme, ana):
    ana.post(at("add"), {"text": BRIEF, "agent": "helper", "standing_order": "on"})
    assert acme.tenant.facts.get().standing_order
    assert f"{BRIEF} Standing order" in words(ana.get(at("home")))


def test_a_procedure_is_added_and_corrected_line_by_line(acme, ana):
    form = {"text": "Planning a trip", "steps": "Ask for dates\r\n\r\nCompare trains"}
    ana.post(at("add-procedure"), form | {"agent": "helper"})
    procedure = acme.tenant.facts.get()
    assert procedure.steps == ["Ask for dates", "Compare trains"]
    assert "Ask for dates\nCompare trains" in ana.get(at("correct", procedure.pk)).text
    ana.post(at("correct", procedure.pk), form | {"steps": "Ask for dates", "version": 1})
    assert "removed: Compare trains" in words(ana.get(at("fact", procedure.pk)))
    too_many = form | {"steps": "Ask\n" * 21, "version": 2}
    assert "at most 20 lines" in words(ana.post(at("correct", procedure.pk), too_many))


def test_a_correction_can_be_undone(agent, ana):
    fact = agent.store(SPANISH)
    page = ana.post(at("correct", fact), {"text": FRENCH, "version": 1}, follow=True)
    assert agent.texts() == [FRENCH]
    ana.post(undo_address(page))
    assert agent.texts() == [SPANISH]


def test_a_correction_does_not_overwrite_a_change_that_the_person_has_not_seen(agent, ana):
    fact = agent.store(SPANISH)
    agent.remember("Prefers replies in Italian.", replaces=fact)
    page = ana.post(at("correct", fact), {"text": FRENCH, "version": 1})
    assert agent.texts() == ["Prefers replies in Italian."]
    assert all(text in words(page) for text in ("Its words are different now", "Italian", FRENCH))
    ana.post(
        at("correct", fact), {"text": FRENCH, "version": page.context["form"]["version"].value()}
    )
    assert agent.texts() == [FRENCH]


def test_several_facts_are_stopped_and_undone_together(agent, ana):
    facts = [agent.store(SPANISH), agent.store(METRIC)]
    page = ana.post(at("stop"), {"fact": facts}, follow=True)
    assert agent.texts() == []
    ana.post(undo_address(page))
    assert set(agent.texts()) == {SPANISH, METRIC}


def test_bringing_back_passes_the_gate_of_today(acme, agent, ana):
    fact = agent.store(SPANISH)
    ana.post(at("stop"), {"fact": fact})
    ok(acme.app.put("/policy", {"blocked_terms": ["Spanish"]}))
    page = ana.post(at("bring-back"), {"fact": fact}, follow=True)
    assert "a word that is not allowed" in words(page)
    assert agent.texts() == []


def test_a_fact_is_opened_to_all_assistants_and_closed_again(acme, agent, ana):
    acme.agent("planner")
    planner, fact = acme.token("ana", "planner"), agent.store(SPANISH)
    ana.post(at("adjust", fact), {"change": "open"})
    assert planner.texts() == [SPANISH]
    ana.post(at("adjust", fact), {"change": "close"})
    assert planner.texts() == []


def test_pinned_facts_come_first(agent, ana):
    older = agent.store(SPANISH)
    agent.store(METRIC)
    page = words(ana.post(at("pin"), {"fact": older}, follow=True))
    assert page.index(f"{SPANISH} Pinned") < page.index(METRIC)


def test_an_expiry_is_the_end_of_a_day_where_the_person_is(acme, agent, ana):
    fact, day = agent.store(SPANISH), timezone.localdate() + timedelta(days=50)
    ana.cookies["tz"] = "Asia/Tokyo"
    ana.post(at("expiry", fact), {"expires_at": day})
    last_moment = datetime.combine(day, time.max, UTC) - timedelta(hours=9)
    assert acme.tenant.facts.get().expires_at == last_moment


@pytest.mark.parametrize("day", ["2001-01-01", "9999-12-31", "0001-01-01", "soon", ""])
def test_an_impossible_expiry_is_an_error_on_the_form(acme, agent, ana, day):
    page = ana.post(at("expiry", agent.store(SPANISH)), {"expires_at": day})
    assert "There is a problem" in words(page)
    assert acme.tenant.facts.get().version == 1


@pytest.mark.parametrize("action", ["pin", "stop", "bring-back", "erase-facts"])
def test_a_selection_with_someone_elses_fact_changes_nothing(acme, globex, agent, action):
    anas = agent.store(SPANISH)
    for world, user in ((acme, "ben"), (globex, "ana")):
        chosen = {"fact": [world.token(user).store(METRIC), anas], "confirmed": "yes"}
        page = words(world.portal(user).post(at(action), chosen, follow=True))
        assert "no longer kept" in page
        assert SPANISH not in page
    for world, count in ((acme, 2), (globex, 1)):
        assert list(world.tenant.facts.values_list("version", flat=True)) == [1] * count


@pytest.mark.parametrize("chosen", [{}, {"fact": "x"}, {"fact": "\0"}])
def test_a_selection_of_nothing_is_explained(ana, chosen):
    assert 'role="alert"' in ana.post(at("stop"), chosen, follow=True).text


def test_shared_facts_are_not_changed_from_the_portal(acme):
    acme.scope("team")
    fact = share(acme, "The team meets on Tuesdays.")
    for user in ("ana", "rita"):
        assert acme.portal(user).get(at("correct", fact)).status_code == 404


def test_a_way_back_that_is_no_address_leads_home(agent, ana):
    fact = agent.store(SPANISH)
    assert ana.post(at("adjust", fact), {"change": "pin", "next": "httpx"}).url == at("home")
