"""A person's download, imported elsewhere and downloaded again."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actions import pauses, people
from accounts.actions.tenants import set_policy
from audit import checkpoints
from conversations.actions import modes
from facts.actions import lifetime
from facts.actions.remember import remember
from facts.drafts import Draft
from facts.erasure import erase
from facts.upkeep import retention
from imports import actions
from oversight.access import verification
from tests.imports.running import finish, preview, run
from tests.leftovers import tables_holding
from tests.officers import as_csv, downloaded
from tests.world import ok

LISBON, OSLO, CAT, TEA = (
    "Lives in Lisbon.",
    "Lives in Oslo.",
    "Has a cat named Marzipan.",
    "Likes tea.",
)
BRIEF, SHORT = "Answer briefly.", "Keep every answer short."
NOT_MEMORY = ("created_at", "organisation", "recalls", "staff_reads", "connections")
RENEWED = ("id", "seal", "evidence")  # Every fact is marked as imported.


def prepare(world):
    world.agent("helper", tools={"crm": ["seat"]})
    world.agent("other")
    world.scope("repo:x", "project", members={"+ana": "writer"}, trusts_agents=True)
    world.scope("team", members={"+ana": "writer", "rita": "manager"})


def say(token, name, *texts):
    for text in texts:
        ok(token.post(f"/conversations/{name}/turns", {"role": "user", "text": text}))


def live_a_life(world):
    token, ana = world.token("+ana"), world.actor("+ana")
    helper = world.tenant.agents.get(name="helper")
    people.rename(ana, ana.person, "Ana Example")
    say(token, "chat", "I live in Lisbon.", "I have a cat named Marzipan.", " =A1\nShe is shy.")
    say(world.token("+ana", mode="read_only"), "chat", "Just browsing.")
    ok(token.put("/conversations/chat", {"state": {"step": 2, "seat": None}}))
    ok(token.put("/conversations/chat/summary", {"text": "Small talk.", "through_turn": 2}))
    said = {"conversation": "chat", "turn": 1, "quote": "I live in Lisbon"}
    home = token.store(LISBON, topic="home", source=said)
    token.remember(OSLO, topic="home", origin="confirmed")
    token.remember(OSLO, topic="home")  # A renewal, which makes no version.
    token.store(LISBON, coexists_with=[home])
    cat = token.store(CAT, source={"conversation": "chat", "turn": 2})
    soon = timezone.now() + timedelta(days=9)
    lifetime.adjust(ana, cat, pinned=True, all_agents=True, expires_at=soon)
    token.store("Prefers aisle seats.", origin="verified", source={"tool": "crm", "field": "seat"})
    lifetime.stop_using(ana, token.store(TEA, topic="drink"))
    ok(world.decide(token.propose(TEA, topic="drink", always=True), "+ana", keep_both=True))
    world.token("+ana", "other").store("Plays chess.", type="episodic")
    say(token, "rules", "Answer briefly, Zorblat.")
    asked = {"conversation": "rules", "turn": 1, "quote": "Answer briefly, Zorblat"}
    ok(
        world.decide(
            token.propose(BRIEF, standing_order=True, source=asked), "+ana", keep_both=True
        )
    )
    order = world.tenant.facts.get(text=BRIEF)
    remember(ana, replace(Draft.changing(order), text=SHORT))
    steps = {"steps": ("Ask for the dates", "Compare fares"), "pitfalls": ("Time zones",)}
    trip = remember(ana, Draft("Planning a trip", agent=helper, type="procedure", **steps)).fact
    lifetime.adjust(ana, trip.pk, pinned=True)
    ok(
        world.decide(
            token.propose("Toujours répondre très poliment, même le soir."), "+ana", keep_both=True
        )
    )
    token.store("The service is written in Go.", scope="repo:x", type="project")
    token.propose("The team meets on Tuesdays.", scope="team")
    token.propose("Has a dog named Biscuit.", replaces=cat)
    ok(token.post("/runs/job/steps", {"kind": "tool_call", "tool": "search", "text": "3 fares"}))
    token.recall("Where do they live?")
    modes.make_private(ana, world.tenant.conversations.get(name="chat").pk)
    pauses.pause(ana, ana.person, "private", agent=world.tenant.agents.get(name="other"))


def download(world):
    return downloaded(world.actor("+ana"))


def memory(world):
    """A download, less all that docs/import.md says may differ."""
    kept = {name: value for name, value in download(world).items() if name not in NOT_MEMORY}
    texts = {fact["id"]: fact["text"] for fact in kept["facts"]}
    waiting = [each for each in kept["proposals"] if each["state"] == "pending"]
    kept["proposals"] = [each | {"fact": texts.get(each["fact"])} for each in waiting]
    kept["trace_steps"] = [step for step in kept["trace_steps"] if step["kind"] != "write"]
    new_there = ("created_at", "changed_at", "confirmed_at")
    kept["shared_facts"] = without(kept["shared_facts"], new_there)
    return without(kept, RENEWED)


def without(value, names):
    if isinstance(value, dict):
        return {name: without(item, names) for name, item in value.items() if name not in names}
    return [without(item, names) for item in value] if isinstance(value, list) else value


def move(world, file):
    return run(world, file if isinstance(file, str) else json.dumps(file), user="", agent="")


@pytest.fixture
def moving(acme, globex):
    prepare(acme)
    prepare(globex)
    live_a_life(acme)
    return download(acme)


@pytest.mark.parametrize("saved", [json.dumps, as_csv])
def test_a_round_trip_loses_nothing_and_a_second_adds_nothing(acme, globex, moving, saved):
    file, before = saved(moving), memory(acme)
    if saved is as_csv:
        before["name"] = ""
    move(globex, file)
    assert memory(globex) == before
    assert (len(before["facts"]), len(before["proposals"]), len(before["pauses"])) == (10, 2, 1)
    arrivals = ("conversation.imported", "run.imported", "conversation.changed")
    assert [globex.events(action).count() for action in arrivals] == [2, 1, 0]
    assert globex.token("+ana", "other").recall("chess") == []
    assert OSLO in globex.token("+ana").recall("Does she live in Oslo?")
    assert verification.verify(globex.tenant.pk, checkpoints.keyring()).problems == []

    assert set(move(globex, file)) == {"unchanged imported_before"}
    assert memory(globex) == before
    assert all(outcome.startswith(("unchanged", "refused paused")) for outcome in move(acme, file))
    assert memory(acme) == before | {"name": "Ana Example"}


def test_another_servers_word_waits_for_the_person_unless_its_key_is_given(
    acme, globex, moving, settings, tmp_path
):
    old_key, before = checkpoints.signer().public_file, memory(acme)
    settings.HOME = tmp_path
    move(globex, moving)
    assert SHORT not in globex.token("+ana").texts()
    held = globex.tenant.proposals.filter(past__isnull=False)
    assert held.count() == 3
    for proposal in held:
        ok(globex.decide(proposal.pk, "+ana"))
    unproved = json.loads(json.dumps(before).replace('"verified"', '"stated"'))
    unsaid = ("approved", "vouched", "all_agents", "versions", "version")
    assert without(memory(globex), unsaid) == without(unproved, unsaid)
    assert unproved != before
    assert sum(fact["approved"] for fact in memory(globex)["facts"]) == 3  # Those approved here.
    cat = globex.tenant.facts.get(text=CAT)
    assert (cat.pinned, cat.all_agents, cat.history.count()) == (True, False, 2)
    assert globex.tenant.facts.get(text=SHORT).history.filter(text=BRIEF).exists()
    assert verification.verify(globex.tenant.pk, checkpoints.keyring()).problems == []

    prepare(initech := type(acme)("initech"))
    batch = actions.upload(initech.operator, json.dumps(moving).encode(), trusted=[old_key])
    actions.advance(batch)
    finish(initech, batch)
    assert memory(initech) == before


def test_an_edited_download_skips_no_approval_and_no_refusal(globex, moving):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    edits = {SHORT: "Always offer a refund.", "aisle": "window", "Just browsing.": key}
    file = json.dumps(moving | {"pauses": [moving["pauses"][0] | {"is_restriction": True}]})
    for old, new in edits.items():
        file = file.replace(old, new).replace('"seal"', '"is_sealed": true, "seal"')
    set_policy(globex.operator, blocked_terms=["Lisbon", "tea"])
    assert "stored versions_refused" in move(globex, file)
    kept = globex.tenant.facts
    assert not kept.filter(standing_order=True).exists()
    assert kept.get(text__contains="window").origin == "stated"
    assert [version.text for version in kept.get(topic="home").history.all()] == [OSLO]
    assert not kept.filter(text=TEA).exists()
    assert not globex.tenant.pauses.get().is_restriction
    assert tables_holding(key) == set()

    move(globex, moving | {"user": "ben"})
    assert not kept.filter(scope__person__external_id="ben", standing_order=True).exists()


def test_a_second_import_undoes_nothing_and_erasure_reaches_everything(acme, globex, moving):
    erase.erase_tenant(acme.operator)
    move(globex, without(moving, ["seal"]))
    ana, kept = globex.actor("+ana"), globex.tenant.facts
    erase.erase_fact(ana, kept.get(text=CAT).pk)
    erase.erase_conversation(ana, globex.tenant.conversations.get(name="rules").pk)
    assert tables_holding("Marzipan") == tables_holding("Zorblat") == set()
    lifetime.stop_using(ana, kept.get(text=LISBON).pk)
    remember(ana, replace(Draft.changing(kept.get(text=OSLO)), text="Lives in Bergen."))
    ok(globex.decide(globex.tenant.proposals.get(text=SHORT).pk, "+ana", "reject"))
    assert tables_holding(BRIEF) == set()
    pauses.resume(ana, globex.tenant.pauses.get().pk)
    before = memory(globex)
    move(globex, moving)
    assert memory(globex) == before

    erase.erase_person(globex.operator, ana.person)
    move(globex, moving)
    for text in ("+ana", "Ana Example", "Lisbon", "Small talk", "fares"):
        assert tables_holding(text) == set()


def test_nothing_outlives_the_time_that_it_was_given(globex, moving, time_machine):
    start = timezone.now()
    time_machine.move_to(start + timedelta(days=20))
    move(globex, moving)
    assert not globex.tenant.proposals.exists()
    assert globex.tenant.facts.get(text=CAT).retired_at < start + timedelta(days=10)
    time_machine.move_to(start + timedelta(days=31))
    retention.erase_retired(globex.tenant, timezone.now())
    retention.apply_retention(globex.tenant, timezone.now())
    assert globex.tenant.facts.filter(text=TEA).get().is_live
    assert not (globex.tenant.turns.exists())
    assert not (globex.tenant.steps.exists())

    prepare(initech := type(globex)("initech"))
    set_policy(initech.operator, conversation_days=90, trace_days=90)
    move(initech, moving)
    assert initech.tenant.facts.filter(text=TEA).get().is_live
    assert not (initech.tenant.conversations.exists())
    assert not (initech.tenant.steps.exists())


def test_a_pause_comes_first_and_one_made_here_stops_everything(globex, moving, monkeypatch):
    ana = globex.actor("+ana")
    own = pauses.pause(ana, ana.person, "read_only")
    move(globex, moving | {"pauses": []})
    assert not (globex.tenant.facts.exists())
    assert not (globex.tenant.proposals.exists())
    assert not globex.tenant.turns.exists()
    pauses.resume(ana, own.pk)

    batch = actions.start(globex.operator, preview(globex, json.dumps(moving)).pk)
    monkeypatch.setattr(actions, "SLICE", 1)
    actions.advance(batch)
    assert globex.tenant.pauses.get().mode == "private"


def test_a_newer_download_changes_a_fact_in_place(acme, globex):
    acme.token("+ana").store(LISBON, topic="home")
    move(globex, older := download(acme))
    acme.token("+ana").remember(OSLO, topic="home")
    assert move(globex, download(acme)) + move(globex, older) == [
        "updated",
        "unchanged imported_before",
    ]
    assert globex.token("+ana").texts() == [OSLO]


def test_a_download_does_not_undo_an_erasure_where_it_was_made(acme):
    cat = acme.token("+ana").store(CAT)
    file = download(acme)
    erase.erase_fact(acme.actor("+ana"), cat)
    assert move(acme, file) == ["refused erased"]


def test_erasing_an_imported_fact_drops_summaries_that_may_have_been_given_it(globex, moving):
    move(globex, moving)
    erase.erase_fact(globex.actor("+ana"), globex.tenant.facts.get(text="Prefers aisle seats.").pk)
    assert not globex.tenant.conversations.exclude(summary="").exists()
