"""What only real processes can show."""

import httpx
import pytest
from standardwebhooks import Webhook as Verifier

from tests.servers import Server, eventually
from tests.signin.peers import Peer


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two processes on one data folder, with no Redis."""
    home = tmp_path_factory.mktemp("home")
    with (
        Server(home, MEMORYADMIN_ALLOW_PRIVATE_ADDRESSES="true") as first,
        Server(home, MEMORYADMIN_ALLOW_PRIVATE_ADDRESSES="true") as second,
    ):
        yield first, second


def guess(server):
    with httpx.Client(base_url=server.url, timeout=60) as browser:
        token = browser.get("/accounts/login/").cookies["csrftoken"]
        fields = {"login": "ada@acme.example", "password": "a guess", "csrfmiddlewaretoken": token}
        return browser.post("/accounts/login/", data=fields).text


def test_sign_in_limit_holds_across_processes(servers):
    assert ["Too many" in guess(server) for server in servers * 3] == [False] * 5 + [True]


def test_tenant_made_by_operator_key_has_its_events_delivered_in_order(servers):
    first, second = servers
    operator = first.api(first.run("operatorkey", "create").stdout.strip())
    app = second.api(operator.post("/tenants", json={"slug": "acme"}).json()["app_key"])
    with Peer() as endpoint:
        hook = app.post("/webhooks", json={"url": endpoint.url, "actions": ["agent.created"]})
        for number in range(20):
            app.put(f"/agents/agent-{number}", json={"memory": True})
        eventually(lambda: len(endpoint.requests) >= 20)
    verifier = Verifier(hook.json()["secret"])
    delivered = [verifier.verify(r.body, dict(r.headers))["data"] for r in endpoint.requests]
    assert delivered == app.get("/events?action=agent.created").json()["results"]
