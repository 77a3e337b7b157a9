import io
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from accounts.actions import people
from accounts.actions.tenants import set_policy
from accounts.errors import Conflict
from facts.actions import lifetime
from facts.actions.remember import remember
from facts.drafts import Draft
from facts.erasure import erase, legal_holds
from imports import access, actions
from imports.tasks import advance_imports
from sentences import judge
from tests.imports.running import finish, outcomes, preview, run
from tests.leftovers import tables_holding
from tests.world import ok

TEA, CHESS, CAT = "Likes tea.", "Plays chess.", "Has a cat named Marzipan."


def lines(*rows):
    objects = ({"text": row} if isinstance(row, str) else row for row in rows)
    return "\n".join(map(json.dumps, objects))


def test_every_row_goes_through_the_gate_and_gets_its_outcome(acme):
    acme.scope("team")
    people.deactivate(acme.operator, acme.person("gone"))
    ok(acme.app.post("/pauses", {"user": "paused", "mode": "read_only"}))
    acme.agent("off", memory=False)
    expected = [
        (TEA, "stored"),
        ("My password is " + "hunter" + "2x9.", "refused secret"),
        ({"text": "Answer briefly.", "standing_order": "yes"}, "held standing_order"),
        ({"text": "The team meets on Tuesdays.", "scope": "team"}, "held shared_scope"),
        ({"text": CHESS, "scope": "team", "user": "ben"}, "refused scope_not_writable"),
        ({"text": CHESS, "scope": "nowhere"}, "invalid no_such_scope"),
        ({"text": CHESS, "agent": "nobody"}, "invalid no_such_agent"),
        ({"text": CHESS, "agent": "off"}, "refused memory_off"),
        ({"text": CHESS, "user": "gone"}, "skipped deactivated"),
        ({"text": CHESS, "user": "paused"}, "refused paused"),
        ({"text": CHESS, "origin": "inferred"}, "refused inferred"),
        ({"text": CHESS, "expires_at": "2001-01-01"}, "skipped not_in_use"),
        ({"text": CHESS, "always": "maybe"}, "invalid bad_value"),
        (7, "invalid not_a_row"),
    ]
    assert run(acme, lines(*(row for row, _ in expected))) == [outcome for _, outcome in expected]
    assert acme.tenant.facts.get().evidence == "imported"
    assert acme.events("fact.stored").get().via == "import"
    assert acme.events("import.started").count() == 1
    assert not acme.tenant.people.filter(external_id="ben").exists()


def test_mem0s_people_dates_and_expiry_are_kept(acme):
    expiry = timezone.now().date() + timedelta(days=40)
    memory = {"id": "1", "memory": TEA, "user_id": "ben", "created_at": "2024-07-26T10:29:11-07:00"}
    run(acme, json.dumps({"results": [memory | {"expiration_date": str(expiry)}]}))
    fact = acme.tenant.facts.get(scope__person__external_id="ben")
    assert fact.said_at == datetime(2024, 7, 26, 17, 29, 11, tzinfo=UTC)
    assert fact.expires_at.date() == expiry


def test_a_long_mem0_memory_becomes_single_facts(acme):
    batch = preview(acme, json.dumps([{"memory": "User is a nurse and lives in Porto."}]))
    assert finish(acme, batch) == ["stored"] * 2
    assert set(acme.token().texts()) == {"User is a nurse.", "User lives in Porto."}
    assert [line.label for line in access.report(access.rows(acme.operator, batch))] == [
        "1.1",
        "1.2",
    ]


def test_a_fault_names_the_files_own_column(acme):
    batch = preview(acme, f"Memory,Created At\n{TEA},soon\n{CHESS},05/03/2026")
    assert [line.explanation for line in access.report(access.rows(acme.operator, batch))] == [
        "“Created At” is not a clear date. Write it like 2031-03-25.",
        "In “Created At”, the day could be the month. Say which comes first.",
    ]


def test_rows_that_may_be_several_peoples_wait_for_an_answer(acme):
    batch = preview(acme, f"customer,text,notes\nben,{TEA},a\ncy,{CHESS},b")
    assert (batch.ignored_columns, batch.possible_owners) == (["customer", "notes"], ["customer"])
    with pytest.raises(Conflict, match="“customer” may say whose"):
        actions.start(acme.operator, batch.pk)
    actions.start(acme.operator, batch.pk, is_one_person=True)
    assert tables_holding("customer") == set()


