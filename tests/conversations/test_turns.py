from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actions import pauses
from accounts.errors import NotFound
from accounts.modes import Mode
from audit import recovery
from audit.models import Chain
from conversations import access
from conversations.actions.modes import make_private
from conversations.models import Conversation, Turn
from facts.erasure import erase, legal_holds
from tests.conversations.talk import KEY, read, say, search, summarise, texts
from tests.leftovers import tables_holding
from tests.world import codes, ok


def test_the_first_turn_creates_the_conversation(acme):
    ana = acme.token()
    assert ana.get("/conversations/c").status_code == 404
    assert [say(ana, "  Hello\n")["turn"], say(ana, "Hi", "assistant")["turn"]] == [1, 2]
    assert [(t["turn"], t["role"], t["text"]) for t in read(ana)["turns"]] == [
        (1, "user", "  Hello\n"),
        (2, "assistant", "Hi"),
    ]
    assert [row["id"] for row in ok(ana.get("/conversations"))["results"]] == ["c"]
    assert ana.texts() == []


def test_a_name_is_the_callers_own(acme, globex):
    acme.agent("other")
    callers = [acme.token(), acme.token("ben"), acme.token(agent="other"), acme.agent_key()]
    callers.append(globex.token())
    for number, caller in enumerate(callers):
        assert caller.get("/conversations/c").status_code == 404
        say(caller, f"Lisbon {number}")
    for number, caller in enumerate(callers):
        assert texts(caller) == search(caller, "Lisbon") == [f"Lisbon {number}"]
    assert access.conversations(acme.actor("ana")).count() == 2


def test_long_conversations_come_in_pages(acme):
    ana = acme.token()
    for text in ("one", "two", "three"):
        say(ana, text)
    first = ok(ana.get("/conversations/c?limit=2"))
    rest = ok(ana.get(first["next"].partition("/api/v1")[2]))
    assert [turn["text"] for turn in first["turns"] + rest["turns"]] == ["one", "two", "three"]
    assert rest["next"] is None


def test_a_retried_turn_is_added_once(acme):
    ana, body = acme.token(), {"role": "user", "text": "Hello"}
    tries = [ana.post("/conversations/c/turns", body, **{"Idempotency-Key": "k"}) for _ in "12"]
    assert ok(tries[0]) == ok(tries[1])
    assert texts(ana) == ["Hello"]


def test_secrets_are_redacted_from_turns_summaries_and_state(acme):
    ana = acme.token()
    assert say(ana, f"Use {KEY} today")["redacted"]
    ok(summarise(ana, f"They gave {KEY}", 1))
    state = {"step": 2, "notes": [f"key {KEY}"], "db": {"password": "Tr0ub4dor-3x"}, KEY: None}
    ok(ana.put("/conversations/c", {"state": state}))
    assert texts(ana) == ["Use [redacted] today"]
    assert read(ana)["state"] == {
        "step": 2,
        "notes": ["key [redacted]"],
        "db": {"password": "[redacted]"},
        "[redacted]": None,
    }
    assert not tables_holding(KEY[4:])


def test_a_name_that_holds_a_secret_is_refused(acme):
    response = acme.token().post(f"/conversations/{KEY}/turns", {"role": "user", "text": "Hi"})
    assert response.status_code == 400
    assert not Conversation.across_tenants.exists()


@pytest.mark.parametrize(
    "state", [{"a": "\0"}, {"\ud800": 1}, {"a": ["\ud800"]}, {"a": "x " * 9000}, ["a"]]
)
def test_state_that_cannot_be_stored_is_a_400(acme, state):
    assert acme.token().put("/conversations/c", {"state": state}).status_code == 400


