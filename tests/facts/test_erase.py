import subprocess

import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone

from accounts.actions.scopes import put_scope
from accounts.errors import Conflict, Invalid
from accounts.models import Tenant
from audit.vocabulary import Via
from facts import tasks
from facts.erasure import erase, legal_holds
from facts.models import Fact
from tests.leftovers import files_holding, tables_holding
from tests.restores import lost_to_a_restore
from tests.world import World, codes, ok

CODENAME = "Zorblatt"
SPANISH = "Prefers replies in Spanish."


def say(api, conversation, text, role="user"):
    ok(api.post(f"/conversations/{conversation}/turns", {"role": role, "text": text}))


def summarise(api, conversation, text):
    return api.put(f"/conversations/{conversation}/summary", {"text": text, "through_turn": 1})


def plant(world, user="ana"):
    """Put the codename in every store, among things that must survive. Returns the fact's id."""
    api = world.token(user)
    say(api, "first", f"My dog is called {CODENAME}.")
    say(api, "first", f"{CODENAME} is a fine name!", "assistant")
    say(api, "first", "Anyway, I enjoy hiking in the mountains.")
    ok(summarise(api, "first", f"They own a hound, one {CODENAME.upper()}."))
    ok(api.put("/conversations/first", {"state": {"pet": CODENAME}}))
    say(api, "other", "What is the capital of Peru?")
    ok(summarise(api, "other", "They asked about Peru."))
    ok(api.post("/runs/r/steps", {"kind": "tool_call", "tool": "vet", "text": f"find({CODENAME})"}))
    source = {"conversation": "first", "turn": 1, "quote": f"called {CODENAME}"}
    fact = api.store(f"Has a dog called {CODENAME}.", source=source)
    changed = api.remember(f"Has a beagle called {CODENAME}.", replaces=fact)
    assert changed["outcome"] == "updated", changed
    api.propose(f"Always ask after {CODENAME}.", standing_order=True)
    api.store("Enjoys hiking in the mountains.", source={"conversation": "first", "turn": 3})
    return fact


def erase_fact(world, fact, user="ana", **fields):
    return ok(world.app.post("/erasures", {"user": user, "fact": fact, **fields}))


def test_erasing_a_fact_reaches_every_copy_and_nothing_else(acme):
    fact = plant(acme)
    say(acme.token("ben"), "first", "I am ben, and I have a dog.")
    assert len(tables_holding(CODENAME)) == 6
    preview = erase_fact(acme, fact, preview=True)["counts"]
    counts = erase_fact(acme, fact)["counts"]
    assert tables_holding(CODENAME) == set()
    expected = {
        "facts": 1,
        "versions": 2,
        "proposals": 1,
        "turns": 2,
        "summaries": 1,
        "trace_steps": 1,
    }
    assert counts == preview
    assert {name: counts[name] for name in expected} == expected
    assert acme.token().texts() == ["Enjoys hiking in the mountains."]
    assert acme.tenant.turns.count() == 3
    assert b"They asked about Peru." in acme.token().get("/conversations/other").content


@pytest.mark.sqlite
def test_erased_bytes_leave_the_files(transactional_db):
    acme = World("acme")
    receipt = erase_fact(acme, plant(acme))
    assert receipt["scrubbed_at"] is None
    assert files_holding(CODENAME)
    tasks.scrub_files()
    assert files_holding(CODENAME) == set()
    assert ok(acme.app.get(f"/erasures/{receipt['id']}"))["scrubbed_at"]


@pytest.mark.sqlite
def test_a_slow_rewrite_is_followed_by_a_rest(transactional_db, time_machine):
    acme = World("acme")
    time_machine.move_to(timezone.now())

    def slowly(execute, sql, *rest):
        time_machine.shift(30 * (sql == "VACUUM"))
        return execute(sql, *rest)

    def waiting_after(seconds, *erased):
        for user in erased:
            erase.erase_person(acme.operator, acme.person(user))
        time_machine.shift(seconds)
        with connection.execute_wrapper(slowly):
            tasks.scrub_files()
        return acme.tenant.erasures.filter(scrubbed_at=None).count()

    assert [waiting_after(0, "ana"), waiting_after(200, "ben", "cy"), waiting_after(80)] == [
        0,
        2,
        0,
    ]


@pytest.mark.postgres
def test_erased_text_is_not_in_a_dump(transactional_db):
    acme = World("acme")
    fact = plant(acme)
    url = settings.DATABASES["default"]
    target = f"postgres://{url['USER']}:{url['PASSWORD']}@{url['HOST']}:{url['PORT'] or 5432}/"

    def dump():
        return subprocess.check_output(
            ["pg_dump", target + connection.settings_dict["NAME"]]
        ).lower()

    assert CODENAME.lower().encode() in dump()
    erase_fact(acme, fact)
    assert CODENAME.lower().encode() not in dump()


def test_common_fact_takes_only_the_turns_that_repeat_it(acme):
    ana = acme.token()
    fact = ana.store(SPANISH, always=True)
    for text in ("I prefer replies in Spanish.", "Who won the Spanish league?", "I prefer tea."):
        say(ana, "c", text)
        ana.recall(text, conversation="c")
    assert erase_fact(acme, fact)["counts"]["turns"] == 1


