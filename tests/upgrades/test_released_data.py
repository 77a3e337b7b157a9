import json
import shutil

import pytest
from django.core.management import call_command

from tests.servers import Server
from tests.upgrades.snapshot import HERE, STATED, TEXTS
from tests.world import codes, ok

RELEASES = ["0.1.0", "0.2.0"]


@pytest.mark.sqlite
@pytest.mark.parametrize("release", RELEASES)
def test_data_folder_of_a_release_opens_whole(release, tmp_path):
    server = Server(tmp_path / "home")
    shutil.unpack_archive(HERE / f"{release}.tar.xz", server.home)
    expected = json.loads((server.home / "expected.json").read_text())
    server.run("migrate")
    assert sorted(text for (text,) in server.rows(TEXTS)) == expected["texts"]
    with server:
        app = server.api(expected["app_key"])
        ana, ben = (
            server.api(ok(app.post("/tokens", json={"user": user, "agent": "helper"}))["token"])
            for user in ("ana", "ben")
        )
        for query, text in (
            ("Which language should replies be in?", "Prefers replies in Spanish."),
            ("When does the team meet?", "The team meets on Tuesdays."),
        ):
            assert ok(ana.post("/recall", json={"query": query}))["facts"][0]["text"] == text
        assert ana.post("/facts", json={"text": "Enjoys hiking.", **STATED}).status_code == 201
        assert codes(ben.post("/facts", json={"text": "Enjoys hiking.", **STATED}).json()) == [
            "paused"
        ]
    server.run("verify")


def test_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)
