import json
from datetime import date, timedelta
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from accounts.actions import people
from facts.upkeep import retention
from memoryadmin.pages.paging import PAGE_SIZE
from tests.leftovers import tables_holding
from tests.officers import FRENCH, SEATS, SPANISH, readings
from tests.portal.household import at
from tests.world import ok

EMAIL = "ana@example.com"


def share(acme, text, user="ben"):
    acme.scope("team", members={user: "writer", "rita": "manager"})
    return ok(acme.decide(acme.token(user).propose(text, scope="team"), "rita"))["fact"]["id"]


@pytest.mark.parametrize(
    ("received", "due", "extended"),
    [
        (date(2024, 3, 3), date(2024, 4, 3), date(2024, 6, 3)),
        (date(2024, 1, 31), date(2024, 2, 29), date(2024, 4, 30)),
        (date(2023, 12, 15), date(2024, 1, 15), date(2024, 3, 15)),
    ],
)
def test_a_request_is_due_in_a_month_and_extends_once(acme, cleo, received, due, extended):
    acme.person("ana")
    asked = cleo.log("access", received_on=received)
    assert asked.due_on == due
    assert "Overdue" in cleo.get("requests").text
    assert cleo.post("extend", asked.pk, reason="Many records").context["asked"].due_on == extended
    assert "already been extended" in cleo.post("extend", asked.pk, reason="Again").text


def test_a_request_needs_a_known_person_and_a_past_day(acme, cleo):
    form = {"user": "ana", "kind": "access", "received_on": timezone.localdate() + timedelta(2)}
    assert "Nobody has this id" in cleo.post("new-request", **form).text
    acme.person("ana")
    assert "today or earlier" in cleo.post("new-request", **form).text
    assert not acme.tenant.person_requests.exists()


def test_a_persons_facts_come_a_page_at_a_time_and_each_look_is_recorded(acme, cleo):
    fact = acme.tenant.facts.get(pk=acme.token("ana").store(SPANISH))
    for number in range(PAGE_SIZE):
        fact.pk, fact.text, fact._state.adding = uuid4(), f"Has locker {number}.", True
        fact.save()
    first = cleo.post("facts", acme.person("ana").pk, reason="Checking")
    assert SPANISH in first.text
    assert 'action="?page=2"' in first.text
    second = cleo.client.post(f"{first.request['PATH_INFO']}?page=2", {"reason": "Checking"})
    shown = [each.pk for response in (first, second) for each in response.context["page"]]
    assert sorted(shown) == sorted(acme.tenant.facts.values_list("pk", flat=True))
    assert len(readings(acme, "ana")) == 2


def test_the_bundle_holds_their_memory_and_the_chosen_shared_facts(acme, cleo):
    ana = acme.token("ana")
    ana.store(SPANISH)
    assert ana.recall("Which language should replies be in?")
    acme.token("ben").store(SEATS)
    named = share(acme, "Ana runs the weekly release.")
    share(acme, "The team buys bananas on Mondays.")
    asked = cleo.log("access")

    listed = cleo.post("request-facts", asked.pk, reason="Checking").context["naming"]
    assert [str(fact.pk) for fact in listed] == [named]
    download = cleo.post("bundle", asked.pk, shared=[named]).getvalue().decode()
    bundle = json.loads(download)
    assert [fact["text"] for fact in bundle["facts"]] == [SPANISH]
    assert bundle["recalls"][0]["agent"] == "helper"
    assert bundle["shared_facts_naming_them"][0]["text"] == "Ana runs the weekly release."
    assert SEATS not in download
    assert '"ben"' not in download
    assert readings(acme, "ana") == ["Checking", f"Access request {asked.reference}"]
    assert json.loads(cleo.post("bundle", asked.pk).getvalue())["shared_facts_naming_them"] == []
    assert "What the bundle held" in cleo.post("close", asked.pk, outcome="completed").text


def test_a_correction_passes_the_gate_and_names_who_made_it(acme, cleo):
    ana = acme.token("ana")
    fact, asked = ana.store(SPANISH), cleo.log("correction")
    card = " ".join(["4111", "1111", "1111", "1111"])
    assert "There is a problem" in cleo.post("correct", asked.pk, fact, text=card, version=1).text
    assert (ana.texts(), tables_holding(card)) == ([SPANISH], set())

    assert "is corrected" in cleo.post("correct", asked.pk, fact, text=FRENCH, version=1).text
    assert ana.texts() == [FRENCH]
    assert acme.events("request.changed").get().person == cleo.actor.person.pk
    stale = cleo.post("correct", asked.pk, fact, text=SEATS, version=1).text
    assert "There is a problem" in stale
    assert 'name="version" value="2"' in stale  # So that sending it again works.


