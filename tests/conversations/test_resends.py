from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from conversations.models import Fingerprint
from facts.actions import lifetime
from facts.upkeep import retention
from tests.conversations.talk import chat, learn, say, texts
from tests.restores import lost_to_a_restore
from tests.world import ok

HOME, JOB = "I live in Rotterdam.", "I work as a translator."
FIRST, SECOND = (HOME, "A: A fine city."), (JOB, "A: Which languages?")
OTHER = ("What time is it there?", "A: Noon.")
ASKS, ASKS_AGAIN, DONE = "A: Shall I go on?", "A: And the next part?", "A: Done."

# The requests, and then the turns that they must leave.
CASES = {
    "a retry": ([FIRST, FIRST], FIRST),
    "a late retry": ([FIRST, SECOND, FIRST], (*FIRST, *SECOND)),
    "the whole history": ([FIRST, (*FIRST, *SECOND)], (*FIRST, *SECOND)),
    "a sliding window": ([(*FIRST, *SECOND), (SECOND[1], *OTHER)], (*FIRST, *SECOND, *OTHER)),
    "before and after the reply": ([FIRST[:1], FIRST], FIRST),
    "history with trimmed replies": ([FIRST, (HOME, "A: A fine city. ", JOB)], (*FIRST, JOB)),
    "a reply written again": (
        [(*FIRST, *SECOND), (*FIRST, JOB, "A: Into what?")],
        (*FIRST, *SECOND, "A: Into what?"),
    ),
    "an edited message": ([(*FIRST, *SECOND), (*FIRST, *OTHER)], (*FIRST, *SECOND, *OTHER)),
    "the same words later": (
        [FIRST, OTHER, (HOME, "A: So you said.")],
        (*FIRST, *OTHER, HOME, "A: So you said."),
    ),
    "the same exchange, after its history": ([FIRST, (*FIRST, *FIRST)], (*FIRST, *FIRST)),
    "yes twice": (
        [(ASKS,), ("yes", ASKS_AGAIN), ("yes", DONE)],
        (ASKS, "yes", ASKS_AGAIN, "yes", DONE),
    ),
    "yes to two questions": (
        [(ASKS, "yes"), (ASKS_AGAIN, "yes")],
        (ASKS, "yes", ASKS_AGAIN, "yes"),
    ),
    "yes with a stock reply": (
        [("yes", DONE), OTHER, ("yes", DONE)],
        ("yes", DONE, *OTHER, "yes", DONE),
    ),
    "yes to the same question": (
        [(ASKS, "yes", ASKS), (ASKS, "yes", ASKS, "yes", DONE)],
        (ASKS, "yes", ASKS, "yes", DONE),
    ),
    "a retried yes": ([(ASKS, "yes", DONE)] * 2, (ASKS, "yes", DONE)),
}


@pytest.mark.parametrize("case", CASES)
def test_each_message_makes_one_turn(acme, case):
    ana, (requests, expected) = acme.token(), CASES[case]
    for request in requests:
        learn(ana, *request, keep_only=True)
    assert texts(ana) == [message["content"] for message in chat(*expected)]


def paused(acme, ana, mode):
    pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": mode}))["id"]
    assert learn(ana, *FIRST) == []
    ok(acme.app.delete(f"/pauses/{pause}"))


def erased(acme, ana, what):
    [stored] = learn(ana, *FIRST)
    target = {
        "fact": {"fact": stored["fact"]["id"]},
        "conversation": {"agent": "helper", "conversation": "c"},
        "memory": {"agent": "helper"},
    }
    ok(acme.app.post("/erasures", {"user": "ana", **target[what]}))


@pytest.mark.parametrize("name", ["c", "a fork"])
@pytest.mark.parametrize(
    ("lose", "how"),
    [
        (paused, "private"),
        (paused, "read_only"),
        *((erased, w) for w in ("fact", "conversation", "memory")),
    ],
)
def test_a_resent_history_brings_back_nothing(acme, lose, how, name):
    ana = acme.token()
    lose(acme, ana, how)
    before = acme.tenant.turns.filter(text=HOME).count()
    assert learn(ana, *FIRST) == []
    assert [each["fact"]["text"] for each in learn(ana, *FIRST, *SECOND, name=name)] == [JOB]
    assert acme.tenant.turns.filter(text=HOME).count() == before


