"""The gate's questions and the five outcomes, through the API."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from audit import chain
from facts.models import Fact, FactIndex
from sentences.models.network import Network
from tests.world import codes, ok

SPANISH = "Prefers replies in Spanish."
CARD = " ".join(["4111", "1111", "1111", "1111"])


def lifetime(reply):
    return datetime.fromisoformat(reply["fact"]["expires_at"]) - timezone.now()


def test_each_outcome_has_its_status(acme):
    ana = acme.token()

    def send(text, **fields):
        response = ana.post(
            "/facts", {"text": text, "origin": "stated", "source": {"run": "r"}, **fields}
        )
        return response.json()["outcome"], response.status_code

    assert send(SPANISH, topic="language") == ("stored", 201)
    assert send(SPANISH, topic="language") == ("unchanged", 200)
    assert send("Prefers replies in French.", topic="language") == ("updated", 200)
    assert send("Always sign off with the date.", standing_order=True) == ("held", 202)
    assert send(f"Pays with card {CARD}.") == ("refused", 422)


def test_memory_is_off_until_switched_on(acme):
    ok(acme.app.put("/agents/new", {}))
    assert codes(acme.token(agent="new").remember(SPANISH)) == ["memory_off"]


def test_refusal_says_why_and_where_it_belongs(acme):
    [reason] = acme.token().remember(SPANISH, origin="inferred")["reasons"]
    assert (reason["code"], reason["field"], reason["belongs_in"]) == (
        "inferred",
        "origin",
        "run_trace",
    )
    assert "Ask the person" in reason["message"]


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"topic": f"card {CARD}"}, "topic"),
        ({"source": {"run": "r", "quote": f"use {CARD} and Spanish"}}, "source.quote"),
        ({"source": {"run": f"run {CARD}"}}, "source.run"),
        ({"source": {"conversation": CARD, "turn": 1}}, "source.conversation"),
    ],
)
def test_every_text_field_passes_the_gate(acme, fields, field):
    reasons = acme.token().remember(SPANISH, **fields)["reasons"]
    assert [(reason["code"], reason["field"]) for reason in reasons] == [("secret", field)]


def test_our_own_key_is_refused(acme):
    assert "secret" in codes(acme.token().remember(f"Likes {acme.app.secret} a lot."))


def test_long_text_is_refused(acme):
    assert "too_long" in codes(acme.token().remember("Enjoys " + "very " * 60 + "long walks."))


def test_invisible_characters_are_removed(acme):
    reply = acme.token().remember("Prefers\u200b replies \u202ein Spanish.")
    assert reply["fact"]["text"] == SPANISH


def test_verified_fact_needs_an_allowed_tool_and_field(acme):
    acme.agent("helper", tools={"profile": ["language"]})
    ana = acme.token()

    def send(field, origin="verified"):
        return ana.remember(SPANISH, origin=origin, source={"tool": "profile", "field": field})

    assert codes(send("notes")) == ["tool_not_allowed"]
    assert codes(send("language", origin="stated")) == ["tool_not_allowed"]
    assert send("language")["fact"]["evidence"] == "allowlisted"


def test_tenant_may_allow_a_category_but_never_secrets(acme):
    text = "Has been diagnosed with type 1 diabetes."
    assert "health" in codes(acme.token().remember(text))
    ok(acme.app.put("/policy", {"allowed_categories": ["health"]}))
    assert acme.token().remember(text)["outcome"] == "stored"
    assert acme.events("policy.changed").get().details["allowed_categories"] == ["health"]
    assert acme.app.put("/policy", {"allowed_categories": ["secret"]}).status_code == 400


@pytest.mark.parametrize(
    "spelling", ["Blue Heron", "blue-heron", "ＢＬＵＥ ＨＥＲＯＮ", "BlueHeron"]
)
def test_blocked_term_is_refused(acme, spelling):
    ok(acme.app.put("/policy", {"blocked_terms": ["blue heron", "tea"]}))
    assert "blocked_term" in codes(acme.token().remember(f"Works on the {spelling} project."))
    assert acme.token().remember("Enjoys team sports.")["outcome"] == "stored"


def test_dry_run_changes_nothing(acme):
    ana, length = acme.token(), acme.tenant.chain.events.count
    before = length()
    reply = ok(ana.post("/gate", {"text": SPANISH, "origin": "stated", "source": {"run": "r"}}))
    assert (reply["outcome"], ana.texts(), length()) == ("stored", [], before)


def test_without_a_model_writes_wait_and_recall_is_by_words(acme, settings, tmp_path):
    ana = acme.token()
    ana.store("Collects stamps.")
    settings.MODEL_FOLDER = str(tmp_path)
    reply = ana.remember(SPANISH)
    assert (reply["outcome"], codes(reply)) == ("held", ["unreadable"])
    assert ana.remember(f"Pays with {CARD}.")["outcome"] == "refused"
    assert acme.decide(reply["proposal"]["id"], "ana").status_code == 503
    assert ana.recall("Which stamps?") == ["Collects stamps."]
    settings.MODEL_FOLDER = ""
    assert ok(acme.decide(reply["proposal"]["id"], "ana"))["outcome"] == "stored"


def test_no_model_runs_under_the_lock(acme, monkeypatch):
    locked, run = [], Network._states
    monkeypatch.setattr(Network, "_states", lambda *a: locked.append(chain.is_locked()) or run(*a))
    ana = acme.token()
    ana.store("Lives in Lisbon.")
    FactIndex.objects.update(model="another model")
    proposal = ana.propose("Lives in Oslo.")
    decision = {"user": "ana", "decision": "approve"}
    ok(acme.app.post(f"/proposals/{proposal}/decision", decision, **{"Idempotency-Key": "k"}))
    assert ana.texts() == ["Lives in Oslo."]
    assert set(locked) == {False}


class TestChanges:
    def test_replaces_updates_in_place_with_a_history(self, acme):
        ana = acme.token()
        fact = ana.store("Works from Lisbon.")
        reply = ana.remember("Works from Oslo.", replaces=fact)
        assert (reply["fact"]["id"], reply["previous"]["text"]) == (fact, "Works from Lisbon.")
        history = ok(ana.get(f"/facts/{fact}/history"))["results"]
        assert [(v["version"], v["text"], v["by"]) for v in history] == [
            (2, "Works from Oslo.", "agent"),
            (1, "Works from Lisbon.", "agent"),
        ]

    def test_contradiction_is_held_and_the_old_fact_is_served_as_disputed(self, acme):
        ana = acme.token()
        old = ana.store("Works from Lisbon.")
        reply = ana.remember("Works from Oslo.")
        assert (reply["outcome"], [c["id"] for c in reply["conflicts"]]) == ("held", [old])
        recalled = ok(ana.post("/recall", {"query": "Where does she work from?"}))
        assert [(f["text"], f["disputed"]) for f in recalled["facts"]] == [
            ("Works from Lisbon.", True)
        ]
        assert "possibly out of date" in recalled["prompt"]

    @pytest.mark.parametrize(
        ("field", "expected"),
        [
            ("replaces", ["Works from Oslo."]),
            ("coexists_with", ["Works from Lisbon.", "Works from Oslo."]),
        ],
    )
    def test_agent_settles_a_contradiction(self, acme, field, expected):
        ana = acme.token()
        old = ana.store("Works from Lisbon.")
        proposal = ana.propose("Works from Oslo.")
        ana.remember("Works from Oslo.", **{field: old if field == "replaces" else [old]})
        assert ana.texts() == expected
        assert not ok(ana.get(f"/facts/{old}"))["disputed"]
        assert ok(ana.get(f"/proposals/{proposal}"))["status"] == "superseded"

    def test_second_language_retires_nothing(self, acme):
        ana = acme.token()
        ana.store("Speaks French.")
        ana.remember("Speaks German.")
        assert "Speaks French." in ana.texts()

    def test_restatement_renews_but_an_echo_does_not(self, acme, time_machine):
        first = acme.token().remember(SPANISH)
        time_machine.move_to(timezone.now() + timedelta(days=10))
        ana = acme.token()
        renewed = ana.remember(SPANISH)
        assert renewed["fact"]["expires_at"] > first["fact"]["expires_at"]
        assert ana.recall("Which language for replies?") == [SPANISH]
        time_machine.shift(timedelta(minutes=10))
        echo = ana.remember(SPANISH)
        assert (echo["outcome"], echo["fact"]) == ("unchanged", renewed["fact"])

    def test_slow_write_from_an_older_turn_loses(self, acme):
        ana = acme.token()
        ana.store(SPANISH, topic="language", source={"conversation": "c", "turn": 9})
        late = ana.remember(
            "Prefers replies in French.", topic="language", source={"conversation": "c", "turn": 4}
        )
        assert (codes(late), ana.texts()) == (["newer_value_kept"], [SPANISH])

    def test_slow_write_loses_to_a_later_restatement(self, acme):
        ana = acme.token()
        for text, turn in ((SPANISH, 1), (SPANISH, 5), ("Prefers replies in French.", 3)):
            ana.remember(text, topic="language", source={"conversation": "c", "turn": turn})
        assert ana.texts() == [SPANISH]

    def test_restatement_takes_on_its_topic(self, acme):
        ana = acme.token()
        fact = ana.store(SPANISH)
        ana.remember(SPANISH, topic="language")
        assert ana.remember("Prefers replies in French.", topic="language")["fact"]["id"] == fact

    def test_topic_of_an_expired_fact_is_free_again(self, acme, time_machine):
        acme.token().store(SPANISH, topic="language")
        time_machine.move_to(timezone.now() + timedelta(days=400))
        reply = acme.token().remember("Prefers replies in French.", topic="language")
        assert (reply["outcome"], "previous" in reply) == ("stored", False)

    @pytest.mark.parametrize("field", ["user", "scope", "tenant", "agent", "pinned"])
    def test_patch_cannot_move_a_fact(self, acme, field):
        ana = acme.token()
        response = ana.patch(f"/facts/{ana.store(SPANISH)}", {field: "other"})
        assert (response.status_code, response.json()["errors"][0]["field"]) == (400, field)

    def test_patch_passes_the_gate(self, acme):
        ana = acme.token()
        assert (
            ana.patch(f"/facts/{ana.store(SPANISH)}", {"text": f"Card {CARD}"}).status_code == 422
        )
        assert ana.texts() == [SPANISH]

    def test_if_match_stops_a_lost_update(self, acme):
        ana = acme.token()
        path = f"/facts/{ana.store(SPANISH)}"
        seen = {"If-Match": ana.get(path)["ETag"]}
        assert ana.patch(path, {"text": "Prefers replies in French."}, **seen).status_code == 200
        assert ana.patch(path, {"text": "Prefers replies in Dutch."}, **seen).status_code == 412
        assert ana.delete(path, **seen).status_code == 412


class TestLifetime:
    @pytest.mark.parametrize(
        ("kind", "days"), [("profile", 365), ("project", 90), ("episodic", 90)]
    )
    def test_default_expiry(self, acme, kind, days):
        assert lifetime(acme.token().remember(SPANISH, type=kind)).days == days - 1

    def test_expiry_is_cut_to_the_policy(self, acme):
        assert (
            lifetime(acme.token().remember(SPANISH, expires_at="2999-01-01T00:00:00Z")).days == 729
        )

    def test_expiry_with_an_offset_is_the_same_instant(self, acme, settings):
        settings.TIME_ZONE = "Asia/Tokyo"
        day = (timezone.now() + timedelta(days=40)).date()
        acme.token().store(SPANISH, expires_at=f"{day}T10:00:00-05:00")
        assert Fact.across_tenants.get().expires_at == datetime(
            day.year, day.month, day.day, 15, tzinfo=UTC
        )

    def test_one_more_than_the_cap_retires_the_least_valuable(self, acme):
        ok(acme.app.put("/policy", {"personal_cap": 2}))
        ana = acme.token()
        used, unused = ana.store(SPANISH), ana.store("Enjoys hiking in the mountains.")
        recall = ok(ana.post("/recall", {"all": True}))["id"]
        ok(ana.post(f"/recalls/{recall}/used", {"facts": [used]}))
        assert [fact["id"] for fact in ana.remember("Plays the cello.")["evicted"]] == [unused]

    def test_scope_full_of_protected_facts_refuses(self, acme):
        ok(acme.app.put("/policy", {"personal_cap": 1}))
        ana = acme.token()
        ana.store(SPANISH)
        Fact.across_tenants.update(pinned=True)
        assert codes(ana.remember("Plays the cello.")) == ["full"]


class TestSharedScopes:
    def test_project_fact_needs_proof_or_trust(self, acme):
        acme.scope("repo:pay", "project")
        ana = acme.token(scopes=["repo:pay"])
        assert codes(ana.remember("The API uses pytest.", type="project")) == [
            "unverified_project_fact"
        ]
        acme.scope("repo:pay", "project", trusts_agents=True)
        reply = ana.remember("The API uses pytest.", type="project")
        assert (reply["fact"]["scope"], lifetime(reply).days) == ("repo:pay", 179)

    @pytest.mark.parametrize(
        "grants", [{"members": {"ana": "reader"}}, {"agents": {"helper": "reader"}}]
    )
    def test_both_person_and_agent_must_be_writers(self, acme, grants):
        acme.scope("team", **grants)
        assert codes(acme.token().remember(SPANISH, scope="team")) == ["scope_not_writable"]

    def test_hidden_scope_looks_like_a_missing_one(self, acme):
        acme.scope("team", members={})
        ana = acme.token()
        assert ana.remember(SPANISH, scope="team") == ana.remember(SPANISH, scope="nothing")

    def test_recalled_fact_is_not_copied_to_another_scope(self, acme):
        acme.scope("repo:pay", "project", trusts_agents=True)
        ana = acme.token()
        ana.store(SPANISH)
        assert ana.recall("Which language for replies?")
        assert codes(ana.remember(SPANISH, scope="repo:pay")) == ["copied_from_other_scope"]

    def test_autonomous_run_queues_nothing(self, acme):
        acme.scope("team")
        for caller in (acme.agent_key(), acme.token(autonomous=True)):
            assert (
                codes(caller.remember("The team meets on Tuesdays.", scope="team"))[0]
                == "needs_approval"
            )
        assert not acme.tenant.proposals.exists()

    def test_teammate_sees_no_private_source(self, acme):
        acme.scope("repo:pay", "project", {"ana": "writer", "ben": "reader"}, trusts_agents=True)
        source = {
            "conversation": "anas-private-chat",
            "turn": 1,
            "quote": "we use pytest, honestly",
        }
        fact = acme.token().store("The API uses pytest.", scope="repo:pay", source=source)
        for path in (f"/facts/{fact}", f"/facts/{fact}/history", "/facts"):
            assert b"anas-private-chat" in acme.token("ana").get(path).content
            shown = acme.token("ben").get(path).content
            assert b"uses pytest" in shown
            assert b"anas-private-chat" not in shown
            assert b"honestly" not in shown
