import gc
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

SLOW = (  # They start processes, or try every route, every form, many rows or many inputs.
    "tests/api/test_requests.py::test_a_bundle_has_every_row",
    "tests/api/test_schema.py",
    "tests/console/test_uploads.py::test_a_big_upload",
    "tests/conversations/test_language_model.py::test_the_client_library_is_not_loaded",
    "tests/demo/",
    "tests/docs/test_install.py",
    "tests/facts/test_costs.py",
    "tests/facts/test_large_erasures.py",
    "tests/facts/test_long_writes.py",
    "tests/facts/test_promises.py",
    "tests/faults/",
    "tests/imports/test_choosing.py::test_a_managers_rules",
    "tests/imports/test_choosing.py::test_rules_that_need_a_second_person",
    "tests/imports/test_round_trip.py",
    "tests/operations/test_serve.py",
    "tests/oversight/test_backup.py",
    "tests/pages/test_every_form.py::test_form_",
    "tests/routes/test_table.py::test_only_the_listed_roles",
    "tests/signin/test_served.py",
    "tests/test_journey.py",
    "tests/training/test_shipped.py::test_loading_the_models",
    "tests/upgrades/",
)


def _is_slow(item):
    listed = item.nodeid.startswith(SLOW)
    return listed or "ten_times" in item.name or item.get_closest_marker("install")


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


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk all the modules and tests again.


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