def test_the_portal_tells_a_correction_by_staff_from_the_persons_own(acme, cleo):
    fact, ana = acme.token("ana").store(SPANISH), acme.portal("ana")
    cleo.post("correct", cleo.log("correction").pk, fact, text=FRENCH, version=1)
    ana.post(at("adjust", fact), {"change": "pin"})
    for page in (ana.get(at("home")).text, ana.get(at("fact", fact)).text):
        assert "Corrected by staff" in page
        assert "You wrote this" not in page

    ana.post(at("correct", fact), {"text": "Prefers replies in German.", "version": 3})
    assert "You wrote this" in ana.get(at("home")).text
    assert "You wrote this yourself" in ana.get(at("fact", fact)).text


def test_a_request_reaches_nobody_elses_facts(acme, cleo):
    acme.person("ana")
    bens, asked = acme.token("ben").store(SEATS), cleo.log("correction")
    assert cleo.post("correct", asked.pk, bens, text=FRENCH, version=1).status_code == 404
    assert cleo.post("erase-fact", asked.pk, bens, confirmed="yes").status_code == 404


def test_only_what_was_asked_for_can_be_done(acme, cleo):
    acme.token("ana").store(SPANISH)
    access, withdrawn = cleo.log("access"), cleo.log("erasure")
    cleo.post("close", withdrawn.pk, outcome="withdrawn")
    for asked in (access, withdrawn):
        cleo.post("erase-person", asked.pk, confirmed="yes")
    assert acme.token("ana").texts() == [SPANISH]


def test_a_restriction_stops_use_and_expiry_until_it_is_lifted(acme, cleo):
    ana = acme.token("ana")
    ana.store(SPANISH)
    assert "Receipt: completed" in cleo.post("restrict", cleo.log("restriction").pk).text
    assert ana.texts() == []
    with time_machine.travel(timezone.now() + timedelta(days=400)):
        assert retention.retire_expired(acme.tenant, timezone.now()) == 0
    cleo.post("lift", acme.person("ana").pk, acme.tenant.pauses.get().pk)
    assert ana.texts() == [SPANISH]


def test_a_persons_own_pause_is_not_for_staff_to_lift(acme, cleo):
    pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))["id"]
    assert cleo.post("lift", acme.person("ana").pk, pause).status_code == 404


def test_an_erased_person_is_in_no_table_and_is_still_found_by_their_id(acme, cleo):
    acme.token(EMAIL).store(SPANISH)
    ours = acme.person(EMAIL).pk
    people.rename(acme.operator, acme.person(EMAIL), "Ana Quillfeather")
    asked = cleo.log("erasure", EMAIL, reason="Letter from Ana Quillfeather")
    cleo.post("new-export", format="csv")
    cleo.post("home", reason="Case 7")
    assert "What will be removed" in cleo.get("erase-person", asked.pk).text
    assert tables_holding(EMAIL)

    receipt = cleo.post("erase-person", asked.pk, confirmed="yes")
    assert "What remains, and why" in receipt.text
    assert receipt.context["receipts"][0].erasure.counts["facts"] == 1
    assert not set().union(*map(tables_holding, (EMAIL, "Quillfeather", "Spanish")))

    found = cleo.post("people", user=EMAIL)
    assert found.context["subject"].erasure.target == ours
    assert asked.reference in found.text
    history = cleo.post("search", user=EMAIL, action="fact").context["lines"]
    assert [line.entry.event.action for line in history] == ["fact.erased", "fact.stored"]


def test_an_id_that_returns_leads_to_its_earlier_erasure(acme, cleo):
    first = acme.person("ana").pk
    ok(acme.app.post("/erasures", {"user": "ana"}))
    acme.person("ana")
    page = cleo.post("people", user="ana")
    assert page.context["subject"].id != first
    assert [erasure.target for erasure in page.context["earlier"]] == [first]


def test_memory_or_one_fact_can_be_erased_and_the_person_kept(acme, cleo):
    ana = acme.token("ana")
    fact, _ = ana.store(SPANISH), ana.store(SEATS)
    asked = cleo.log("erasure")
    assert SPANISH in cleo.post("erase-fact", asked.pk, fact).text
    assert len(readings(acme, "ana")) == 1
    cleo.post("erase-fact", asked.pk, fact, confirmed="yes")
    assert ana.texts() == [SEATS]
    assert len(cleo.post("erase-memory", asked.pk, confirmed="yes").context["receipts"]) == 2
    assert ana.texts() == []


def test_earlier_wordings_and_waiting_proposals_that_name_them_are_offered(acme, cleo):
    people.rename(acme.operator, acme.person("ana"), "Nakamura, Ivy")
    fact = share(acme, "Nakamura runs the weekly release.")
    ben = acme.token("ben")
    ok(acme.decide(ben.propose("The weekly release runs on Fridays.", replaces=fact), "rita"))
    proposal = ben.propose("Nakamura reviews the style guide.", scope="team")
    asked = cleo.log("erasure")
    assert cleo.get("request", asked.pk).context["naming_count"] == 2
    page = cleo.post("request-facts", asked.pk, reason="Case 7").text
    assert "Nakamura runs" in page
    assert "Nakamura reviews" in page
    cleo.post("erase-proposal", asked.pk, proposal)
    cleo.post("erase-fact", asked.pk, fact, confirmed="yes")
    cleo.post("erase-person", asked.pk, confirmed="yes")
    assert tables_holding("Nakamura") == set()


