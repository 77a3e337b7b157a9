import io
import json
import logging
import threading

import pytest
from django.db import connection

from accounts.access import identity
from memoryadmin.celery import app
from memoryadmin.operations import beat
from memoryadmin.operations.logs import JsonFormatter
from tests.servers import eventually

PRIVATE = "Swahili"


class Log(io.StringIO):
    @property
    def lines(self):
        return [json.loads(line) for line in self.getvalue().splitlines()]


@pytest.fixture
def log():
    handler = logging.StreamHandler(Log())
    handler.setFormatter(JsonFormatter())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


def fail_quoting(*arguments):
    """Both databases quote the value in this error."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {PRIVATE}")


def test_a_request_is_logged_by_its_route_and_id(acme, log):
    ana = acme.token("ana@example.com")
    turn = {"role": "user", "text": f"I speak {PRIVATE}."}
    response = ana.post(f"/conversations/{PRIVATE}/turns", turn)
    line = log.lines[-1]
    assert line["request_id"] == response["X-Request-ID"]
    assert (line["status"], line["tenant"]) == (201, str(acme.tenant.pk))
    assert line["route"].startswith("/api/v1/conversations/<")
    for private in (PRIVATE, ana.secret, "ana@", str(ana.actor.person.pk)):
        assert private not in log.getvalue()


def test_refusals_log_nothing_that_was_sent(acme, client, log):
    client.get(f"/link/{PRIVATE}")
    client.get(f"/{PRIVATE}?q={PRIVATE}")
    client.generic(PRIVATE, "/", headers={"X-Request-ID": PRIVATE})
    client.get("/", headers={"Host": f"{PRIVATE}.example"})
    client.handler.enforce_csrf_checks = True
    client.post(f"/portal/{PRIVATE}", headers={"Origin": f"https://{PRIVATE}.example"})
    assert "django.security.DisallowedHost" in log.getvalue()
    assert PRIVATE.lower() not in log.getvalue().lower()


def test_a_failure_is_logged_with_its_stack_and_no_message(db, client, log, monkeypatch):
    monkeypatch.setattr(identity, "authenticate", fail_quoting)
    client.raise_request_exception = False
    response = client.get("/api/v1/facts", headers={"Authorization": "Bearer x"})
    assert response.status_code == 500
    assert PRIVATE.lower() in str(response.exc_info[1]).lower()
    [line] = log.lines
    assert any("in fail_quoting" in frame for frame in line["errors"][0]["stack"])
    assert line["errors"][1]["code"] in ("SQLITE_ERROR", "42703")
    assert PRIVATE.lower() not in log.getvalue().lower()


def test_celery_logs_a_failed_task_with_no_message(db, log):
    assert app.task(fail_quoting, name="fails", shared=False).apply().failed()
    assert "in fail_quoting" in log.getvalue()
    assert PRIVATE.lower() not in log.getvalue().lower()


def test_a_task_that_fails_is_logged_and_runs_again(log):
    def failing():
        raise ValueError(PRIVATE)

    task = app.task(failing, name="failing", shared=False, lazy=False, every=0.01)
    watcher = threading.Thread(target=eventually, args=[lambda: len(log.lines) > 2])
    watcher.start()
    try:
        beat.run([task], as_long_as=watcher)
    finally:
        app.tasks.unregister(task.name)
    assert log.getvalue().count("builtins.ValueError") > 2
    assert PRIVATE not in log.getvalue()


def test_a_request_id_is_taken_only_from_a_trusted_proxy(client, settings):
    given = {"X-Request-ID": "ab" * 16}
    assert client.get("/healthz", headers=given)["X-Request-ID"] != "ab" * 16
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    assert client.get("/healthz", headers=given)["X-Request-ID"] == "ab" * 16
