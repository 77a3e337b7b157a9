import re

from tests.servers import MANAGE

ROOT = MANAGE.parent


def test_every_variable_is_documented():
    source = "".join(file.read_text() for file in (ROOT / "memoryadmin").rglob("*.py"))
    read = set(re.findall(r'"(MEMORYADMIN_[A-Z_]+|[A-Z]+_URL)"', source))
    assert "DATABASE_URL" in read
    assert read <= set(re.findall(r"`(\w+)`", (ROOT / "docs/settings.md").read_text()))
