"""A write that can be long lets go of the lock as it goes, and is still right if others step in."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounts.actions import scopes
from audit import chain
from conversations.actions import sessions
from facts.actions import bulk, lifetime, rollback
from facts.gate import capacity
from tests.world import assert_unbroken, ok

pytestmark = pytest.mark.django_db
HOBBIES = ("Keeps bees.", "Plays the bassoon.", "Speaks Dutch.", "Drives a Volvo.", "Likes figs.")
HOBBIES += ("Works as a glazier.", "Has a ferret.", "Lives in Tromsø.")


@contextmanager
def statements_under_each_lock():
    counts = [0]

    def count(execute, *arguments):
        if chain.is_locked():
            counts[-1] += 1
        elif counts[-1]:
            counts.append(0)
        return execute(*arguments)

    with connection.execute_wrapper(count):
        yield counts


def between_locks(monkeypatch, interrupt, *, before):
    """Run `interrupt` once, just before the lock is taken for this time, counting from one."""
    writing, taken = chain.writing, []

    def interrupted(author):
        if not chain.is_locked():
            taken.append(author)
            if len(taken) == before:
                interrupt()
        return writing(author)

    monkeypatch.setattr(chain, "writing", interrupted)


def readers(prefix, count):
    return [{"user": f"{prefix}{number}", "role": "reader"} for number in range(count)]


def group(members):
    return {"kind": "group", "members": members}


def users(members):
    return {member["user"] for member in members}


def chat(count):
    roles = ("user", "assistant")
    said = [{"role": roles[n % 2], "content": f"This is line {n} of it."} for n in range(count)]
    return {"conversation": "chat", "messages": said, "keep_only": True}


@pytest.mark.parametrize("key", [{}, {"Idempotency-Key": "k"}], ids=["plain", "keyed"])
@pytest.mark.parametrize("write", ["join", "leave", "patch", "messages"])
def test_a_longer_list_holds_the_lock_no_longer(acme, write, key):
    def longest(name, size):
        key_of = {header: f"{value}{name}" for header, value in key.items()}
        acme.scope(name, members={f"old{n}": "reader" for n in range(size * (write == "leave"))})
        ana, new = acme.token(), readers(name, size * (write != "leave"))
        with statements_under_each_lock() as counts:
            if write == "messages":
                ok(ana.post("/learn", chat(size) | {"conversation": name}, **key_of))
            elif write == "patch":
                ok(acme.app.patch(f"/scopes/{name}/members", {"add": new}, **key_of))
            else:
                ok(acme.app.put(f"/scopes/{name}", group(new), **key_of))
        return max(counts)

    size = max(scopes.ROLES_AT_ONCE, sessions.MESSAGES_AT_ONCE) + 2
    assert longest("a", size) >= longest("b", 2 * size)
    assert_unbroken(acme)


def test_a_put_that_another_overtakes_ends_with_one_list_and_not_a_mix(acme, monkeypatch):
    ours, theirs = readers("ours", 2 * scopes.ROLES_AT_ONCE), readers("theirs", 2)
    between_locks(monkeypatch, lambda: ok(acme.app.put("/scopes/team", group(theirs))), before=2)
    reply = acme.app.put("/scopes/team", group(ours))
    assert (reply.status_code, users(reply.json()["members"])) == (201, users(ours))


def test_a_conditional_put_stops_when_another_overtakes_it(acme, monkeypatch):
    ours, theirs = readers("ours", 2 * scopes.ROLES_AT_ONCE), readers("theirs", 2)
    seen = {"If-Match": acme.app.put("/scopes/team", group([]))["ETag"]}
    between_locks(monkeypatch, lambda: ok(acme.app.put("/scopes/team", group(theirs))), before=2)
    assert acme.app.put("/scopes/team", group(ours), **seen).status_code == 412
    assert users(ok(acme.app.get("/scopes/team"))["members"]) == users(theirs)


def test_a_put_that_is_cut_short_has_removed_before_it_added(acme, monkeypatch):
    acme.scope("team", members={"leaver": "manager"})

    def crash():
        raise SystemExit

    wanted = {f"new{number}": scopes.Role.READER for number in range(2 * scopes.ROLES_AT_ONCE)}
    between_locks(monkeypatch, crash, before=2)
    with pytest.raises(SystemExit):
        scopes.put_scope(acme.operator, "team", "group", members=wanted)
    assert set() < users(ok(acme.app.get("/scopes/team"))["members"]) < set(wanted)


def test_a_long_history_that_is_sent_twice_at_once_is_kept_once(acme, monkeypatch):
    ana, body = acme.token(), chat(2 * sessions.MESSAGES_AT_ONCE + 2)
    between_locks(monkeypatch, lambda: ok(ana.post("/learn", body)), before=2)
    ok(ana.post("/learn", body))
    kept = [turn["text"] for turn in ok(ana.get("/conversations/chat"))["turns"]]
    assert kept == [message["content"] for message in body["messages"]]


def test_a_rollback_leaves_a_fact_that_its_person_changes_while_it_runs(acme, monkeypatch):
    ana, person, admin = acme.token(), acme.actor(), acme.operator
    _, pinned = map(ana.store, HOBBIES[:2])
    between_locks(monkeypatch, lambda: lifetime.adjust(person, pinned, pinned=True), before=2)
    yesterday = timezone.now() - timedelta(days=1)
    counts = rollback.roll_back(admin, acme.tenant.agents.get(), yesterday)
    assert counts == {rollback.Effect.RETIRED: 1, rollback.Effect.LEFT: 1}
    assert ana.texts() == [HOBBIES[1]]


def test_an_approval_asks_the_model_before_it_takes_the_lock(acme):
    acme.scope("team")
    ana = acme.token()
    ok(acme.decide(ana.propose("The team deploys on Tuesdays.", scope="team"), "rita"))
    proposal = ana.propose("The team deploys with Ansible.", scope="team")
    with statements_under_each_lock() as counts:
        ok(acme.decide(proposal, "rita"))
    assert len(list(filter(None, counts))) == 1


def test_stopping_many_facts_counts_only_those_that_were_as_seen(acme, monkeypatch):
    ana, person = acme.token(), acme.actor()
    ids = [ana.store(text) for text in HOBBIES[: bulk.FACTS_AT_ONCE + 1]]
    between_locks(monkeypatch, lambda: lifetime.adjust(person, ids[-1], pinned=True), before=2)
    assert len(bulk.stop_using_facts(person, dict.fromkeys(ids, 1))) == bulk.FACTS_AT_ONCE
    assert ana.texts() == [HOBBIES[bulk.FACTS_AT_ONCE]]


def test_a_scope_shrinks_to_a_lowered_cap_over_several_writes(acme, monkeypatch):
    monkeypatch.setattr(capacity, "MOST_EVICTED", 2)
    ana = acme.token()
    for text in HOBBIES[:4]:
        ana.store(text)
    ok(acme.app.put("/policy", {"personal_cap": 2}))
    sizes = [ana.store(text) and len(ana.texts()) for text in HOBBIES[4:7]]
    assert sizes == [3, 2, 2]