@pytest.mark.parametrize("mode", ["private", "read_only"])
@pytest.mark.parametrize(
    ("again", "is_learned"), [(FIRST, False), (FIRST[:1], False), ((HOME, "A: So I hear."), True)]
)
def test_a_paused_exchange_is_known_under_another_name(acme, mode, again, is_learned):
    ana = acme.token()
    with lost_to_a_restore():
        paused(acme, ana, mode)
    assert bool(learn(ana, *again, name="another")) == is_learned


@pytest.mark.parametrize(
    ("reply", "is_learned"),
    [
        ("A: Rotterdam has fine architecture, and the largest port in all of Europe.", False),
        ("A: Noted, thank you.", True),
    ],
)
def test_an_erased_exchange_is_known_under_another_name_by_its_reply(acme, reply, is_learned):
    ana = acme.token()
    [stored] = learn(ana, HOME, reply)
    ok(acme.app.post("/erasures", {"user": "ana", "fact": stored["fact"]["id"]}))
    assert bool(learn(ana, HOME, reply, name="another")) == is_learned


def test_a_history_is_known_after_its_conversation_has_expired(acme, time_machine):
    paused(acme, acme.token(), "private")
    time_machine.move_to(timezone.now() + timedelta(days=90))
    assert retention.apply_retention(acme.tenant, timezone.now())
    ana = acme.token()
    learn(ana, *FIRST, *SECOND)
    assert ana.texts() == [JOB]
    retention.drop_spent_rows(timezone.now() + Fingerprint.LIFE - timedelta(days=1))
    assert acme.tenant.fingerprints.count() == len(SECOND)


def test_a_turn_that_was_just_posted_is_learned_from_once(acme):
    ana = acme.token()
    say(ana, HOME)
    assert [len(learn(ana, *FIRST)) for _ in range(2)] == [1, 0]
    assert len(texts(ana)) == 2


def test_fingerprints_are_nobody_elses_and_go_with_their_person(acme):
    for user in ("ana", "ben"):
        assert learn(acme.token(user), *FIRST, *OTHER)
    ok(acme.app.post("/erasures", {"user": "ana"}))
    assert {each.person.external_id for each in acme.tenant.fingerprints.all()} == {"ben"}


def test_turns_from_before_the_upgrade_are_known_too(acme):
    ana = acme.token()
    learn(ana, *FIRST, keep_only=True)
    acme.tenant.fingerprints.all().delete()
    migration = import_module("conversations.migrations.0005_fingerprints_of_kept_turns")
    migration.add_fingerprints(apps, None)
    learn(ana, *FIRST, *OTHER, keep_only=True)
    assert len(texts(ana)) == 4


@pytest.mark.parametrize("how", ["fact", "conversation", "memory", "stopped", "paused"])
@pytest.mark.parametrize("said", [FIRST, ("A: Which city do you live in?", "Rotterdam", DONE)])
def test_a_history_resent_after_a_restore_brings_back_nothing(acme, how, said):
    ana, whose = acme.token(), {"user": "ana", "agent": "helper"}
    learn(ana, *OTHER)
    with lost_to_a_restore():
        if how == "paused":
            pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))
            learn(ana, *said)
            ok(acme.app.delete(f"/pauses/{pause['id']}"))
        else:
            fact = learn(ana, *said)[0]["fact"]["id"]
        if how == "stopped":
            lifetime.stop_using(acme.actor("ana"), fact)
        elif how == "fact":
            ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
        elif how != "paused":
            narrowed = {"conversation": "c"} if how == "conversation" else {}
            ok(acme.app.post("/erasures", whose | narrowed))
    learn(ana, *OTHER, *said, *SECOND)
    assert ana.texts() == [JOB]
    assert "Rotterdam" not in str(texts(ana))
