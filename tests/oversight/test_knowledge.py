from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from accounts.actions import agents, scopes
from facts.actions import lifetime
from oversight.access import knowledge
from tests.officers import FRENCH, METRIC, SEATS, SPANISH, Officer, readings
from tests.world import World, ok

MEETING = "The team meets on Tuesdays."


def at(day, hour=0):
    return datetime(2025, 3, day, hour, tzinfo=UTC)


@pytest.fixture
def clock():
    with time_machine.travel(at(1, 9), tick=False) as traveller:
        yield traveller


@pytest.fixture
def acme(db, clock):
    return World("acme")


def known(acme, day, agent="helper"):
    """Each text that was open to the agent, with the hours of the day between which it was."""
    span = knowledge.Span(at(day), at(day + 1))
    found = knowledge.could_know(
        acme.operator, acme.person("ana"), acme.tenant.agents.get(name=agent), span
    )
    return {
        each.wording.version and each.wording.version.text: [
            tuple((moment - span.start) // timedelta(hours=1) for moment in part)
            for part in each.spans
        ]
        for each in found.facts
    }


def test_a_fact_is_known_as_it_was_worded_then(acme, clock):
    clock.move_to(at(2, 10))
    fact = acme.token().store(SPANISH)
    clock.move_to(at(4, 15))
    assert acme.token().remember(FRENCH, replaces=fact)["outcome"] == "updated"
    clock.move_to(at(6, 8))
    lifetime.stop_using(acme.actor(), fact)
    assert [known(acme, day) for day in range(1, 8)] == [
        {},
        {SPANISH: [(10, 24)]},
        {SPANISH: [(0, 24)]},
        {SPANISH: [(0, 15)], FRENCH: [(15, 24)]},
        {FRENCH: [(0, 24)]},
        {FRENCH: [(0, 8)]},
        {},
    ]


def test_expiry_counts_though_no_job_ran(acme):
    acme.token().store(SPANISH, expires_at=at(3, 12).isoformat())
    assert (known(acme, 3), known(acme, 4)) == ({SPANISH: [(0, 12)]}, {})


def test_an_erased_fact_is_listed_without_its_text(acme, clock):
    fact = acme.token().store(SPANISH)
    clock.move_to(at(3, 12))
    ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
    assert (known(acme, 2), known(acme, 4)) == ({None: [(0, 24)]}, {})


def test_another_agents_fact_counts_only_once_opened_and_another_persons_never(acme, clock):
    acme.agent("other")
    acme.token("ben").store(METRIC)
    fact = acme.token("ana", "other").store(SEATS)
    clock.move_to(at(3, 12))
    lifetime.adjust(acme.actor(), fact, all_agents=True)
    assert (known(acme, 2), known(acme, 3)) == ({}, {SEATS: [(12, 24)]})


@pytest.mark.parametrize("leaver", ["person", "agent"])
def test_a_shared_fact_goes_by_that_days_grants(acme, clock, leaver):
    team = acme.scope("team")
    ok(acme.decide(acme.token().propose(MEETING, scope="team"), "rita"))
    clock.move_to(at(3, 12))
    holder = acme.person("ana") if leaver == "person" else acme.tenant.agents.get()
    scopes.set_role(acme.operator, team, holder, None)
    assert [known(acme, day) for day in (2, 3, 4)] == [
        {MEETING: [(0, 24)]},
        {MEETING: [(0, 12)]},
        {},
    ]


def test_a_tenant_scope_needs_no_grant_of_the_persons(acme):
    acme.person("ana")
    acme.scope("all", "tenant", members={"ben": "writer", "rita": "manager"})
    ok(acme.decide(acme.token("ben").propose(MEETING, scope="all"), "rita"))
    assert known(acme, 2) == {MEETING: [(0, 24)]}


def test_nothing_is_known_while_paused_stopped_or_switched_off(acme, clock):
    acme.token().store(SPANISH)
    helper = acme.tenant.agents.get()
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "read_only"}))
    clock.move_to(at(2, 2))
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "private", "until": at(2, 4).isoformat()}))
    clock.move_to(at(2, 8))
    agents.stop_agent(acme.operator, helper)
    clock.move_to(at(2, 10))
    agents.restart_agent(acme.operator, helper)
    clock.move_to(at(2, 20))
    acme.agent("helper", memory=False)
    assert (known(acme, 2), known(acme, 3)) == ({SPANISH: [(0, 2), (4, 8), (10, 20)]}, {})


def test_the_page_shows_what_was_given_that_day_for_a_reason(acme, clock):
    fact = acme.token().store(SPANISH)
    acme.token().store(SEATS)
    assert acme.token().recall("Which language should replies be in?") == [SPANISH]
    clock.move_to(at(2, 9))
    acme.token().remember(FRENCH, replaces=fact)
    acme.token().recall("Which language should replies be in?")
    cleo, ana = Officer(acme), acme.person("ana").pk
    query = {"agent": acme.tenant.agents.get().pk, "day": "2025-03-01"}

    assert "Spanish" not in cleo.get("knowledge", ana, **query).text
    page = cleo.post("knowledge", ana, query=query, reason="Complaint 4")
    [given] = page.context["given"]
    assert [wording.version.text for wording in given.facts] == [SPANISH]
    assert (SEATS in page.text, FRENCH in page.text) == (True, False)
    assert readings(acme, "ana") == ["Complaint 4"]
