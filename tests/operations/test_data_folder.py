"""A data folder that does not belong with its database is refused, with the reason."""

import io
import shutil
import subprocess
from functools import partial

import httpx
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from audit import journal
from memoryadmin import home, startup
from tests.faults.services import small_disk
from tests.restores import lost_to_a_restore
from tests.servers import Server, empty_database, free_port
from tests.tenants import Tenant, stated
from tests.world import ok

PAUSE = {"user": "ana", "mode": "private"}


@pytest.fixture
def other_folder(settings, tmp_path, monkeypatch):
    """A function that moves this process to an empty data folder."""

    def move():
        monkeypatch.setenv("MEMORYADMIN_HOME", str(tmp_path))
        settings.HOME, settings.JOURNAL_DIR = tmp_path, tmp_path / "journal"
        settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = home.new_secret(), []
        return tmp_path

    return move


def is_refused(client, reason):
    ready = client.get("/readyz")
    assert (ready.status_code, ready.json()["database"]) == (503, True)
    assert reason in ready.json()["reason"]
    for start in (startup.prepare_database, lambda: call_command("checkpoint")):
        with pytest.raises(CommandError, match=reason):
            start()
    with pytest.raises(CommandError, match="Verification failed"):
        call_command("verify", stdout=io.StringIO())
    return True


def test_an_empty_folder_gets_no_new_secret(acme, client, other_folder):
    folder = other_folder()
    assert is_refused(client, "has no secret")
    call_command("migrate", verbosity=0)
    assert not (folder / "secret").exists()


def test_another_deployments_secret_is_refused(acme, client, other_folder):
    other_folder()
    home.create_secret()
    assert is_refused(client, "secret does not open this database")
    with pytest.raises(CommandError, match="secret does not open"):
        call_command("acceptjournalloss")


def test_a_journal_that_is_behind_is_not_written_to_until_its_loss_is_accepted(acme, client):
    ok(acme.app.post("/pauses", PAUSE))
    journal.path(acme.tenant.pk).unlink()
    assert is_refused(client, "journal is behind the database")
    with pytest.raises(journal.JournalIncomplete):
        acme.app.post("/pauses", PAUSE | {"user": "ben"})
    assert acme.tenant.pauses.count() == 1

    with lost_to_a_restore():
        call_command("acceptjournalloss", stdout=io.StringIO())
        ok(acme.app.post("/pauses", PAUSE | {"user": "ben"}))
    assert (acme.tenant.pauses.count(), acme.events("journal.lost").count()) == (2, 1)
    assert client.get("/readyz").status_code == 200
    with pytest.raises(CommandError, match="is whole"):
        call_command("acceptjournalloss")


def test_a_database_of_another_version_is_named_as_such(acme, tmp_path):
    commands = (["verify"], ["export", "acme", tmp_path / "out.zip"])
    recorder = MigrationRecorder(connection)
    recorder.record_applied("facts", "9999_later")
    for start in (startup.prepare_database, *(partial(call_command, *c) for c in commands)):
        with pytest.raises(CommandError, match=r"newer memoryadmin.*facts\.9999_later"):
            start()
    recorder.record_unapplied("facts", "9999_later")
    recorder.record_unapplied("sessions", "0001_initial")
    try:
        for command in commands:
            with pytest.raises(CommandError, match="older memoryadmin"):
                call_command(*command)
    finally:
        recorder.record_applied("sessions", "0001_initial")


def refusal(server, *arguments):
    done = server.run(*arguments, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
def test_two_hosts_with_separate_folders(tmp_path):
    backup = tmp_path / "backup.zip"
    with empty_database() as url:
        url = url or f"sqlite:///{tmp_path}/shared.sqlite3"
        first, second = (Server(tmp_path / name, DATABASE_URL=url) for name in ("first", "second"))
        with first:
            tenant = Tenant(first)
            fact = ok(tenant.agent_for("ana").post("/facts", json=stated("Enjoys chess.")))["fact"]
            first.run("backup", backup)
            shutil.copytree(first.home, second.home)
            with second:
                assert httpx.get(f"{second.url}/readyz").status_code == 200
                ok(tenant.app.post("/erasures", json={"user": "ana", "fact": fact["id"]}))
                assert "journal is behind" in httpx.get(f"{second.url}/readyz").json()["reason"]
                assert second.api(tenant.key).post("/pauses", json=PAUSE).status_code == 503
            assert "journal is behind" in refusal(second, "serve", "--port", second.port)
            assert "journal is behind" in refusal(second, "verify")
            assert "Nothing was restored" in refusal(second, "restore", backup, "--yes")
            assert ok(tenant.agent_for("ana").get("/facts"))["results"] == []

        second.run("acceptjournalloss")  # As if the first host were gone for good.
        assert "Part of the journal was lost" in refusal(second, "restore", backup, "--yes")
        assert "Part of the journal was lost" in second.run("verify").stdout


@pytest.mark.slow
def test_a_used_folder_is_refused_with_an_empty_database(tmp_path):
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "a-tenant.jsonl").touch()
    assert "Check DATABASE_URL" in refusal(Server(tmp_path), "serve", "--port", free_port())
    assert not (tmp_path / "db.sqlite3").exists()


@pytest.mark.slow
def test_a_read_only_folder_is_refused(tmp_path):
    with small_disk(tmp_path / "disk", megabytes=1) as disk:
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        assert "is read-only" in refusal(Server(disk), "serve", "--port", free_port())
        assert "Read-only file system" in refusal(Server(disk / "new"), "createtenant", "acme")
