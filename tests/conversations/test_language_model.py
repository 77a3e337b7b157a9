import json
import subprocess
import sys
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.actions.modes import make_private
from conversations.language_model import LanguageModel, Unavailable
from conversations.tasks import write_summaries
from facts.tasks import extract_facts
from tests.conversations.endpoint import Endpoint
from tests.conversations.talk import KEY, learn, read, say, summarise
from tests.leftovers import tables_holding
from tests.world import World, ok

SAID = "By the way, I prefer replies in Spanish."
FACT = {"text": "Prefers replies in Spanish.", "quote": "I prefer replies in Spanish"}


@pytest.fixture
def model(settings):
    with Endpoint() as endpoint:
        settings.LANGUAGE_MODEL, settings.LANGUAGE_MODEL_URL = "scripted", endpoint.url
        yield endpoint


def talker(world):
    ok(world.app.put("/policy", {"summary_every": 2}))
    world.agent("helper", extracts=True)
    return world.token()


def proposing(*facts):
    return lambda request: json.dumps({"facts": facts})


def later(time_machine):
    time_machine.move_to(timezone.now() + timedelta(minutes=3))


def test_nothing_is_sent_or_saved_up_while_there_is_no_model(acme, model, settings):
    settings.LANGUAGE_MODEL = ""
    ana = talker(acme)
    say(ana, SAID), say(ana, "Claro.", "assistant")
    write_summaries(), extract_facts()
    assert ana.texts() == ["I prefer replies in Spanish."]
    settings.LANGUAGE_MODEL = "scripted"
    write_summaries(), extract_facts()
    assert model.requests == []


def test_the_client_library_is_not_loaded_until_it_is_needed():
    script = (
        "import sys, django; django.setup(); import memoryadmin.urls, conversations.tasks,"
        " facts.tasks; sys.exit('openai' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_due_summary_is_written_once_redacted_and_built_on(acme, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-host")
    model.answer = lambda request: f"Planning Lisbon with {KEY}"
    ana = talker(acme)
    say(ana, "Plan Lisbon.")
    write_summaries()
    assert model.requests == []
    say(ana, "When?", "assistant")
    write_summaries(), write_summaries()
    assert read(ana)["summary"] == {"text": "Planning Lisbon with [redacted]", "through_turn": 2}
    assert model.keys == ["Bearer none"]

    say(ana, "In May."), say(ana, "Noted.", "assistant")
    write_summaries()
    asked = model.requests[1]["messages"][-1]["content"]
    assert "Planning Lisbon" in asked
    assert "In May." in asked
    assert "When?" not in asked


def test_a_backlog_is_summarised_in_parts(acme, model):
    model.answer = lambda request: "Long."
    ana = talker(acme)
    for _ in range(10):
        say(ana, "One day, then two. " * 67)
    write_summaries(), write_summaries()
    assert len(model.requests) == 2
    assert read(ana)["summary"]["through_turn"] == 10


@pytest.mark.parametrize("failure", [503, 401, b"{}", b"<html>", b'{"choices": []}'])
def test_an_outage_loses_nothing_and_logs_no_text(acme, model, time_machine, caplog, failure):
    model.answer = lambda request: failure
    ana = talker(acme)
    say(ana, SAID), say(ana, "Claro.", "assistant")
    for _ in range(2):
        write_summaries(), extract_facts()
    assert len(model.requests) == 2
    assert "asked again later" in caplog.text
    assert "Spanish" not in caplog.text

    later(time_machine)
    model.answer = proposing(FACT)
    write_summaries(), extract_facts()
    assert ana.texts() == [FACT["text"]]
    assert not read(ana)["summary_due"]


def test_a_model_that_hangs_is_given_up_on(acme, model, settings, caplog):
    settings.LANGUAGE_MODEL_TIMEOUT, released = 0.2, threading.Event()
    model.answer = lambda request: released.wait(30) and b""
    say(talker(acme), SAID)
    extract_facts()
    released.set()
    assert "took more than 0.2 seconds" in caplog.text


def test_a_trickle_of_bytes_does_not_outlast_the_timeout(model):
    model.answer = lambda request: iter(lambda: threading.Event().wait(0.02) or b" ", None)
    with pytest.raises(Unavailable, match="took more than"):
        LanguageModel("scripted", model.url, 0.3).ask([])


@pytest.mark.parametrize(
    ("rejected", "cap"), [((), "max_tokens"), (("max_tokens",), "max_completion_tokens")]
)
def test_the_cap_has_the_name_that_the_endpoint_takes_and_leaves_room_to_think(
    model, rejected, cap
):
    model.answer = lambda request: 400 if request.keys() & rejected else "<think>Hm.</think> Yes."
    assert LanguageModel.configured().ask([]).text == "Yes."
    assert model.requests[-1][cap] >= 4000


CUT_OFF = {"choices": [{"finish_reason": "length", "message": {"content": "They plan to"}}]}


@pytest.mark.parametrize("answer", [400, json.dumps(CUT_OFF).encode()], ids=["400", "cut off"])
def test_a_summary_that_cannot_be_had_is_not_stored_retried_or_in_the_way(
    acme, globex, model, time_machine, answer
):
    model.answer = lambda request: answer if "Lisbon" in str(request) else "Whole."
    ana, other = talker(acme), talker(globex)
    say(ana, "Plan Lisbon."), say(ana, "When?", "assistant")
    say(other, "One"), say(other, "Two")
    write_summaries()
    assert (read(ana)["summary"], read(other)["summary"]["text"]) == (None, "Whole.")
    model.requests.clear()
    later(time_machine)
    write_summaries()
    assert model.requests == []


