"""Real servers, started as their operator would start them."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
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
            **environment,
        }

    def __enter__(self):
        command = [*self.program, "serve", "--port", str(self.port), *self.arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        try:
            eventually(self._is_up, seconds=180)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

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
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60)

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return httpx.get(f"{self.url}/healthz").is_success
        except httpx.TransportError:
            return False