@pytest.mark.parametrize("how", ["token", "conversation", "pause"])
def test_private_mode_keeps_nothing_and_its_turns_cannot_be_cited(acme, how):
    ana = acme.token(mode="private") if how == "token" else acme.token()
    if how == "conversation":
        ok(ana.put("/conversations/quokka", {"mode": "private"}))
    if how == "pause":
        pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))["id"]
    added = say(ana, "I like quokka photos.", name="quokka")
    assert (added["turn"], added["kept"], added["mode"]) == (1, False, "private")
    ok(summarise(ana, "About a quokka", 1, name="quokka"))
    ok(ana.put("/conversations/quokka", {"state": {"topic": "quokka"}}))
    ok(ana.post("/runs/quokka/steps", {"kind": "note", "text": "quokka"}))
    assert not tables_holding("quokka")

    if how == "pause":
        ok(acme.app.delete(f"/pauses/{pause}"))
    normal = acme.token()
    ok(normal.put("/conversations/quokka", {"mode": "normal"}))
    reply = normal.remember("Likes quokka photos.", source={"conversation": "quokka", "turn": 1})
    assert codes(reply) == ["turn_not_kept"]


def test_private_mode_reads_nothing_back(acme):
    ana, private = acme.token(), acme.token(mode="private")
    say(ana, "Off to Lisbon")
    ok(summarise(ana, "Lisbon", 1))
    ok(ana.put("/conversations/c", {"state": {"city": "Lisbon"}}))
    assert "Lisbon" not in str([read(private), ok(private.put("/conversations/c", {}))])
    assert search(private, "Lisbon") == ok(private.get("/conversations"))["results"] == []
    assert texts(ana) == ["Off to Lisbon"]


def test_a_turn_keeps_the_strictest_mode_that_it_came_in(acme):
    say(acme.token(mode="read_only"), "I prefer replies in Spanish.")
    ana = acme.token()
    assert read(ana)["turns"][0]["mode"] == "read_only"
    reply = ana.remember("Prefers replies in Spanish.", source={"conversation": "c", "turn": 1})
    assert reply["outcome"] == "refused"


def test_no_agent_can_undo_the_persons_private(acme):
    ana = acme.token()
    say(ana, "Before")
    key = ana.actor.private_id("c")
    with pytest.raises(NotFound):
        make_private(acme.actor("ben"), key)
    conversation = make_private(acme.actor("ana"), key)
    assert ana.put("/conversations/c", {"mode": "normal"}).status_code == 403
    assert not say(ana, "After")["kept"]
    assert texts(ana) == []
    assert [turn.text for turn in access.turns(acme.actor("ana"), conversation)] == ["Before"]
    assert acme.events("conversation.changed").get().target == key


def test_private_outlives_a_restore_from_before_the_conversation(acme):
    ana = acme.token()
    say(ana, "Before")
    make_private(acme.actor("ana"), ana.actor.private_id("c"))
    Conversation.across_tenants.all().delete()
    Chain.objects.update(journal_position=0)
    recovery.catch_up_everywhere()
    assert not say(ana, "After")["kept"]
    assert ana.put("/conversations/c", {"mode": "normal"}).status_code == 403


def test_a_summary_falls_due_on_the_tenants_schedule(acme):
    ok(acme.app.put("/policy", {"summary_every": 3}))
    ana = acme.token()
    assert [say(ana, "Hi")["summary_due"] for _ in range(4)] == [False, False, True, True]
    assert not ok(summarise(ana, "Greetings", 4))["summary_due"]
    assert [say(ana, "Hi")["summary_due"] for _ in range(3)] == [False, False, True]
    assert read(ana)["summary"] == {"text": "Greetings", "through_turn": 4}


def test_a_summary_covers_real_turns_and_never_fewer_than_the_last(acme):
    ana = acme.token()
    assert summarise(ana, "Nothing", 1).status_code == 404
    say(ana, "One"), say(ana, "Two")
    assert summarise(ana, "Ahead", 3).status_code == 400
    ok(summarise(ana, "Both", 2))
    assert summarise(ana, "Late", 1).status_code == 409


