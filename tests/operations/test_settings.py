import re

import pytest

from memoryadmin.settings import environment
from tests.servers import MANAGE, Server

ROOT = MANAGE.parent


def test_every_variable_is_documented():
    source = "".join(file.read_text() for file in (ROOT / "memoryadmin").rglob("*.py"))
    read = set(re.findall(r'"(MEMORYADMIN_[A-Z_]+|[A-Z]+_URL)"', source))
    assert "DATABASE_URL" in read
    assert read <= set(re.findall(r"`(\w+)`", (ROOT / "docs/settings.md").read_text()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MEMORYADMIN_TRUSTED_PROXIES", "yes"),
        ("MEMORYADMIN_LLM_TIMEOUT", "-1"),
        ("MEMORYADMIN_ALLOW_PRIVATE_ADDRESSES", "ture"),
        ("DATABASE_URL", "postgres://ada:hunter2/x@127.0.0.1/memory"),
        ("EMAIL_URL", "mail.example.com:587"),
    ],
)
def test_a_bad_value_is_one_line_that_names_its_variable(tmp_path, name, value):
    done = Server(tmp_path, **{name: value}).run("verify", check=False)
    assert done.returncode == 1
    assert re.fullmatch(rf"{name} must be .*\n", done.stderr)
    assert "hunter2" not in done.stderr


def test_a_misspelt_variable_is_noticed_and_other_programs_are_not(monkeypatch):
    for ending in ("HOEM", "DATABASE_URL", "MODEL", "APP_KEY", "AGENT_KEY", "TOKEN", "PORT"):
        monkeypatch.setenv(f"MEMORYADMIN_{ending}", "x")
    assert dict(environment.misspelt()) == {
        "MEMORYADMIN_HOEM": "MEMORYADMIN_HOME",
        "MEMORYADMIN_DATABASE_URL": "DATABASE_URL",
        "MEMORYADMIN_MODEL": "MEMORYADMIN_MODELS",
    }