def test_a_requests_receipt_tells_of_a_copy_held_from_any_of_its_erasures(acme, cleo):
    fact = share(acme, "Ana runs the weekly release.")
    cleo.post("new-hold", scope=acme.tenant.scopes.get(name="team").pk, reason="Matter 12")
    acme.person("ana")
    asked = cleo.log("erasure")
    cleo.post("erase-fact", asked.pk, fact, confirmed="yes")
    assert "because of a legal hold" in cleo.post("erase-person", asked.pk, confirmed="yes").text


def test_a_second_matter_can_hold_the_copy_that_a_first_hold_keeps(acme, cleo):
    acme.token(EMAIL).store(SPANISH)
    cleo.post("new-hold", user=EMAIL, reason="Matter 12")
    first = acme.tenant.holds.get()
    ok(acme.app.post("/erasures", {"user": EMAIL}))
    assert "too late" not in cleo.post("new-hold", user=EMAIL, reason="Matter 13").text
    cleo.post("release", first.pk, reason="Settled")
    assert tables_holding("Spanish") == {"facts_erasure"}
    assert "already been released" in cleo.get("release", first.pk).text


def test_a_second_matter_can_hold_the_copy_of_an_erased_scope(acme, cleo):
    share(acme, "Ana runs the weekly release.")
    cleo.post("new-hold", scope=acme.tenant.scopes.get(name="team").pk, reason="Matter 12")
    first = acme.tenant.holds.get()
    ok(acme.app.delete("/scopes/team"))
    receipt = acme.tenant.erasures.get(action="scope.erased").pk
    assert f"{receipt}/hold" in cleo.get("receipt", receipt).text
    cleo.post("hold-copy", receipt, reason="Matter 13")
    cleo.post("release", first.pk, reason="Settled")
    assert tables_holding("weekly release") == {"facts_erasure"}
    cleo.post("release", acme.tenant.holds.get(released_at=None).pk, reason="Settled")
    assert tables_holding("weekly release") == set()
    assert cleo.post("hold-copy", receipt, reason="Matter 14").status_code == 404


def test_staff_cannot_erase_themselves(acme, cleo):
    cleo.post("erase-person", cleo.log("erasure", "cleo").pk, confirmed="yes")
    assert acme.tenant.people.filter(external_id="cleo").exists()


@pytest.mark.parametrize("outcome", ["refused", "completed"])
def test_closing_with_nothing_done_needs_a_reason(acme, cleo, outcome):
    acme.person("ana")
    asked = cleo.log("erasure")
    assert "Give a reason" in cleo.post("close", asked.pk, outcome=outcome).text
    receipt = cleo.post("close", asked.pk, outcome=outcome, reason="Identity not shown").text
    assert "Identity not shown" in receipt
    assert "Nothing was removed" in receipt


def test_a_hold_keeps_a_copy_for_a_stated_reason_until_it_is_released(acme, cleo):
    acme.token(EMAIL).store(SPANISH)
    cleo.post("new-hold", user=EMAIL, reason="Matter 12")
    erasure = ok(acme.app.post("/erasures", {"user": EMAIL}))["id"]
    assert "because of a legal hold" in cleo.get("receipt", erasure).text
    assert "Spanish" not in cleo.get("held-copy", erasure).text
    assert "Spanish" not in cleo.post("held-copy", erasure, reason="", download="yes").text
    assert SPANISH in cleo.post("held-copy", erasure, reason="Disclosure for Quillfeather").text
    copy = json.loads(
        cleo.post("held-copy", erasure, reason="Disclosure", download="yes").getvalue()
    )
    assert copy["facts"][0]["text"] == SPANISH
    assert acme.events("staff.read").filter(target=erasure).count() == 2

    hold = acme.tenant.holds.get().pk
    assert "1 erasure will finish" in cleo.get("release", hold).text
    cleo.post("release", hold, reason="Settled")
    assert cleo.get("held-copy", erasure).status_code == 404
    assert not set().union(*map(tables_holding, (EMAIL, "Quillfeather", "Spanish")))


def test_an_erasure_waits_for_its_last_hold(acme, cleo):
    fact = share(acme, "The team meets on Tuesdays.")
    cleo.post("new-hold", scope=acme.tenant.scopes.get(name="team").pk, reason="Matter 12")
    cleo.post("new-hold", user="ben", reason="Matter 13")
    ok(acme.app.post("/erasures", {"user": "rita", "fact": fact}))
    first, second = acme.tenant.holds.order_by("created_at")
    assert cleo.get("release", first.pk).context["waiting"] == 0
    cleo.post("release", first.pk, reason="Settled")
    assert cleo.get("release", second.pk).context["waiting"] == 1


def test_a_hold_is_on_one_person_or_one_scope(acme, cleo):
    team = acme.scope("team")
    for form in ({}, {"user": "ana", "scope": team.pk}):
        assert "either a person or a scope" in cleo.post("new-hold", reason="Matter", **form).text
    assert not acme.tenant.holds.exists()