def test_only_a_seal_or_the_person_vouches_for_a_fact_or_opens_it(acme):
    row = {"text": TEA, "vouched": True, "all_agents": "yes"}
    assert run(acme, lines(row)) == ["stored needs_seal"]
    fact = acme.tenant.facts.get()
    assert (fact.vouched, fact.all_agents) == (False, False)


def test_a_guess_at_someones_fact_shows_under_who_has_looked(acme):
    acme.token().store(TEA)
    assert "Nobody has looked" in acme.portal().get(reverse("portal:looks")).text
    assert run(acme, lines(TEA, TEA)) == ["unchanged already_known"] * 2
    assert acme.portal().get(reverse("portal:looks")).text.count("Imported a file about you") == 1


def test_a_preview_writes_nothing_and_tells_nothing_of_anyones_memory(acme):
    acme.token().store(TEA)
    events = acme.tenant.chain.events.count()
    batch = preview(acme, lines(TEA, {"text": CHESS, "user": "newcomer"}))
    assert outcomes(acme, batch) == ["waiting", "waiting"]
    assert acme.tenant.chain.events.count() == events


def test_text_is_never_in_the_clear_and_refused_text_goes_at_the_preview(acme):
    set_policy(acme.operator, blocked_terms=["Bluebird"])
    batch = preview(acme, lines(CAT, "Works on Bluebird at Zorblat."), user="ana@example.com")
    for text in ("Marzipan", "Zorblat", "ana@example.com"):
        assert tables_holding(text) == set()
    assert [bool(row.encrypted_content) for row in batch.rows.order_by("number")] == [True, False]
    finish(acme, batch)
    assert not batch.rows.exclude(encrypted_content="").exists()


def test_a_policy_tightened_after_the_preview_applies(acme):
    batch = preview(acme, lines(CAT))
    set_policy(acme.operator, blocked_terms=["Marzipan"])
    assert finish(acme, batch) == ["refused blocked_term"]


def test_the_models_read_a_row_once_and_never_take_the_files_word_for_it(acme, monkeypatch):
    judged, real = [], judge.judge
    monkeypatch.setattr(judge, "judge", lambda *asked: judged.append(asked[1]) or real(*asked))
    batch = preview(acme, lines(TEA))
    clean_bill = batch.rows.get().content["saved_reading"]
    assert (finish(acme, batch), judged) == (["stored"], [TEA])
    assert acme.token().recall("Which drink do they like?") == [TEA]

    forged = {"text": "My password is " + "hunter" + "2x9.", "saved_reading": clean_bill}
    file = {"format": "memoryadmin.person", "version": 1, "facts": []}
    file["shared_facts"] = [forged | {"shared_with": acme.scope("team").name}]
    assert run(acme, json.dumps(file)) == ["refused secret"]


def test_a_second_run_changes_nothing(acme):
    order = {"text": "Answer briefly.", "standing_order": True}
    moves = [{"text": f"Lives in {city}.", "topic": "home"} for city in ("Lisbon", "Oslo")]
    file = lines({"text": TEA, "pinned": True}, order, *moves)
    run(acme, file)
    before = list(acme.tenant.facts.order_by("pk").values())
    again = [outcome.split()[0] for outcome in run(acme, file)]
    assert again == ["unchanged", "held", "unchanged", "unchanged"]
    assert list(acme.tenant.facts.order_by("pk").values()) == before
    assert acme.tenant.proposals.count() == 1


def test_a_second_run_undoes_nothing_that_the_person_did(acme):
    file = lines(TEA, CHESS, CAT, {"text": "Answer briefly.", "standing_order": True})
    run(acme, file)
    ana, kept = acme.actor(), {fact.text: fact for fact in acme.tenant.facts.all()}
    lifetime.stop_using(ana, kept[TEA].pk)
    remember(ana, replace(Draft.changing(kept[CHESS]), text="Plays the cello."))
    erase.erase_fact(ana, kept[CAT].pk)
    ok(acme.decide(acme.tenant.proposals.get().pk, "ana", "reject"))
    assert run(acme, file) == [*["unchanged changed_since"] * 2, *["refused erased"] * 2]
    assert acme.token().texts() == ["Plays the cello."]


def test_a_second_run_does_not_bring_back_an_erased_person(acme):
    run(acme, lines(CAT), user="ana@example.com")
    erase.erase_person(acme.operator, acme.person("ana@example.com"))
    assert run(acme, lines(CAT), user="ana@example.com") == ["refused erased"]
    assert tables_holding("ana@example.com") == set()


def test_a_full_scope_refuses_the_rest_and_evicts_nothing(acme):
    set_policy(acme.operator, personal_cap=2)
    acme.token().store(CAT)
    assert run(acme, lines(TEA, CHESS)) == ["stored", "refused full"]
    assert set(acme.token().texts()) == {CAT, TEA}