def test_what_was_written_from_before_an_erasure_is_rejected(acme):
    ana = acme.token()
    say(ana, "I prefer replies in Spanish."), say(ana, "Book a table.")
    fact = ana.store("Prefers replies in Spanish.", source={"conversation": "c", "turn": 1})
    tag = ana.get("/conversations/c")["ETag"]
    ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
    assert summarise(ana, "Wants Spanish.", 2).status_code == 409
    assert ana.put("/conversations/c", {"state": {"language": "Spanish"}}).status_code == 409

    assert texts(ana) == ["Book a table."]
    assert summarise(ana, "Wants Spanish.", 2, **{"If-Match": tag}).status_code == 412
    assert summarise(ana, "Wants a table.", 2).status_code == 409
    ok(summarise(ana, "Wants a table.", 2, **{"If-Match": ana.get("/conversations/c")["ETag"]}))


@pytest.mark.parametrize("change", [{"state": {"step": 2}}, {"mode": "read_only"}])
def test_of_two_changes_from_one_reading_the_second_is_refused(acme, change):
    ana = acme.token()
    say(ana, "Hello")
    seen = {"If-Match": ana.get("/conversations/c")["ETag"]}
    say(ana, "A turn changes neither.")
    changed = ana.put("/conversations/c", change, **seen)
    assert ana.put("/conversations/c", {"state": {"step": 3}}, **seen).status_code == 412
    ok(summarise(ana, "Greetings", 2, **seen))
    ok(ana.put("/conversations/c", {"state": {"step": 3}}, **{"If-Match": changed["ETag"]}))


def test_an_erased_conversation_is_gone_and_its_numbers_are_not_reused(acme):
    ana = acme.token()
    say(ana, "Off to Lisbon")
    erase.erase_conversation(acme.actor("ana"), ana.actor.private_id("c"))
    assert summarise(ana, "Lisbon", 1).status_code == 409
    assert ana.get("/conversations/c").status_code == 404
    assert say(ana, "Hello again")["turn"] == 2


def test_retention_applies_before_any_job_has_run(acme, time_machine):
    ana = acme.token()
    say(ana, "Off to Lisbon")
    ok(summarise(ana, "Lisbon", 1))
    time_machine.move_to(timezone.now() + timedelta(days=31))
    ana = acme.token()
    assert Turn.across_tenants.exists()
    assert ana.get("/conversations/c").status_code == 404
    say(ana, "Hello again")
    assert "Lisbon" not in str(read(ana))
    assert search(ana, "Lisbon") == []


@pytest.mark.parametrize("is_hold", [True, False], ids=["hold", "restriction"])
@pytest.mark.parametrize("is_turn", [True, False], ids=["turn", "put"])
def test_a_late_write_clears_nothing_that_must_be_preserved(acme, time_machine, is_hold, is_turn):
    ana = acme.token()
    say(ana, "Off to Lisbon")
    ok(summarise(ana, "Lisbon", 1))
    ok(ana.put("/conversations/c", {"state": {"step": 2}}))
    if is_hold:
        legal_holds.place_hold(acme.operator, acme.person("ana"), reason="Matter 7")
    else:
        pauses.pause(acme.operator, acme.person("ana"), Mode.PRIVATE, is_restriction=True)
    time_machine.move_to(timezone.now() + timedelta(days=31))
    ana = acme.token()
    if is_turn:
        say(ana, "Hello again")
    else:
        ok(ana.put("/conversations/c", {}))
    row = acme.tenant.conversations.get()
    assert (row.name, row.summary, row.state) == ("c", "Lisbon", {"step": 2})


def test_search_ranks_by_words_in_common(acme):
    ana = acme.token()
    for text in (
        "We booked trains to Lisbon",
        "Lisbon is hilly",
        "A strain of yeast",
        "我住在北京",
    ):
        say(ana, text)
    assert search(ana, "the Lisbon train") == ["We booked trains to Lisbon", "Lisbon is hilly"]
    assert search(ana, "北京的天气") == search(ana, "京") == ["我住在北京"]
    assert search(ana, "the %_") == []


def test_search_is_no_way_around_memory_being_off(acme):
    ana, off = acme.token(), acme.token(mode="off")
    say(ana, "Off to Lisbon")
    say(off, "Off to Oslo", name="other")
    assert texts(off, "other") == ["Off to Oslo"]
    assert search(off, "Lisbon") == search(ana, "Oslo") == []
