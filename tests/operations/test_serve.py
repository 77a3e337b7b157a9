import json
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.conversations.endpoint import Endpoint
from tests.leftovers import files_holding
from tests.servers import Server, empty_database, eventually, free_port, needs, stop
from tests.tenants import Tenant, stated
from tests.world import ok

METRICS_TOKEN = "m" * 20


@pytest.fixture(scope="module")
def model():
    with Endpoint() as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def served(tmp_path_factory, model):
    environment = {
        "MEMORYADMIN_METRICS_TOKEN": METRICS_TOKEN,
        "MEMORYADMIN_LLM_MODEL": "slow",
        "MEMORYADMIN_LLM_URL": model.url,
        "MEMORYADMIN_LLM_TIMEOUT": "300",
    }
    home = tmp_path_factory.mktemp("home")
    with (
        empty_database() as url,
        Server(home, "--workers", "3", DATABASE_URL=url, **environment) as server,
    ):
        yield server


@pytest.fixture(scope="module")
def tenant(served):
    return Tenant(served)


def beats(server):
    return [line["pid"] for line in server.logged() if "periodic tasks" in line["message"]]


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) == 0


def refusal(server, *arguments):
    done = server.run(*arguments, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_port_that_another_server_has_is_refused(served):
    assert "Address already in use" in refusal(served, "serve", "--port", served.port)


@pytest.mark.parametrize(
    ("variable", "scheme", "name"),
    [("DATABASE_URL", "postgres", "PostgreSQL"), ("REDIS_URL", "redis", "Redis")],
)
def test_a_service_that_cannot_be_reached_is_named(tmp_path, variable, scheme, name):
    password = "p" * 12
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"{scheme}://ada:{password}@127.0.0.1:{closed.getsockname()[1]}/0"
        said = refusal(Server(tmp_path, **{variable: url}), "serve", "--port", free_port())
    assert f"Cannot reach {name}. Check {variable}." in said
    assert password not in said


def test_workers_without_redis_are_refused(served):
    assert "Set REDIS_URL" in refusal(served, "worker")


def test_a_chunked_body_is_read_up_to_the_limit(tenant):
    def send(spaces):
        chunks = iter([b'{"memory":', *[b" " * 1000] * (spaces // 1000), b"true}"])
        headers = {"Content-Type": "application/json"}
        return tenant.app.put("/agents/sales", content=chunks, headers=headers)

    assert ok(send(900_000))["memory"] is True
    assert send(1_100_000).status_code == 413


def test_metrics_add_up_over_processes_and_need_the_token(served, tenant):
    for _ in range(30):
        ok(tenant.app.get("/policy", headers={"Connection": "close"}))
    assert len({line["pid"] for line in served.logged() if "route" in line}) > 1
    assert tenant.app.get(f"{served.url}/metrics").status_code == 401

    def samples():
        page = served.api(METRICS_TOKEN).get(f"{served.url}/metrics").text
        return [one for family in text_string_to_metric_families(page) for one in family.samples]

    labels = {"method": "GET", "route": "/api/v1/policy", "status": "200"}
    assert [one.value for one in samples() if one.labels == labels] == [30]
    eventually(lambda: any(one.value for one in samples() if "last_success" in one.name))


@pytest.mark.sqlite
def test_a_language_model_that_hangs_does_not_hold_up_the_scrub(served, tenant, model):
    def hang(request):
        eventually(lambda: model.answer is not hang, seconds=300)
        return 500

    model.answer = hang
    try:
        ana, ben = tenant.agent_for("ana"), tenant.agent_for("ben")
        for _ in range(30):
            ok(ben.post("/conversations/c/turns", json={"role": "user", "text": "Hello."}))
        eventually(lambda: model.requests)
        fact = ok(ana.post("/facts", json=stated("Prefers replies in Swahili.")))["fact"]["id"]
        assert files_holding("Swahili", served.home)
        ok(tenant.app.post("/erasures", json={"user": "ana", "fact": fact}))
        eventually(lambda: not files_holding("Swahili", served.home), seconds=60)
        assert len(model.requests) == 1
    finally:
        model.answer = lambda request: 500


def test_the_secret_is_rotated_under_a_running_server(served, tenant):
    cy = tenant.agent_for("cy")
    ok(cy.post("/facts", json=stated("Enjoys chess.")))
    with httpx.Client(follow_redirects=True) as portal:
        link = ok(tenant.app.post("/portal-links", json={"user": "cy"}))["url"]
        page = portal.post(link).url
        old = (served.home / "secret").read_text()
        served.run("rotatesecret")
        assert "Enjoys chess." in portal.get(page).text
    served.run("rotatesecret", "--forget-earlier")
    assert old not in (served.home / "secret").read_text()
    assert len(ok(tenant.agent_for("cy").get("/facts"))["results"]) == 1
    served.run("verify")


def test_a_web_process_stays_under_700_mb(served, tenant):
    needs(Path("/proc/self/status").exists(), "Memory is read from Linux's /proc")
    dee = tenant.agent_for("dee")
    with ThreadPoolExecutor(64) as pool:
        list(pool.map(lambda _: ok(dee.post("/recall", json={"query": "chess"})), range(200)))
    for pid in {line["pid"] for line in served.logged() if "route" in line}:
        status = Path(f"/proc/{pid}/status").read_text()
        assert int(status.partition("VmRSS:")[2].split()[0]) < 700_000


def test_one_process_runs_the_beat_and_another_takes_over(served):
    with Server(served.home, DATABASE_URL=served.environment["DATABASE_URL"]):
        time.sleep(1.5)  # Long enough for every process to have tried the lock.
        [first] = beats(served)
    os.kill(first, signal.SIGKILL)
    eventually(lambda: len(beats(served)) == 2)
    assert served.process.poll() is None


def test_shutdown_finishes_the_requests_under_way(served, tenant):
    body = json.dumps({"user": "eve", "agent": "helper"}).encode()
    head = (
        f"POST /api/v1/tokens HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {tenant.key}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        "Expect: 100-continue\r\n\r\n"
    )
    with (
        Server(served.home, DATABASE_URL=served.environment["DATABASE_URL"]) as server,
        socket.create_connection(("127.0.0.1", server.port), timeout=60) as client,
    ):
        client.sendall(head.encode())
        assert client.recv(1000).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        time.sleep(1)
        client.sendall(body)
        assert client.recv(1000).startswith(b"HTTP/1.1 201")
        assert server.process.wait(60) == 0


def test_it_starts_without_a_model_and_leaves_no_orphan(tmp_path):
    empty = tmp_path / "model"
    empty.mkdir()
    with Server(tmp_path / "home", "--workers", "2", MEMORYADMIN_MODELS=str(empty)) as server:
        assert "The models could not be loaded" in server.log.read_text()
        ready = ok(httpx.get(f"{server.url}/readyz"))
        assert (ready["status"], ready["model"]) == ("degraded", False)
        ana = Tenant(server).agent_for("ana")
        assert ok(ana.post("/facts", json=stated("Enjoys chess.")))["outcome"] == "held"
        server.process.kill()
        eventually(lambda: not is_listening(server))


def test_several_hosts_can_migrate_at_once(tmp_path):
    with empty_database() as url:
        servers = [Server(tmp_path / "home", DATABASE_URL=url) for _ in range(3)]
        starting = [one.spawn("createtenant", f"t{number}") for number, one in enumerate(servers)]
        try:
            assert [process.wait(300) for process in starting] == [0, 0, 0]
        finally:
            for process in starting:
                stop(process)
        assert len(servers[0].rows("SELECT id FROM accounts_tenant")) == 3
        servers[0].run("rotatesecret")  # It opens what each of them encrypted.


def test_check_deploy_is_clean_under_https(tmp_path):
    server = Server(tmp_path, MEMORYADMIN_URL="https://memory.example.com")
    server.run("check", "--deploy", "--fail-level", "WARNING")


def test_modules_in_the_working_directory_do_not_replace_ours(tmp_path, monkeypatch):
    for name in ("database", "accounts"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('The code of another project.')")
    monkeypatch.chdir(tmp_path)
    Server(tmp_path / "home").run("check")
