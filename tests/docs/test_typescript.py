"""The TypeScript example, compiled against types that are generated from the server's schema."""

import os
import shutil

import pytest

from tests.docs.samples import ROOT, run
from tests.servers import needs

pytestmark = pytest.mark.install


def test_the_example_compiles_learns_and_recalls(server, tmp_path):
    needs(shutil.which("npm"), "npm is not installed")
    generated = shutil.ignore_patterns("node_modules", "dist", "schema.d.ts", "package-lock.json")
    folder = shutil.copytree(ROOT / "client/examples/typescript", tmp_path / "ts", ignore=generated)
    key = server.create_tenant("typescript")["app_key"]
    environment = os.environ | {"MEMORYADMIN_URL": server.url, "MEMORYADMIN_APP_KEY": key}
    for command in (["install", "--no-audit", "--ignore-scripts"], ["run", "types"]):
        run(["npm", *command], cwd=folder, env=environment)
    printed = run(["npm", "start"], cwd=folder, env=environment)
    assert "stored I always take an aisle seat." in printed
    assert "personal) I always take an aisle seat." in printed