@pytest.mark.parametrize("recall", [{"conversation": "c"}, {}])
def test_summary_of_a_conversation_that_was_given_the_fact_is_dropped(acme, recall):
    ana = acme.token()
    fact = ana.store(SPANISH, always=True)
    ana.recall("Hello", **recall)
    say(ana, "c", "Hello")
    ok(summarise(ana, "c", "They like to be answered in Castilian."))
    erase_fact(acme, fact)
    assert tables_holding("Castilian") == set()


def test_summary_written_before_an_erasure_is_rejected(acme):
    fact, ana = plant(acme), acme.token()
    ok(ana.get("/conversations/first"))
    erase_fact(acme, fact)
    assert summarise(ana, "first", f"About {CODENAME}.").status_code == 409
    assert tables_holding(CODENAME) == set()


def test_retried_write_does_not_bring_erased_text_back(acme):
    ana = acme.token()
    body = {
        "text": f"Has a dog called {CODENAME}.",
        "origin": "stated",
        "source": {"conversation": "c", "turn": 1},
    }
    key = {"Idempotency-Key": "one"}
    erase_fact(acme, ok(ana.post("/facts", body, **key))["fact"]["id"])
    for headers in (key, {}):
        response = ana.post("/facts", body, **headers)
        assert (response.status_code, CODENAME.encode() in response.content) == (422, False)
    assert tables_holding(CODENAME) == set()
    for text in ("Hello", f"I have a dog called {CODENAME}."):
        say(ana, "c", text)
    said_again = body | {"source": {"conversation": "c", "turn": 2}}
    assert ana.post("/facts", said_again).status_code == 201


def test_erasing_a_person_leaves_everyone_else_whole(acme, globex):
    user = "ana.lopez@example.com"
    acme.scope("repo:api", "project", {user: "writer", "ben": "reader"}, trusts_agents=True)
    plant(acme, user)
    ana = acme.token(user)
    source = {"conversation": "chat-of-ana", "turn": 1, "quote": "honestly we use pytest"}
    ana.store("The API uses pytest.", scope="repo:api", source=source)
    acme.token("ben").store(SPANISH)
    globex.token("ana").store(SPANISH)
    portal = acme.portal(user)

    ok(acme.app.post("/erasures", {"user": user}))

    for text in (CODENAME, user, "hiking", "chat-of-ana", "honestly"):
        assert tables_holding(text) == set()
    assert files_holding(user, settings.JOURNAL_DIR) == set()
    assert (ana.get("/facts").status_code, portal.get("/portal/").status_code) == (401, 403)
    assert sorted(acme.token("ben").texts()) == [SPANISH, "The API uses pytest."]
    assert globex.token("ana").texts() == [SPANISH]
    assert acme.token(user).texts() == []
    assert acme.tenant.erasures.filter(person_key=acme.tenant.person_key(user)).exists()


def test_person_with_many_rows_is_erased_whole(acme):
    ana = acme.token()
    say(ana, "c", "Hello")
    turn = acme.tenant.turns.get()
    type(turn).across_tenants.bulk_create(
        type(turn)(tenant=acme.tenant, conversation=turn.conversation, number=n, text=CODENAME)
        for n in range(2, 1500)
    )
    assert ok(acme.app.post("/erasures", {"user": "ana"}))["counts"]["turns"] == 1499
    assert tables_holding(CODENAME) == set()


def test_pause_outlives_its_person(acme):
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))
    ok(acme.app.post("/erasures", {"user": "ana"}))
    assert codes(acme.token().remember(SPANISH)) == ["paused"]


def test_null_fact_does_not_erase_the_person(acme):
    acme.token().store(SPANISH)
    assert acme.app.post("/erasures", {"user": "ana", "fact": None}).status_code == 400


def test_nobody_erases_anothers_fact(acme):
    fact = acme.token().store(SPANISH)
    acme.person("ben")
    assert acme.app.post("/erasures", {"user": "ben", "fact": fact}).status_code == 404


def test_erasing_one_agents_memory_leaves_the_others(acme):
    plant(acme)
    acme.agent("sales")
    acme.token(agent="sales").store(SPANISH)
    ok(acme.app.post("/erasures", {"user": "ana", "agent": "helper"}))
    assert (tables_holding(CODENAME), acme.token(agent="sales").texts()) == (set(), [SPANISH])


def test_erasing_a_conversation_keeps_its_facts_without_its_words(acme):
    plant(acme)
    ok(acme.app.post("/erasures", {"user": "ana", "agent": "helper", "conversation": "first"}))
    assert acme.token().get("/conversations/first").status_code == 404
    assert not Fact.history.exclude(quote="", conversation="").exists()
    assert (len(acme.token().texts()), acme.tenant.turns.count()) == (2, 1)


