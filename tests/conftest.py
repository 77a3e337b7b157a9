import os
import shutil
from functools import lru_cache
from pathlib import Path

import pytest
from django.core.cache import cache
from django.test import TransactionTestCase

from audit import triggers
from facts.reader import fetch_model
from sentences.models.network import Network
from tests.servers import Server, needs
from tests.world import World

SLOW = (  # They start servers, or try every route, every form or many generated inputs.
    "tests/api/test_schema.py",
    "tests/demo/",
    "tests/docs/test_install.py",
    "tests/facts/test_promises.py",
    "tests/faults/",
    "tests/operations/test_serve.py",
    "tests/oversight/test_backup.py",
    "tests/pages/test_every_form.py::test_form_",
    "tests/portal/test_every_page.py::test_ten_times",
    "tests/review/test_query_counts.py",
    "tests/routes/test_table.py::test_only_the_listed_roles",
    "tests/signin/test_served.py",
    "tests/test_journey.py",
    "tests/upgrades/",
)


def _is_slow(item):
    return item.nodeid.startswith(SLOW) or item.get_closest_marker("install")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Mark tests by what they use, and leave out those that are about the other database."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if "server" in item.fixturenames and not item.get_closest_marker("postgres"):
            item.add_marker("sqlite")
        if {"browser", "live_server", "server"} & set(item.fixturenames) or _is_slow(item):
            item.add_marker("slow")
    other = "sqlite" if os.environ.get("TEST_DATABASE_URL") else "postgres"
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(other)])
    items[:] = [item for item in items if not item.get_closest_marker(other)]


@pytest.fixture(scope="session", autouse=True)
def _models():
    """The real models. Tests repeat a few sentences, so each answer is worked out once."""
    fetch_model()
    states = Network._states
    remembered = lru_cache(maxsize=2000)(states)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Network, "_states", lambda network, ids: remembered(network, tuple(ids)))
        yield


@pytest.fixture(scope="session", autouse=True)
def _flushable_chain():
    """Only the flush between tests may empty the chain. It installs the triggers again itself."""
    flush = TransactionTestCase._fixture_teardown

    def lift_and_flush(self):
        triggers.lift()
        flush(self)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", lift_and_flush)
        yield


@pytest.fixture
def acme(db):
    cache.clear()
    return World("acme")


@pytest.fixture
def globex(db):
    return World("globex")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A real `memoryadmin serve` on SQLite, shared by a module's tests."""
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    # For a module only: while it is open, its event loop keeps `asyncio.run` from working.
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    needs(found, "Chromium is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=Path(found), args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()