def test_an_extracted_fact_has_its_quote_and_checked_evidence(acme, model):
    model.answer = proposing(FACT)
    ana = talker(acme)
    say(ana, SAID)
    extract_facts(), extract_facts()
    fact = acme.tenant.facts.get()
    assert (fact.text, fact.quote, fact.evidence) == (FACT["text"], FACT["quote"], "checked")
    assert acme.events("fact.stored").get().via == "extraction"
    assert len(model.requests) == 1


def test_only_the_persons_own_open_turns_are_read(acme, model):
    model.answer = proposing()
    say(acme.token(), "Said before the agent opted in.")
    ana = talker(acme)
    say(ana, "The agent's words.", "assistant"), say(ana, "A tool's words.", "tool")
    say(acme.token(mode="read_only"), "Said while not learning.")
    say(acme.token(autonomous=True), "Said with nobody there.", name="job")
    say(ana, "Don't remember this, but I am moving to Oslo.")
    say(ana, SAID)
    extract_facts(), extract_facts()
    assert [request["messages"][-1]["content"] for request in model.requests] == [SAID]


@pytest.mark.parametrize(
    "answer",
    [
        proposing({"text": "Owns a yacht.", "quote": FACT["quote"]}),
        proposing(FACT | {"quote": "I love Spanish replies"}),
        proposing(FACT | {"quote": "\u200b"}),
        proposing(FACT | {"text": "\0"}),
    ],
)
def test_what_the_model_makes_up_is_not_kept(acme, model, time_machine, answer):
    model.answer = answer
    say(talker(acme), SAID)
    extract_facts()
    later(time_machine)
    extract_facts()
    assert not acme.tenant.facts.exists()
    assert not acme.tenant.proposals.exists()
    assert len(model.requests) == 1


def test_json_in_a_fence_is_read_and_the_schema_has_no_limit_on_items(acme, model):
    model.answer = lambda request: f"Here:\n```json\n{json.dumps({'facts': [FACT]})}\n```"
    ana = talker(acme)
    say(ana, SAID)
    extract_facts()
    assert ana.texts() == [FACT["text"]]
    assert "maxItems" not in str(model.requests)


@pytest.mark.parametrize("answer", [400, "Sure! Here are the facts.", '{"facts": [{"text": 5}]}'])
def test_a_turn_that_the_model_cannot_answer_is_read_without_it_and_blocks_no_other(
    acme, model, answer
):
    model.answer = lambda request: answer if "Rotterdam" in str(request) else proposing(FACT)(None)
    ana = talker(acme)
    say(ana, "I live in Rotterdam."), say(ana, SAID)
    extract_facts(), extract_facts()
    assert ana.texts() == ["I live in Rotterdam.", FACT["text"]]


@pytest.mark.parametrize(
    ("answer", "kept"),
    [(proposing(FACT), FACT["text"]), (lambda request: 503, "I prefer replies in Spanish.")],
)
def test_learn_asks_the_model_only_to_word_a_fact_and_can_do_without_it(acme, model, answer, kept):
    model.answer = answer
    ana = talker(acme)
    learn(ana, "What time is it?"), learn(ana, f"{SAID}\n> I live in Rotterdam.")
    extract_facts()
    assert ana.texts() == [kept]
    assert [request["messages"][-1]["content"] for request in model.requests] == [SAID]


def test_nothing_is_caught_up_after_a_pause(acme, model):
    model.answer = proposing(FACT)
    ana = talker(acme)
    say(ana, SAID)
    pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": "read_only"}))["id"]
    extract_facts()
    ok(acme.app.delete(f"/pauses/{pause}"))
    say(ana, "Thanks.")
    extract_facts()
    assert [request["messages"][-1]["content"] for request in model.requests] == ["Thanks."]


INTERRUPTIONS = {
    "pause": lambda world: world.app.post("/pauses", {"user": "ana", "mode": "private"}),
    "private": lambda world: make_private(world.actor(), world.token().actor.private_id("c")),
    "erased conversation": lambda world: world.app.post(
        "/erasures", {"user": "ana", "agent": "helper", "conversation": "c"}
    ),
    "erased person": lambda world: world.app.post("/erasures", {"user": "ana"}),
}


@pytest.mark.parametrize("job", [write_summaries, extract_facts], ids=["summary", "extraction"])
@pytest.mark.parametrize("interruption", INTERRUPTIONS)
def test_what_lands_while_the_model_writes_wins(transactional_db, model, job, interruption):
    world = World("acme")
    ana = talker(world)
    say(ana, SAID), say(ana, "Claro.", "assistant")

    def interrupted(request):
        INTERRUPTIONS[interruption](world)
        return json.dumps({"facts": [FACT]})

    model.answer = interrupted
    job()
    assert len(model.requests) == 1
    assert not tables_holding(FACT["text"])


def test_the_agents_own_summary_is_not_overwritten(transactional_db, model):
    ana = talker(World("acme"))
    say(ana, "One"), say(ana, "Two")
    model.answer = lambda request: ok(summarise(ana, "The agent's.", 2)) and "The model's."
    write_summaries()
    assert read(ana)["summary"]["text"] == "The agent's."