def test_erasing_a_scope(acme):
    acme.scope("repo:api", "project", trusts_agents=True)
    ana, text = acme.token(), f"The build server is called {CODENAME}."
    say(ana, "c", text)
    ana.store(text, scope="repo:api", source={"conversation": "c", "turn": 1})
    ana.store(SPANISH)
    assert ok(acme.app.delete("/scopes/repo:api"))["counts"]["facts"] == 1
    assert (tables_holding(CODENAME), tables_holding("repo:api"), ana.texts()) == (
        set(),
        set(),
        [SPANISH],
    )


def test_erasing_a_scope_outlives_a_restore_from_before_its_fact(acme):
    acme.scope("repo:api", "project", trusts_agents=True)
    ana, text = acme.token(), f"The build server is called {CODENAME}."
    say(ana, "c", text)
    with lost_to_a_restore():
        ana.store(text, scope="repo:api", source={"conversation": "c", "turn": 1})
        ok(acme.app.delete("/scopes/repo:api"))
    assert tables_holding(CODENAME) | tables_holding("repo:api") == set()


@pytest.mark.parametrize("kind", ["project", "tenant"])
def test_erasing_a_shared_fact_reaches_all_who_were_given_it(acme, kind):
    team = {"ana": "writer", "rita": "manager"}
    acme.scope("team", kind, team | ({"ben": "reader"} if kind == "project" else {}))
    text = f"The build server is called {CODENAME}."
    fact = ok(acme.decide(acme.token().propose(text, scope="team"), "rita"))["fact"]["id"]
    for reader in (acme.token("ben"), acme.agent_key()):
        assert reader.recall("What is the build server called?", scopes=["team"])
        say(reader, "c", text, "assistant")
    acme.scope("team", kind, team)
    erase_fact(acme, fact, "rita")
    assert tables_holding(CODENAME) == set()


def test_erasing_a_tenant(acme, globex):
    plant(acme)
    acme.staff("ada", admin=True)
    put_scope(acme.operator, "acme-team", "group")
    globex.token().store(SPANISH)
    erase.erase_tenant(acme.operator)
    assert (tables_holding(CODENAME), tables_holding("acme")) == (set(), set())
    assert (Tenant.objects.count(), globex.token().texts()) == (1, [SPANISH])
    assert acme.app.get("/policy").status_code == 401


def test_legal_hold_keeps_one_copy_until_it_is_released(acme):
    fact = plant(acme)
    hold = legal_holds.place_hold(acme.operator, acme.person("ana"), reason="A dispute")
    receipt = erase_fact(acme, fact)
    assert receipt["held"]
    assert CODENAME not in str(receipt)
    assert tables_holding(CODENAME) == {"facts_erasure"}
    with pytest.raises(Conflict):
        erase.erase_tenant(acme.operator)
    legal_holds.release_hold(acme.operator, hold.pk, reason="Settled")
    assert tables_holding(CODENAME) == set()
    assert not ok(acme.app.get(f"/erasures/{receipt['id']}"))["held"]


def test_refused_text_is_kept_nowhere(acme, caplog):
    card = "4111" + "1111" * 3
    body = {"text": f"Pays with {card}.", "origin": "stated", "source": {"run": f"run {card}"}}
    response = acme.token().post("/facts", body, **{"Idempotency-Key": card})
    assert response.status_code == 422
    assert (tables_holding(card), files_holding(card)) == (set(), set())
    assert card not in caplog.text + response.text


def test_summary_written_from_a_recall_that_named_no_conversation_is_rejected(acme):
    ana = acme.token()
    fact = ana.store(f"Has a cat called {CODENAME}.")
    say(ana, "c", "What should I buy for my cat?")
    assert ana.recall("What is my cat called?")
    erase_fact(acme, fact)
    assert summarise(ana, "c", f"They want a gift for {CODENAME}.").status_code == 409


def test_erasure_reaches_a_retired_twin_and_a_waiting_procedure(acme):
    ana, text = acme.token(), f"Has a cat called {CODENAME}."
    ok(ana.delete(f"/facts/{ana.store(text)}"))
    fact = ana.store(text)
    procedure = {"text": "Booking a trip", "steps": ["Compare fares"], "origin": "stated"}
    pitfall = {"pitfalls": [f"Forgetting a sitter for {CODENAME}"], "source": {"run": "r"}}
    ok(ana.post("/procedures", procedure | pitfall))
    erase_fact(acme, fact)
    assert tables_holding(CODENAME) == set()


@pytest.mark.parametrize("reason", ["-", "Asked by ana@example.com"])
def test_a_hold_begins_and_ends_only_with_a_reason_that_may_be_kept(acme, reason):
    hold = legal_holds.place_hold(acme.operator, acme.person("ana"), reason="Matter 12")
    with pytest.raises(Invalid):
        legal_holds.place_hold(acme.operator, acme.person("ana"), reason=reason)
    with pytest.raises(Invalid):
        legal_holds.release_hold(acme.operator, hold.pk, reason=reason)


def test_an_admin_cannot_erase_themselves(acme):
    acme.staff("ada", admin=True)
    with pytest.raises(Conflict):
        erase.erase_person(acme.actor("ada", Via.CONSOLE), acme.person("ada"))
