"""Backup and restore, by the real commands, beside real servers."""

import json
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count
from uuid import uuid4
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from oversight import backup
from tests.officers import METRIC, SEATS, SPANISH
from tests.servers import Server, empty_database, needs

MEETING = "The team meets on Tuesdays."


@pytest.fixture
def deployment(tmp_path):
    with empty_database() as url:
        has_tools = all(map(shutil.which, ("pg_dump", "pg_restore", "psql")))
        needs(has_tools or not url, "PostgreSQL's client programs are not installed")
        yield Server(tmp_path / "home", DATABASE_URL=url)


class Tenant:
    """Four things to lose: an agent's key, a member, a person who will pause, and a fact."""

    def __init__(self, server):
        self.server, self.key = server, server.create_tenant("acme")["app_key"]
        self.call("PUT", "/agents/helper", {"memory": True})
        self.agent_key = self.call("POST", "/agents/helper/keys")
        self.set_team(ana="writer", ben="reader", rita="manager")
        self.tokens = {
            user: self.call("POST", "/tokens", {"user": user, "agent": "helper"})["token"]
            for user in ("ana", "ben", "cy")
        }
        self.fact = self.remember("ana", SPANISH)["fact"]["id"]
        self.remember("ben", METRIC)
        self.remember("cy", SEATS)
        proposal = self.remember("ana", MEETING, scope="team")["proposal"]["id"]
        self.call(
            "POST", f"/proposals/{proposal}/decision", {"user": "rita", "decision": "approve"}
        )

    def call(self, method, path, body=None, secret=None):
        with self.server.api(secret or self.key) as api:
            reply = api.request(method, path, json=body).raise_for_status()
        return reply.json() if reply.content else None

    def remember(self, user, text, **fields):
        body = {"text": text, "origin": "stated", "source": {"run": "r"}, **fields}
        return self.call("POST", "/facts", body, self.tokens[user])

    def set_team(self, **roles):
        members = [{"user": user, "role": role} for user, role in roles.items()]
        agents = [{"agent": "helper", "role": "writer"}]
        self.call("PUT", "/scopes/team", {"kind": "group", "members": members, "agents": agents})

    def state(self):
        with self.server.api(self.agent_key["key"]) as api:
            seen = {"agent key": api.get("/facts").status_code}
        for user, token in self.tokens.items():
            seen[user] = {
                fact["text"] for fact in self.call("GET", "/facts", None, token)["results"]
            }
        return seen

    def withdraw_all_four(self):
        assert self.state() == BEFORE
        self.call("DELETE", f"/credentials/{self.agent_key['id']}")
        self.set_team(ana="writer", rita="manager")
        self.call("POST", "/pauses", {"user": "cy", "mode": "private"})
        self.call("POST", "/erasures", {"user": "ana", "fact": self.fact})
        self.remember("ben", SEATS)  # Newer than the backup, so a restore loses it.
        self.server.run("checkpoint")


BEFORE = {"agent key": 200, "ana": {SPANISH, MEETING}, "ben": {METRIC, MEETING}, "cy": {SEATS}}
AFTER = {"agent key": 401, "ana": {MEETING}, "ben": {METRIC}, "cy": set()}


def test_a_restore_keeps_later_withdrawals_and_a_new_machine_gets_everything(deployment, tmp_path):
    old, new = tmp_path / "old.zip", tmp_path / "new.zip"
    with deployment as server, ThreadPoolExecutor() as pool:
        acme = Tenant(server)
        backing_up, people = pool.submit(server.run, "backup", old), count()
        while wait([backing_up], timeout=0.2).not_done:
            acme.call("POST", "/tokens", {"user": f"busy-{next(people)}", "agent": "helper"})
        backing_up.result()
        acme.withdraw_all_four()

        server.run("restore", old, "--yes")
        assert acme.state() == AFTER
        assert "Checkpoints set aside: " in server.run("verify").stdout
        server.run("backup", new)
    assert b"Spanish" not in ZipFile(new).read("database")
    assert not any(b"Spanish" in file.read_bytes() for file in server.home.glob("db.sqlite3*"))

    with empty_database() as url:
        acme.server = Server(tmp_path / "elsewhere", DATABASE_URL=url)
        assert "was empty" in acme.server.run("restore", new).stderr
        acme.server.run("restore", old, "--yes")  # The newer journal stays.
        with acme.server as moved:
            assert acme.state() == AFTER
            assert acme.call("POST", "/tokens", {"user": "dee", "agent": "helper"})
            moved.run("verify")


