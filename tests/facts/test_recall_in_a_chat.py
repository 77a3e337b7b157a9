import pytest
from django.urls import reverse

from facts.models import FactIndex
from facts.recall.feedback import UNUSED_LIMIT
from sentences.words import count_tokens
from tests.conversations.talk import say
from tests.world import ok

AISLE, AIRPORT = "Prefers an aisle seat on flights.", "Normally flies from Manchester."
PEANUTS = "Avoids peanuts."
BOOKING, FOLLOW_UP = "Find me a flight to Berlin.", "and for next week?"
HISTORY = [{"role": "user", "content": BOOKING}, {"role": "assistant", "content": "There are two."}]


@pytest.fixture
def ana(acme):
    ana = acme.token()
    for text in (AISLE, AIRPORT, PEANUTS):
        ana.store(text)
    return ana


def scores(api, route="/recall", **fields):
    """What was recalled for the follow-up, and how strongly."""
    reply = ok(api.post(route, {"query": FOLLOW_UP, **fields}))
    record = ok(api.get(f"/recalls/{reply.get('recall', reply)['id']}"))
    return {fact["text"]: fact["score"] for fact in record["facts"]}


@pytest.mark.parametrize("route", ["/recall", "/context"])
def test_a_follow_up_is_read_with_the_history_or_the_kept_turns(ana, route):
    expected = scores(ana, route, history=HISTORY)
    assert AISLE in expected
    assert expected != scores(ana, route)
    assert (
        scores(ana, route, history=[*HISTORY, {"role": "user", "content": FOLLOW_UP}]) == expected
    )
    say(ana, BOOKING), say(ana, "There are two.", "assistant")
    assert scores(ana, route, conversation="c") == expected
    say(ana, FOLLOW_UP)
    assert scores(ana, route, conversation="c") == expected


def test_subjects_that_were_left_out_are_counted_and_can_be_asked_for(ana):
    found = ok(ana.post("/recall", {"subject": "food"}))
    assert [(fact["text"], fact["subject"]) for fact in found["facts"]] == [(PEANUTS, "food")]
    assert found["subjects_left_out"] == {"travel": 2}
    assert "travel (2)" in found["prompt"]
    assert sorted(ana.recall("Hello", subject="travel")) == [AIRPORT, AISLE]
    assert [f["text"] for f in ok(ana.get("/facts?subject=food"))["results"]] == [PEANUTS]
    context = ok(ana.post("/context", {"query": "Hello", "subject": "food"}))
    assert "travel (2)" in context["messages"][0]["content"]
    assert ana.post("/recall", {"subject": "sport"}).status_code == 400


def test_no_subject_is_named_in_a_pause_or_beyond_the_budget(acme, ana):
    whole = ok(ana.post("/recall", {"subject": "food"}))["prompt"]
    tight = ok(ana.post("/recall", {"subject": "food", "token_budget": count_tokens(whole) - 1}))
    assert (PEANUTS in tight["prompt"], "travel" in tight["prompt"]) == (True, False)
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))
    paused = ok(ana.post("/recall", {"query": BOOKING}))
    assert (paused["prompt"], paused["subjects_left_out"]) == ("", {})


def test_a_fact_that_awaits_its_subject_has_none(ana):
    FactIndex.objects.update(subject="")
    found = ok(ana.post("/recall", {"all": True}))
    assert {fact["subject"] for fact in found["facts"]} == {None}


def test_all_reads_the_projects_that_are_named(acme):
    for name in ("api", "web"):
        acme.scope(name, "project", trusts_agents=True)
    acme.token().store("The API service uses pytest.", scope="api")
    acme.token().store("The site is built with Vite.", scope="web")
    assert acme.token().recall("x", all=True) == []
    assert acme.token().recall("x", all=True, scopes=["api"]) == ["The API service uses pytest."]
    assert acme.token(scopes=["web"]).recall("x", all=True) == ["The site is built with Vite."]


def test_a_constraint_is_never_retired_as_unused(ana):
    FactIndex.objects.update(unused=UNUSED_LIMIT - 1)
    recall = ok(ana.post("/recall", {"all": True}))["id"]
    ok(ana.post(f"/recalls/{recall}/used", {"facts": []}))
    assert ana.texts() == [PEANUTS]


def test_an_agent_set_to_all_gets_everything_in_the_stable_part(acme, ana):
    assert ok(acme.app.put("/agents/helper", {"recall": "all"}))["recall"] == "all"
    assert sorted(ana.recall("Hello")) == [PEANUTS, AIRPORT, AISLE]
    one, other = (ok(ana.post("/context", {"query": query})) for query in ("Hello", BOOKING))
    assert (one["stable_messages"], one["messages"][0]) == (1, other["messages"][0])
    assert PEANUTS in one["messages"][0]["content"]


def test_where_not_everything_fits_what_the_request_needs_still_comes(acme, ana):
    acme.agent("helper", recall="all")
    for sport in ("tennis", "golf", "chess", "darts", "rugby", "cricket", "squash", "polo"):
        ana.store(f"Plays {sport}.")
    reply = ok(ana.post("/recall", {"query": "Which seat on the flight?", "token_budget": 170}))
    given = [fact["text"] for fact in reply["facts"]]
    assert given[0] == "Plays polo."
    assert AISLE in given
    assert PEANUTS not in given
    assert count_tokens(reply["prompt"]) <= 170


def test_the_portal_filters_by_subject(acme, ana):
    shown = acme.portal().get(reverse("portal:home"), {"subject": "food"}).content.decode()
    assert (PEANUTS in shown, AISLE in shown) == (True, False)
