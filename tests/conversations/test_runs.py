from datetime import timedelta

from django.utils import timezone

from tests.conversations.talk import KEY, search
from tests.leftovers import tables_holding
from tests.world import ok


def step(api, text, kind="tool_call", **fields):
    return ok(api.post("/runs/r/steps", {"kind": kind, "text": text, **fields}))


def found(api, query):
    return search(api, query, "/run-search")


def test_a_run_is_one_timeline_of_steps_writes_and_recalls(acme):
    ana = acme.token()
    step(ana, "Looked up flights", tool="search_flights")
    fact = ana.store("Prefers aisle seats on flights.", source={"run": "r"})
    recall = ok(ana.post("/recall", {"query": "aisle seats", "run": "r"}))
    step(ana, "Timed out", "error")
    steps = ok(ana.get("/runs/r"))["steps"]
    assert [s["kind"] for s in steps] == ["tool_call", "write", "recall", "error"]
    assert steps[1]["result"]["fact"] == fact
    assert (steps[2]["id"], steps[2]["result"]) == (recall["id"], {"facts": [fact]})

    first = ok(ana.get("/runs/r?limit=3"))
    rest = ok(ana.get(first["next"].partition("/api/v1")[2]))
    assert (first["steps"], rest["steps"], rest["next"]) == (steps[:3], steps[3:], None)


def test_a_trace_is_searchable_and_never_recalled(acme):
    ana = acme.token()
    step(ana, "Gateway timed out", "error", tool="search_flights")
    assert found(ana, "gateway") == found(ana, "flights") == ["Gateway timed out"]
    assert ana.recall("Gateway timed out") == []


def test_a_run_is_the_callers_own(acme, globex):
    acme.agent("other")
    step(acme.token(), "Gateway timed out")
    others = [acme.token("ben"), acme.token(agent="other"), acme.agent_key(), globex.token()]
    for other in [*others, acme.token(mode="private")]:
        assert other.get("/runs/r").status_code == 404
        assert found(other, "gateway") == []


def test_secrets_stay_out_of_a_trace(acme):
    ana = acme.token()
    assert step(ana, f"Called with {KEY}")["redacted"]
    assert ana.post("/runs/r/steps", {"kind": "note", "tool": KEY}).status_code == 400
    assert ana.post(f"/runs/{KEY}/steps", {"kind": "note", "text": "Hi"}).status_code == 400
    assert not tables_holding(KEY[4:])


def test_a_step_of_a_private_conversation_is_not_kept(acme):
    ana = acme.token()
    ok(ana.put("/conversations/c", {"mode": "private"}))
    assert not step(ana, "Looked up quokkas", conversation="c")["kept"]
    assert not tables_holding("quokka")


def test_an_agent_cannot_forge_a_write(acme):
    assert acme.token().post("/runs/r/steps", {"kind": "write", "text": "x"}).status_code == 400


def test_old_traces_are_not_served(acme, time_machine):
    ana = acme.token()
    step(ana, "Gateway timed out")
    ana.recall("anything", run="r")
    time_machine.move_to(timezone.now() + timedelta(days=31))
    assert acme.token().get("/runs/r").status_code == 404
    assert found(acme.token(), "gateway") == []
