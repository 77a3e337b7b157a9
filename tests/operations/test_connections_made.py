"""The server talks to what its operator configured, and to nothing else.

strace sees every connection, including those that a library's native code makes.
"""

import re
import shutil

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tests import journey
from tests.conversations.endpoint import Endpoint
from tests.servers import Server, eventually, free_port, needs
from tests.tenants import Tenant
from tests.world import ok

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]

ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\)[^}]*?"([^"]+)"')
SWITCHES = ("ORT_", "HF_", "XDG_", "DO_NOT_TRACK", "DISABLE_TELEMETRY")


def test_with_the_models_on_disk_only_the_configured_address_is_called(tmp_path):
    needs(shutil.which("strace"), "strace is not installed")
    trace, user_home = tmp_path / "trace", tmp_path / "user"
    user_home.mkdir()
    with Endpoint() as model:
        server = Server(tmp_path / "home", MEMORYADMIN_LLM_URL=model.url, MEMORYADMIN_LLM_MODEL="m")
        server.environment = {
            name: value
            for name, value in server.environment.items()
            if not name.startswith(SWITCHES) and name != "CI"  # A user's machine has none.
        } | {
            "HOME": str(user_home),
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",  # A request would show as this port.
        }
        watch = ("strace", "-D", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg")
        server.program = (*watch, "-s0", "-A", "-o", trace, *Server.program)
        with server:
            journey.over_http(server)
            ben = Tenant(server).agent_for("ben")
            for _ in range(30):  # Enough for a summary to be due.
                ok(ben.post("/conversations/c/turns", json={"role": "user", "text": "Hello."}))
            eventually(lambda: model.requests, seconds=180)
    eventually(lambda: re.search(rf"^{server.process.pid} +\+\+\+", trace.read_text(), re.M))

    called = {(host, int(port)) for port, host in ADDRESS.findall(trace.read_text())}
    assert called - {("127.0.0.1", server.port)} == {("127.0.0.1", model.server_port)}
    assert list(user_home.iterdir()) == []  # Nor is a device id kept for later.
