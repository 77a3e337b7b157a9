"""The steps of docs/coding-agents.md, and the admin's example in docs/import.md."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.docs.samples import BLOCK, ROOT, on_path, page, run

pytestmark = pytest.mark.slow


def shell(code, server, folder, *, typed=None, **variables):
    environment = on_path(server.environment, Path(sys.executable).parent) | variables
    command = ["bash", "-ec", code.replace("http://127.0.0.1:8000", server.url)]
    output = run(command, env=environment, cwd=folder, input=typed)
    return output.replace(server.url, "http://127.0.0.1:8000")


def test_two_developers_get_from_an_empty_server_to_forty_rules(server, tmp_path):
    guide = page("docs/coding-agents.md")
    on_the_server, in_a_clone = guide.code("sh").split("\n\n")
    shutil.copy(ROOT / "tests/imports/AGENTS.sample.md", tmp_path / "AGENTS.md")
    made = shell(on_the_server, server, tmp_path)
    keys = re.findall(r"ma_user_\S+", made)
    for name, key in zip(("ana", "ben"), keys, strict=True):
        (clone := tmp_path / name / "orchard").mkdir(parents=True)
        home = dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"), str(clone.parent))
        guide.check(made + shell(in_a_clone, server, clone, typed=key, **home))


def test_an_admin_imports_the_sample_file(server, tmp_path):
    guide = page("docs/import.md")
    (sample,) = (
        block["code"] for block in BLOCK.finditer(guide.text) if block["language"] == "csv"
    )
    (tmp_path / "facts.csv").write_text(sample)
    with server.api(server.create_tenant("globex")["app_key"]) as api:
        api.put("/agents/support", json={"memory": True})
    guide.check(shell(guide.code("sh").replace("acme", "globex"), server, tmp_path))
