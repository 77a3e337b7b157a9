"""Real servers, started as their operator would start them."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import httpx
import psycopg
import pytest

MANAGE = Path(__file__).parent.parent / "manage.py"


def needs(available, why):
    """Skip on a machine that lacks something. CI lacks nothing, so there it is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.1)
    return result


@contextmanager
def empty_database():
    """The URL of a new database on the tests' PostgreSQL; nothing, for SQLite."""
    if not (server := os.environ.get("TEST_DATABASE_URL")):
        yield ""
        return
    name = f"memoryadmin_test_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def stop(process):
    process.terminate()
    try:
        process.wait(40)
    except subprocess.TimeoutExpired:
        kill(process)


def kill(process):
    """kill -9, for a process of ours and its children."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Server:
    program = (sys.executable, MANAGE)

    def __init__(self, home, *arguments, **environment):
        self.home, self.arguments, self.port = Path(home), arguments, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home.with_suffix(".log")
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "memoryadmin.settings",
            "MEMORYADMIN_HOME": str(home),
            "DATABASE_URL": "",
            "DJANGO_ALLOW_ASYNC_UNSAFE": "",
            **environment,
        }

    def __enter__(self):
        self.start()
        try:
            self.wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        stop(self.process)

    def start(self):
        self.process = self.spawn("serve", "--port", str(self.port), *self.arguments)

    def wait(self):
        eventually(self._is_up, seconds=180)

    def spawn(self, *arguments):
        """A `memoryadmin` command that keeps running, with this server's data and log."""
        with self.log.open("a") as log:
            return subprocess.Popen(
                [*self.program, *arguments],
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def logged(self):
        lines = self.log.read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line[0] == "{" and line[-1] == "\n"]

    def rows(self, sql):
        """A look into the database, behind the server's back."""
        url = self.environment["DATABASE_URL"]
        file = self.home / "db.sqlite3"
        with closing(psycopg.connect(url) if url else sqlite3.connect(file, 20)) as database:
            return database.execute(sql).fetchall()

    def run(self, *arguments, check=True):
        """A `memoryadmin` command, on this server's data."""
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def create_tenant(self, slug):
        return json.loads(self.run("createtenant", slug, "--json").stdout)

    def api(self, secret):
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.Client(
            base_url=f"{self.url}/api/v1", headers=headers, timeout=60, verify=_certificates()
        )

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return httpx.get(f"{self.url}/healthz", verify=_certificates()).is_success
        except httpx.TransportError:
            return False


@cache
def _certificates():
    """Each client would otherwise read them all again, which takes longer than a request."""
    return httpx.create_ssl_context()
