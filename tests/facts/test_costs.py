"""Recalls, erasures and periodic jobs read the rows that concern them, and not the whole store."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.actions import pauses
from accounts.actions.scopes import put_scope
from accounts.models import Credential, Scope
from facts import tasks
from facts.erasure import erase, legal_holds
from facts.models import SteadyClock
from memoryadmin.celery import periodic_tasks
from tests.conversations.talk import say
from tests.costs import multiplied, prefer_indexes, rows_read
from tests.world import World, ok

CROWD = 300
TEAMS = 3000  # Far more than the permissions, which a plan may read whole.
RULE = "The API uses pytest."


@pytest.fixture(autouse=True)
def _no_dead_rows(django_db_setup, django_db_blocker):
    """What earlier tests left in PostgreSQL's files would change its plans and its counts."""
    if connection.vendor == "postgresql":
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            tables = map(connection.ops.quote_name, connection.introspection.table_names())
            cursor.execute(f"VACUUM FULL {', '.join(tables)}")


def chat(api):
    say(api, "I prefer replies in Spanish.")
    ok(api.post("/runs/c/steps", {"kind": "note", "text": "Looked it up"}))
    api.recall("Which test runner?", scopes=["repo"])
    api.recall("Which test runner?", scopes=["repo"], conversation="c")


def live(world, user):
    """Leave something of a person in every store. Returns their fact's id."""
    api = world.token(user)
    chat(api)
    api.propose("Always answer briefly.", standing_order=True)
    ok(api.post("/runs/c/steps", {"kind": "note", "text": "Hm"}, **{"Idempotency-Key": "k"}))
    source = {"conversation": "c", "turn": 1, "quote": "replies in Spanish"}
    return api.store("Prefers replies in Spanish.", source=source)


def test_no_statement_reads_the_bystanders(acme, globex, time_machine):
    with multiplied(CROWD):
        for world in (acme, globex):
            live(world, "bystander")
            person = world.person("bystander")
            erase.erase_fact(world.actor("bystander"), world.token("bystander").store("Skis."))
            pauses.pause(world.operator, person, "read_only")
        hold = legal_holds.place_hold(globex.operator, person, reason="A dispute")
        legal_holds.release_hold(globex.operator, hold.pk, reason="Settled")
        chat(globex.agent_key())
        tasks.encode_turns()  # Or they would be a backlog.
        Credential.across_tenants.update(expires_at=None)  # Or they would fall due.
    team = {"ana": "writer", "ben": "writer", "rita": "manager"}
    repo = acme.scope("repo", "project", team, trusts_agents=True)
    shared, _other = (acme.token().store(text, scope="repo") for text in (RULE, "CI runs nightly."))
    fact, ana, helper = live(acme, "ana"), acme.actor("ana"), acme.tenant.agents.get()
    live(acme, "ben")
    chat(acme.agent_key())
    conversation = acme.token().actor.private_id("c")
    brief = World("initech")
    ok(brief.app.put("/policy", {"conversation_days": 1, "trace_days": 1, "recall_days": 1}))
    live(brief, "cy")

    def run_jobs():
        time_machine.move_to(now := timezone.now() + timedelta(days=2))
        SteadyClock.objects.create(pk=1, steady=now, on_trial=now)
        for task in periodic_tasks():
            if "scrub" not in task.name:  # It rewrites the whole file.
                task.run()

    work = {
        "an agent's turn": lambda: live(acme, "cy"),
        "a shared write": lambda: acme.token().store("Deploys use Terraform.", scope="repo"),
        "context": lambda: ok(acme.token().post("/context", {"conversation": "c", "query": "Hi"})),
        "personal fact": lambda: erase.erase_fact(ana, fact),
        "shared fact": lambda: erase.erase_fact(acme.actor("rita"), shared),
        "conversation": lambda: erase.erase_conversation(ana, conversation),
        "memory": lambda: erase.erase_memory(ana, ana.person, helper),
        "person": lambda: erase.erase_person(acme.operator, acme.person("ben")),
        "departure": lambda: put_scope(acme.operator, "repo", "project", members={}, agents={}),
        "scope": lambda: erase.erase_scope(acme.operator, repo),
        "jobs": run_jobs,
    }
    scans = []
    for name, do in work.items():
        with rows_read() as reads:
            do()
        scans += [(name, rows, sql) for (_, sql), rows in reads.items() if rows >= CROWD]
    assert not scans, "\n".join(map(str, scans))
    assert not brief.tenant.turns.exists()


def test_a_recall_does_not_read_the_scopes_of_other_teams(acme):
    others = (Scope(tenant=acme.tenant, kind="group", name=f"team-{n}") for n in range(TEAMS))
    Scope.across_tenants.bulk_create(others)
    acme.scope("repo", "project", trusts_agents=True)
    acme.token().store(RULE, scope="repo")
    prefer_indexes()
    for api in (acme.token(), acme.agent_key()):
        with rows_read() as reads:
            assert api.recall("Does the API use pytest?", scopes=["repo"]) == [RULE]
        assert max(reads.values()) < TEAMS


def test_previewing_a_scopes_erasure_takes_no_queries_for_each_fact(acme):
    repo, counts = acme.scope("repo", "project", trusts_agents=True), []
    for text in (RULE, "CI runs nightly."):
        acme.token().store(text, scope="repo")
        with CaptureQueriesContext(connection) as queries:
            erase.erase_scope(acme.operator, repo, preview=True)
        counts.append(len(queries))
    assert counts[0] == counts[1]
