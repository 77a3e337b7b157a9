import json
from typing import get_args
from uuid import uuid4

import pytest
from memoryadmin_client import Toolkit, results

from sentences.subjects import Subject

SPANISH = "Prefers replies in Spanish."


def call(toolkit, name, **arguments):
    return json.loads(toolkit.call(name, arguments))


def test_a_model_settles_a_conflict_and_forgets(memory):
    toolkit = Toolkit(memory)
    call(toolkit, "remember", text="Works from Lisbon.", replaces="")
    [old] = call(toolkit, "remember", text="Works from Oslo.")["conflicts"]
    call(toolkit, "remember", text="Works from Oslo.", replaces=old["id"])
    [fact] = call(toolkit, "recall", all=True)["facts"]
    assert fact == {"id": old["id"], "text": "Works from Oslo.", "disputed": False}
    assert call(toolkit, "forget", id=old["id"]) == {"outcome": "retired"}


def test_a_models_mistakes_are_answered_and_it_cannot_choose_its_evidence(memory):
    for name, arguments in [
        ("remember", {"text": SPANISH, "origin": "verified"}),
        ("remember", {"text": SPANISH, "topic": "language"}),
        ("remember", {"text": 7}),
        ("remember", "{not json"),
        ("remember", "[]"),
        ("recall", {}),
        ("forget", {}),
        ("forget", {"id": "../procedures"}),
        ("forget", {"id": "unknown"}),
        ("erase", {}),
    ]:
        assert json.loads(Toolkit(memory).call(name, arguments)).keys() == {"error"}, arguments
    assert list(memory.facts()) == []


def test_in_a_conversation_only_what_the_person_said_is_kept(memory):
    toolkit = Toolkit(memory, conversation="c1")
    for _ in range(2):
        toolkit.prompt(["I prefer replies in Spanish."])
    assert memory.conversation("c1").turn_count == 1
    assert call(toolkit, "remember", text="Works from Oslo.")["outcome"] == "refused"
    assert call(toolkit, "remember", text=SPANISH)["outcome"] == "stored"


def test_words_that_are_said_again_are_a_new_turn_even_with_no_history(app, memory):
    toolkit = Toolkit(memory, conversation="c1")
    said = ["I prefer replies in Spanish.", "What time is it?", "I prefer replies in Spanish."]
    for message in said:
        toolkit.prompt(message)
        toolkit.prompt([message])
    assert [turn.text for turn in memory.turns("c1")] == said
    assert call(toolkit, "remember", text=SPANISH)["outcome"] == "stored"

    app.erase("ana", agent="helper", conversation="c1")
    toolkit.prompt(said[-1:])
    assert memory.search_conversations("Spanish") == []


@pytest.mark.parametrize("mode", ["off", "private"])
def test_a_conversations_mode_applies(memory, mode):
    memory.remember(SPANISH, always=True)
    memory.put_conversation("c1", mode=mode)
    toolkit = Toolkit(memory, conversation="c1")
    assert toolkit.prompt(["I work from Oslo."]) == ""
    assert call(toolkit, "recall", all=True)["facts"] == []
    assert call(toolkit, "remember", text="Works from Oslo.")["outcome"] == "refused"


def test_no_message_breaks_the_prompt(memory):
    memory.remember(SPANISH, always=True)
    toolkit = Toolkit(memory, conversation=uuid4())
    assert toolkit.prompt([]) == toolkit.prompt([" "]) == ""
    assert SPANISH in toolkit.prompt(["word\0\ud83d " * 30_000])


def test_remember_that_cites_the_turn_that_said_it(memory):
    toolkit, said = Toolkit(memory, conversation="c1"), ["I live in Rotterdam."]
    toolkit.prompt(said)
    toolkit.prompt([*said, ("assistant", "A fine city."), "Remember that, please."])
    assert call(toolkit, "remember", text=said[0])["outcome"] == "stored"
    assert [fact.source["turn"] for fact in memory.facts()] == [1]


def test_a_model_can_send_what_the_person_confirmed(memory):
    toolkit = Toolkit(memory, conversation="c1")
    toolkit.prompt(["Hello", ("assistant", "Do you work from Oslo?"), "Yes, I do."])
    call(toolkit, "remember", text="Works from Oslo.", origin="confirmed")
    assert [(fact.origin, fact.evidence) for fact in memory.facts()] == [("confirmed", "checked")]


def test_a_model_can_ask_for_a_subject_that_was_left_out(memory):
    memory.remember("Avoids peanuts.")
    toolkit = Toolkit(memory)
    assert "food (1)" in toolkit.prompt(["How tall is Mount Everest?"])
    [fact] = call(toolkit, "recall", subject="food")["facts"]
    assert fact["text"] == "Avoids peanuts."
    assert set(get_args(results.Subject)) == set(Subject)
