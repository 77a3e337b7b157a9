import csv
import io
import json

import pytest

from accounts.errors import Forbidden, NotFound
from audit.vocabulary import Via
from oversight.access.bundle import bundle
from tests.officers import as_csv, downloaded
from tests.portal.household import (
    BRIEF,
    METRIC,
    SPANISH,
    at,
    converse,
    look_at,
    officer,
    said_spanish,
    share,
)
from tests.world import ok


def anas(world):
    return downloaded(world.actor("ana"))


def test_it_holds_every_store_of_the_person_and_nothing_of_anyone_else(acme, agent, ana):
    acme.scope("team")
    _talk, fact = said_spanish(agent)
    agent.recall("Should replies be in Spanish?")
    ana.post(at("correct", fact), {"text": "Prefers replies in French.", "version": 1})
    agent.propose(BRIEF, standing_order=True)
    share(acme, "The team meets on Tuesdays.")
    look_at(acme, "ana", "An access request")
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "read_only"}))
    acme.token("ben").store(METRIC)
    converse(acme.token("ben"), "chat", METRIC)

    kept = anas(acme)
    (own,) = kept["facts"]
    assert (kept["user"], own["agent"], own["state"]) == ("ana", "helper", "live")
    assert own["versions"][0]["source"] == {"conversation": "chat", "turn": 1}
    assert [version["text"] for version in own["versions"]] == [SPANISH, own["text"]]
    assert kept["recalls"][0]["facts"] == [{"id": str(fact), "version": 1, "text": SPANISH}]
    assert [turn["role"] for turn in kept["conversations"][0]["turns"]] == ["user", "assistant"]
    assert [proposal["text"] for proposal in kept["proposals"]] == [BRIEF, ""]
    assert kept["shared_facts"][0]["shared_with"] == "team"
    assert kept["staff_reads"][0]["reason"] == "An access request"
    assert kept["pauses"][0]["mode"] == "read_only"
    assert kept["trace_steps"]
    assert METRIC not in json.dumps(kept)
    records = {row["record"] for row in csv.DictReader(io.StringIO(as_csv(kept)))}
    assert records == {
        *("fact", "version", "shared_fact", "proposal", "conversation", "turn"),
        *("trace_step", "recall", "staff_read", "pause", "retention_days"),
    }


def test_a_project_that_the_person_left_is_gone_from_their_recalls(acme, agent):
    acme.scope("team", members={"ana": "reader", "ben": "writer", "rita": "manager"})
    share(acme, "The team meets on Tuesdays.", user="ben")
    agent.recall("When does the team meet?")
    assert "Tuesdays" in json.dumps(anas(acme))
    acme.scope("team", members={"rita": "manager"})
    assert "Tuesdays" not in json.dumps(anas(acme))
    assert anas(acme)["recalls"][-1]["not_shown"] == 1


def test_only_the_person_and_those_who_handle_their_requests_get_it(acme, globex, agent):
    person = acme.person("ana")
    acme.staff("ada", admin=True)
    assert bundle(officer(acme), person)["user"] == "ana"
    for other in (acme.actor("ben"), acme.actor("ada", Via.CONSOLE), agent.actor):
        with pytest.raises(Forbidden):
            bundle(other, person)
    with pytest.raises(NotFound):
        bundle(officer(globex), person)


def test_no_cell_of_the_csv_is_a_formula(acme, agent):
    converse(agent, "chat", '=HYPERLINK("x","y")\nsecond line')
    rows = csv.DictReader(io.StringIO(as_csv(anas(acme))))
    (text,) = (row["text"] for row in rows if row["record"] == "turn")
    assert text == '\'=HYPERLINK("x","y")\nsecond line'
