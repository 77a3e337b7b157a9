"""PostgreSQL as a host hands it out: behind a pooler, to a plain role, and not empty."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit
from uuid import uuid4
from zipfile import ZipFile

import psycopg
import pytest

from memoryadmin.startup import MIGRATION_LOCK
from tests import journey
from tests.faults.services import PgBouncer
from tests.servers import Server, empty_database, eventually, needs, stop
from tests.tenants import Tenant, stated
from tests.world import ok

pytestmark = [pytest.mark.postgres, pytest.mark.slow]

ADVISORY_LOCKS = """
SELECT objid FROM pg_locks JOIN pg_database ON pg_database.oid = database
WHERE locktype = 'advisory' AND datname = current_database()
"""


@dataclass
class Host:
    server: Server
    admin: psycopg.Connection
    admin_url: str

    def column(self, sql):
        return sorted(value for (value,) in self.admin.execute(sql))


@contextmanager
def plain_role(admin, url):
    """The URL for a role that may make tables in this database, and nothing more."""
    role, address = f"memoryadmin_test_{uuid4().hex}", urlsplit(url)
    admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{role}'")
    try:
        admin.execute(f"GRANT CREATE ON SCHEMA public TO {role}")
        place = address.netloc.rpartition("@")[2]
        yield address._replace(netloc=f"{role}:{role}@{place}").geturl()
    finally:
        admin.execute(f"DROP OWNED BY {role} CASCADE")
        admin.execute(f"DROP ROLE {role}")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosted")
    with (
        empty_database() as admin_url,
        psycopg.connect(admin_url, autocommit=True) as admin,
        plain_role(admin, admin_url) as url,
        PgBouncer(folder, url) as pooler,
    ):
        admin.execute("CREATE EXTENSION citext")
        admin.execute("CREATE TABLE payroll AS SELECT 'unreadable'::citext AS line")
        with psycopg.connect(url) as neighbour:  # Our role's, and named like one of ours.
            neighbour.execute("CREATE TABLE accounts_payable AS SELECT 'first invoice' AS line")
        with Server(folder / "home", DATABASE_URL=pooler.url) as server:
            yield Host(server, admin, admin_url)


def serves_many_at_once(tenant):
    def turn(number):
        with tenant.agent_for(f"user-{number}") as agent:
            ok(agent.post("/conversations/c/turns", json={"role": "user", "text": "Hello."}))
            return agent.post("/recall", json={"query": "Which seat?"}).status_code

    with ThreadPoolExecutor(8) as pool:
        return set(pool.map(turn, range(16))) == {200}


def texts(agent):
    return sorted(fact["text"] for fact in ok(agent.get("/facts"))["results"])


def test_it_does_the_main_job_through_a_pooler(host):
    journey.over_http(host.server)
    assert serves_many_at_once(Tenant(host.server))
    host.server.run("verify")
    assert host.column(ADVISORY_LOCKS) == []


def test_a_start_says_what_it_waits_for(host):
    with host.admin.transaction():
        host.admin.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        starting = host.server.spawn("createtenant", "patient")
        try:
            eventually(lambda: "finish migrating" in host.server.log.read_text(), seconds=180)
        except BaseException:
            stop(starting)
            raise
    assert starting.wait(180) == 0
    assert host.column(ADVISORY_LOCKS) == []


def with_our_command(host, file):
    host.server.run("backup", file)
    assert b"invoice" not in ZipFile(file).read("database")


def as_release_0_2_did(host, file):
    needs(shutil.which("pg_dump"), "PostgreSQL's client programs are not installed")
    dump = subprocess.check_output(["pg_dump", "--format=custom", host.admin_url])
    about = {"format": 1, "engine": "postgresql", "at": "2025-01-01T00:00:00+00:00"}
    with ZipFile(file, "w") as archive:
        archive.writestr("backup.json", json.dumps(about))
        archive.writestr("database", dump)
        archive.write(host.server.home / "secret", "secret")


@pytest.mark.parametrize("back_up", [with_our_command, as_release_0_2_did])
def test_backup_and_restore_leave_the_neighbours_alone(host, tmp_path, back_up):
    tenant, invoice = Tenant(host.server), uuid4().hex
    ana = tenant.agent_for("ana")
    awkward = {"role": "user", "text": "Tab\there,\n\\.\nCOPY x (y) FROM stdin;\n日本"}
    ok(ana.post("/conversations/c/turns", json=awkward))
    ok(ana.post("/facts", json=stated("Enjoys chess.")))
    turns = host.column("SELECT text FROM conversations_turn")
    back_up(host, tmp_path / "backup.zip")
    ok(ana.post("/facts", json=stated("Prefers replies in Spanish.")))
    host.admin.execute("INSERT INTO accounts_payable VALUES (%s)", [invoice])

    host.server.run("restore", tmp_path / "backup.zip", "--yes")
    assert texts(ana) == ["Enjoys chess."]
    assert host.column("SELECT text FROM conversations_turn") == turns
    assert invoice in host.column("SELECT line FROM accounts_payable")
    assert host.column("SELECT line FROM payroll") == ["unreadable"]
    assert serves_many_at_once(tenant)
    with pytest.raises(psycopg.Error, match="append-only"):
        host.admin.execute("DELETE FROM audit_event")


def test_an_older_schema_is_rebuilt_but_never_at_the_cost_of_a_neighbours_view(tmp_path):
    with empty_database() as url, psycopg.connect(url, autocommit=True) as admin:
        server, file = Server(tmp_path / "home", DATABASE_URL=url), tmp_path / "backup.zip"
        server.create_tenant("acme")
        server.run("migrate", "sessions", "zero")
        server.run("backup", file)
        server.create_tenant("globex")  # This migrates again.
        admin.execute("CREATE VIEW report AS SELECT slug FROM accounts_tenant")
        assert "view report depends on" in server.run("restore", file, "--yes", check=False).stderr
        assert len(server.rows("SELECT * FROM report")) == 2

        admin.execute("DROP VIEW report")
        server.run("restore", file, "--yes")
        assert server.rows("SELECT slug FROM accounts_tenant") == [("acme",)]
        assert server.rows("SELECT * FROM django_session") == []