@pytest.mark.postgres
def test_pg_restore_keeps_later_withdrawals(deployment, tmp_path):
    url, dump = deployment.environment["DATABASE_URL"], tmp_path / "dump"
    with deployment as server:
        acme = Tenant(server)
        subprocess.run(["pg_dump", "--format=custom", f"--file={dump}", url], check=True)
        acme.withdraw_all_four()
    subprocess.run(["pg_restore", "--clean", "-1", f"--dbname={url}", dump], check=True)
    with deployment as server:
        assert acme.state() == AFTER
    assert "restored from a backup" in server.run("verify", check=False).stdout
    server.run("checkpoint", "--after-restore")
    assert "Checkpoints set aside: " in server.run("verify").stdout


@pytest.mark.parametrize(
    ("then", "now", "merged"),
    [
        (b"\na", b"\na\nb", b"\na\nb"),
        (b"\na\nb", b"\na", b"\na\nb"),
        (b"\na\nb", b"\na\nc\na", b"\na\nb\nc\na"),
        (b"a\nb\n", b"a\nc\n", b"a\nb\nc\n"),
    ],
    ids=["older", "newer", "diverged", "checkpoints"],
)
def test_no_line_of_a_journal_is_lost(tmp_path, then, now, merged):
    (old := tmp_path / "old").write_bytes(then)
    (current := tmp_path / "current").write_bytes(now)
    backup.merge_lines(old, current)
    assert current.read_bytes() == merged


def write_backup(file, **about):
    about = {"format": 1, "engine": connection.vendor, "at": "2025-01-01T00:00:00+00:00", **about}
    with ZipFile(file, "w") as archive:
        archive.writestr("backup.json", json.dumps(about))
        archive.writestr("database", "some bytes")
        archive.writestr("secret", "")


def test_a_backup_that_is_unusable_or_unconfirmed_changes_nothing(acme, tmp_path, monkeypatch):
    file = tmp_path / "backup.zip"

    def refused(message):
        with pytest.raises(CommandError, match=message):
            call_command("restore", file)

    monkeypatch.setattr("builtins.input", lambda prompt: "no")
    refused("No such file")
    write_backup(file, engine="oracle")
    refused("is from oracle")
    write_backup(file, format=3)
    refused("newer memoryadmin")
    write_backup(file, release=[99, 0, 0])
    refused("newer memoryadmin")
    write_backup(file)
    refused("Nothing was restored")
    with pytest.raises(CommandError, match="no folder"):
        call_command("backup", f"{tmp_path}/unmounted/")
    with ZipFile(file, "a") as archive:
        archive.writestr(f"checkpoints/{uuid4()}.jsonl", "")
    refused("of another deployment")
    file.write_bytes(file.read_bytes().replace(b"some bytes", b"same bytes"))
    refused("damaged")
    with pytest.raises(CommandError, match="exists"):
        call_command("backup", file)
    assert acme.token().store(SPANISH)


@pytest.mark.slow
def test_a_restore_that_is_stopped_leaves_no_copy_in_the_data_folder(deployment, tmp_path):
    deployment.run("migrate")
    write_backup(tmp_path / "backup.zip")
    command = [*deployment.program, "restore", tmp_path / "backup.zip"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=deployment.environment, **pipes) as asking:
        assert asking.stdout.read(10) == b"Everything"
        assert list(deployment.home.glob("restore-*/database"))
        asking.terminate()
    assert asking.returncode == 128 + signal.SIGTERM
    assert not list(deployment.home.glob("restore-*"))