@pytest.mark.parametrize(
    ("what", "reached"), [("person", [0, 1, 2]), ("fact", [0]), ("scope", [2])]
)
def test_an_erasure_reaches_rows_that_are_waiting(acme, what, reached):
    scope, fact = acme.scope("team"), acme.token().store(CAT)
    shared = {"text": "The team meets on Tuesdays.", "scope": "team"}
    batch = preview(acme, lines(CAT, TEA, shared, {"text": CAT, "user": "ben"}))
    erasing, *arguments = {
        "person": (erase.erase_person, acme.operator, acme.person("ana")),
        "fact": (erase.erase_fact, acme.actor(), fact),
        "scope": (erase.erase_scope, acme.operator, scope),
    }[what]
    assert erasing(*arguments, preview=True).counts["import_rows"] == len(reached)
    assert not batch.rows.filter(encrypted_content="").exists()
    assert erasing(*arguments).counts["import_rows"] == len(reached)
    found = finish(acme, batch)
    assert [row for row, outcome in enumerate(found) if outcome == "refused erased"] == reached


def test_releasing_a_hold_leaves_the_rows_of_a_later_import(acme):
    acme.token().store(CAT)
    hold = legal_holds.place_hold(acme.operator, acme.person("ana"), reason="A dispute")
    erase.erase_memory(acme.operator, acme.person("ana"))
    batch = preview(acme, lines(TEA))
    legal_holds.release_hold(acme.operator, hold.pk, reason="Settled")
    assert finish(acme, batch) == ["stored"]


def test_work_goes_in_slices_and_can_be_cancelled_between_them(acme, monkeypatch):
    monkeypatch.setattr(actions, "SLICE", 1)
    batch = actions.start(acme.operator, preview(acme, lines(TEA, CHESS)).pk)
    assert actions.advance(batch)
    assert access.summary(acme.operator, batch).done == 1
    actions.cancel(acme.operator, batch.pk)
    advance_imports()
    assert outcomes(acme, batch) == ["stored", "skipped cancelled"]


def test_a_preview_that_nobody_starts_is_discarded(acme, time_machine):
    batch = preview(acme, lines(TEA))
    time_machine.move_to(timezone.now() + timedelta(hours=25))
    advance_imports()
    assert batch.rows.get().encrypted_content == ""
    with pytest.raises(Conflict):
        actions.start(acme.operator, batch.pk)


def test_a_held_row_gets_its_pin_when_it_is_approved(acme):
    run(acme, lines({"text": "Answer briefly.", "standing_order": True, "pinned": True}))
    ok(acme.decide(acme.tenant.proposals.get().pk, "ana"))
    assert acme.tenant.facts.get().pinned


def test_a_row_that_the_gate_cannot_read_does_not_stop_the_rest(acme):
    file = lines({"text": "Planning a trip", "steps": ["\u200b"]}, TEA)
    assert run(acme, file) == ["invalid bad_value", "stored"]


@pytest.fixture
def command(acme, tmp_path):
    def command(text, *options, tenant="acme"):
        file, output = tmp_path / "facts.csv", io.StringIO()
        file.write_text(text)
        call_command("import", tenant, file, "--agent=helper", *options, stdout=output)
        return output.getvalue()

    return command


@pytest.mark.django_db(transaction=True)
def test_the_command_previews_imports_and_fails_on_unreadable_rows(acme, command):
    file = f"user,text\nana,{TEA}\n"
    assert command(file, "--preview") == "1 ready.\n"
    assert not acme.tenant.facts.exists()
    assert not acme.tenant.import_rows.exclude(encrypted_content="").exists()
    assert json.loads(command(file, "--json"))["counts"] == {"stored": 1}
    with pytest.raises(CommandError, match="1 of the rows could not be read"):
        command(f"{file},{CHESS}\n")
    with pytest.raises(CommandError, match="no tenant"):
        command(file, tenant="nobody")


@pytest.mark.django_db(transaction=True)
def test_the_command_asks_about_a_column_that_may_name_people(acme, command):
    file = f"customer,text,date\nben,{TEA},05/03/2026\n"
    with pytest.raises(CommandError, match="add --column user=customer"):
        command(file, "--user=ana")
    assert command(file, "--column=user=customer", "--dates=day-first") == "1 stored.\n"
    fact = acme.tenant.facts.get()
    assert (fact.scope.person.external_id, fact.said_at.month) == ("ben", 3)
