"""One deployment, put through each fault in turn. TEST_FAULTS=full makes it long."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests import journey
from tests.faults.crowd import HOBBIES, Crowd
from tests.faults.stack import IS_FULL
from tests.servers import eventually
from tests.tenants import Tenant, stated
from tests.world import ok

KILLS, RESTARTS, WRITES = (50, 3, 500) if IS_FULL else (2, 1, 100)
FREQUENT_TASK = "imports.tasks.advance_imports"

START_IMPORT = """
from accounts.actor import Actor
from imports import actions
operator = Actor.operator(Tenant.objects.get(slug="{slug}"))
lines = "".join(f"p{{number}},Enjoys chess.\\n" for number in range({rows}))
batch = actions.upload(operator, f"user,text\\n{{lines}}".encode(), agent="helper")
while actions.advance(batch):
    pass
actions.start(operator, batch.pk)
"""


def at_once(calls):
    together = threading.Barrier(len(calls))

    def run(call):
        together.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def tasks_run_again(stack):
    now = time.time()
    eventually(lambda: stack.last_ran(FREQUENT_TASK) > now)


def readiness(stack):
    return httpx.get(f"{stack.server.url}/readyz", timeout=30)


@pytest.mark.postgres
def test_the_production_stack_does_the_main_job_and_passes_the_probe(stack):
    journey.over_http(stack.server)
    stack.server.run("probe")
    tasks_run_again(stack)
    assert readiness(stack).json()["status"] == "ok"
    assert not (stack.server.home / "beat.lock").exists()


def test_sixteen_identical_writes_make_one_fact(stack):
    ana = Tenant(stack.server).agent_for("ana")
    replies = at_once([lambda: ok(ana.post("/facts", json=stated("Enjoys chess.")))] * 16)
    assert Counter(reply["outcome"] for reply in replies) == {"stored": 1, "unchanged": 15}
    assert len(ok(ana.get("/facts"))["results"]) == 1


def test_nothing_crosses_between_tenants_that_write_at_once(stack):
    tenants = [Tenant(stack.server), Tenant(stack.server)]
    agents = [tenant.agent_for(f"p{number}") for number in range(6) for tenant in tenants]

    def write_and_read(agent, text):
        ok(agent.post("/facts", json=stated(text)))
        return [fact["text"] for fact in ok(agent.post("/recall", json={"all": True}))["facts"]]

    texts = [f"Enjoys {hobby}." for hobby in HOBBIES]
    calls = [lambda pair=pair: write_and_read(*pair) for pair in zip(agents, texts, strict=True)]
    assert at_once(calls) == [[text] for text in texts]
    for tenant in tenants:
        assert len(ok(tenant.app.get("/events?action=fact.stored"))["results"]) == 6


def test_thirty_two_clients_at_once(stack):
    crowd = Crowd(stack.server)
    with crowd.at_work(32):
        crowd.gets_through(WRITES)
    assert not {0, 503} & set(crowd.statuses)
    crowd.check_promises()


def test_kill_9_in_the_middle_of_writing(stack):
    crowd, importer, rows = Crowd(stack.server), Tenant(stack.server), 40 * KILLS
    stack.server.run("shell", "-c", START_IMPORT.format(slug=importer.slug, rows=rows))

    def waiting():
        return len(stack.server.rows("SELECT id FROM oversight_importrow WHERE result = 'waiting'"))

    with crowd.at_work(8):
        for _ in range(KILLS):
            before = waiting()
            crowd.gets_through(20)
            eventually(lambda before=before: not before or waiting() < before)  # So is the worker.
            stack.kill()
            stack.start()
        crowd.gets_through(20)
    assert 0 in crowd.statuses
    crowd.check_promises()
    eventually(lambda: not waiting(), seconds=300)
    imported = stack.server.rows("SELECT result, target FROM oversight_importrow")
    assert Counter(result for result, _ in set(imported)) == {"stored": rows}
    stack.server.run("verify", "--tenant", importer.slug)


@pytest.mark.postgres
def test_redis_restarts(stack):
    crowd = Crowd(stack.server)
    with crowd.at_work(8):
        for _ in range(RESTARTS):
            stack.redis.crash()
            crowd.gets_through(60)
            assert readiness(stack).json()["redis"] is False
            stack.redis.start()
            tasks_run_again(stack)
    assert not {0, 503} & set(crowd.statuses)
    crowd.check_promises()


@pytest.mark.postgres
def test_postgresql_restarts(stack):
    crowd = Crowd(stack.server)
    with crowd.at_work(8):
        for _ in range(RESTARTS):
            crowd.gets_through(30)
            stack.postgres.crash()
            assert readiness(stack).status_code == 503
            stack.postgres.start()
            tasks_run_again(stack)
        crowd.gets_through(30)
    assert 503 in crowd.statuses
    assert 0 not in crowd.statuses
    crowd.check_promises()

    stack.postgres.crash()  # While the pools are full of idle connections, no request notices.
    stack.postgres.start()
    assert {crowd.app.get("/policy").status_code for _ in range(20)} == {200}
