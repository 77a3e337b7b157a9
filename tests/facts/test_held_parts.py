"""Under a hold, a large erasure copies its rows as they go, and the copy ends up whole."""

import json
from datetime import timedelta

import pytest
from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from accounts.actions import pauses
from accounts.errors import Conflict
from accounts.modes import Mode
from audit import chain
from facts import tasks
from facts.actions import versions
from facts.erasure import erase, legal_holds, sweeps, wholes
from facts.models import Retirement
from facts.upkeep import retention
from oversight.actions import reading
from tests.conversations.talk import say
from tests.facts.test_copies import LONDON, NURSE, cite
from tests.facts.test_large_erasures import RULES, ana, crashing, small_steps  # noqa: F401
from tests.leftovers import tables_holding
from tests.restores import lost_to_a_restore

pytestmark = pytest.mark.usefixtures("ana")


def hold(acme, subject):
    return legal_holds.place_hold(acme.operator, subject, reason="Matter 12")


def release(acme, held):
    legal_holds.release_hold(acme.operator, held.pk, reason="Settled")


def in_order(copy):
    return {
        store: sorted(json.dumps(row, cls=DjangoJSONEncoder, sort_keys=True) for row in rows)
        for store, rows in copy.items()
    }


def read(acme, receipt):
    receipt.refresh_from_db()
    return reading.read_held_copy(acme.operator, receipt, "Disclosure")


def halfway(acme, monkeypatch, erasing, subject):
    """The process dies after the first step and one more. Returns the receipt."""
    crashing(monkeypatch, lambda: erasing(acme.operator, subject))
    unfinished = acme.tenant.unfinished.get()
    wholes._take_step(acme.operator, unfinished.pk)
    acme.tenant.unfinished.update(due_at=timezone.now())
    return unfinished.erasure


@pytest.fixture
def repo(acme):
    repo, api = acme.scope("repo", "project", trusts_agents=True), acme.token()
    for name, rule in zip("ef", RULES, strict=True):
        say(api, rule, name=name)
        api.store(rule, scope="repo", source=cite(name, 1))
    return repo


@pytest.mark.parametrize("erasing", [erase.erase_memory, erase.erase_person])
def test_the_copy_has_every_row_as_it_stood_and_no_step_copies_more_than_it_removes(acme, erasing):
    person = acme.person("ana")
    with chain.writing(acme.operator):
        versions.retire(acme.operator, acme.tenant.facts.get(text=NURSE), Retirement.EVICTED)
    held, whole = hold(acme, person), in_order(sweeps.of_all_kept(person, None).copy())
    receipt = erasing(acme.operator, person)
    assert in_order(read(acme, receipt) | {"notes": []}) == whole
    copies = [receipt.held_copy, *receipt.held_parts.values_list("rows", flat=True)]
    stores = ("facts", "turns", "trace_steps", "recalls")
    assert [sum(len(copy[store]) for store in stores) for copy in copies] == [0] + [1] * 6
    release(acme, held)
    assert (tables_holding("London"), acme.tenant.held_parts.count()) == (set(), 0)


@pytest.mark.parametrize("meanwhile", ["nothing", "restore", "retention", "erasure", "second hold"])
def test_nothing_is_lost_halfway(acme, monkeypatch, meanwhile):
    person = acme.person("ana")
    held, whole = hold(acme, person), in_order(sweeps.of_person(person).copy())
    receipt = halfway(acme, monkeypatch, erase.erase_person, person)
    with pytest.raises(Conflict, match="still being made"):
        read(acme, receipt)
    if meanwhile == "restore":
        with lost_to_a_restore():
            tasks.finish_erasures()
    elif meanwhile == "retention":
        retention.apply_retention(acme.tenant, timezone.now() + timedelta(days=4000))
    elif meanwhile == "erasure":  # Of what is left, which no longer has the held id.
        monkeypatch.setattr(wholes, "STEP", dict.fromkeys(wholes.STEP, 100))
        assert not erase.erase_person(acme.operator, person).is_held
    elif meanwhile == "second hold":
        hold(acme, receipt)
        release(acme, held)
    tasks.finish_erasures()
    copy = in_order(read(acme, receipt))
    assert copy == whole


def test_a_restore_from_before_makes_the_copy_again(acme):
    person = acme.person("ana")
    hold(acme, person)
    whole = in_order(sweeps.of_person(person).copy())
    with lost_to_a_restore():
        erase.erase_person(acme.operator, person)
    receipt = acme.tenant.erasures.get()
    assert not receipt.held_parts.exists()  # As with every copy that release 0.2.0 stored.
    assert in_order(read(acme, receipt)) == whole


def test_a_release_halfway_removes_the_parts_and_no_more_are_made(acme, monkeypatch):
    held = hold(acme, acme.person("ana"))
    receipt = halfway(acme, monkeypatch, erase.erase_person, acme.person("ana"))
    assert receipt.held_parts.exists()
    release(acme, held)
    tasks.finish_erasures()
    assert tables_holding("London") == tables_holding("nurse") == set()
    with pytest.raises(Conflict, match="No copy"):
        read(acme, receipt)


def test_a_hold_placed_halfway_gets_what_is_left(acme, monkeypatch):
    receipt = halfway(acme, monkeypatch, erase.erase_memory, acme.person("ana"))
    held = hold(acme, acme.person("ana"))
    tasks.finish_erasures()
    copy = read(acme, receipt)
    assert (len(copy["facts"]), len(copy["turns"])) == (1, 2)
    release(acme, held)
    assert tables_holding("London") == tables_holding("nurse") == set()


@pytest.mark.parametrize("is_restricted", [False, True])
def test_a_scopes_copy_has_the_turns_that_their_speaker_erases_halfway(
    acme, repo, monkeypatch, is_restricted
):
    person = acme.person("ana")
    if is_restricted:
        pauses.pause(acme.operator, person, Mode.PRIVATE, is_restriction=True)
    else:
        hold(acme, repo)
    receipt = halfway(acme, monkeypatch, erase.erase_scope, repo)
    erase.erase_memory(acme.operator, person)
    tasks.finish_erasures()
    copy = read(acme, receipt)
    for store in ("facts", "turns"):
        assert sorted(row["text"] for row in copy[store]) == sorted(RULES)
    assert tables_holding(LONDON) == set()


def test_a_hold_on_a_scope_copies_none_of_a_members_own_memory(acme, repo):
    hold(acme, repo)
    assert erase.erase_person(acme.operator, acme.person("ana")).is_held
    assert tables_holding("London") == set()
