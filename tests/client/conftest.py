import pytest
from memoryadmin_client import App


@pytest.fixture(autouse=True)
def _no_tracing(monkeypatch):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


@pytest.fixture
def app(acme, live_server):
    with App(live_server.url, acme.app.secret) as connected:
        yield connected


@pytest.fixture
def memory(app):
    return app.memory("ana", "helper")
