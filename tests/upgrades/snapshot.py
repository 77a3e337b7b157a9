"""Keep this release's data folder as a fixture: python -m tests.upgrades.snapshot

Its secret and keys protect nothing but the sample data in it.
"""

import json
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.servers import Server, eventually

HERE = Path(__file__).parent
KEPT = ("db.sqlite3", "secret", "journal", "signing", "checkpoints", "expected.json")
STATED = {"origin": "stated", "source": {"run": "r"}}
TEXTS = """
SELECT text FROM facts_historicalfact UNION ALL SELECT text FROM facts_proposal
UNION ALL SELECT text FROM conversations_turn UNION ALL SELECT text FROM conversations_step
UNION ALL SELECT summary FROM conversations_conversation UNION ALL SELECT hash FROM audit_event
"""


def ok(response):
    return response.raise_for_status().json()


def fill(server):
    key = server.create_tenant("acme")["app_key"]
    app = server.api(key)
    ok(app.put("/policy", json={"profile_days": 3650, "max_days": 3650}))
    ok(app.put("/agents/helper", json={"memory": True}))
    members = [{"user": "ana", "role": "writer"}, {"user": "rita", "role": "manager"}]
    agents = [{"agent": "helper", "role": "writer"}]
    ok(app.put("/scopes/team", json={"kind": "group", "members": members, "agents": agents}))
    ana = server.api(ok(app.post("/tokens", json={"user": "ana", "agent": "helper"}))["token"])

    def write(text, **fields):
        return ok(ana.post("/facts", json={"text": text, **STATED, **fields}))

    ok(ana.post("/conversations/c/turns", json={"role": "user", "text": "Hello there."}))
    ok(ana.put("/conversations/c/summary", json={"text": "A greeting.", "through_turn": 1}))
    ok(ana.post("/runs/r/steps", json={"kind": "note", "text": "Started."}))
    for language in ("French", "Spanish"):
        write(f"Prefers replies in {language}.", topic="language")
    held = write("The team meets on Tuesdays.", scope="team")["proposal"]["id"]
    ok(app.post(f"/proposals/{held}/decision", json={"user": "rita", "decision": "approve"}))
    write("The team writes its docs in Markdown.", scope="team")
    erased = write("Plays the cello.")["fact"]["id"]
    receipt = ok(app.post("/erasures", json={"user": "ana", "fact": erased}))["id"]
    ok(app.post("/pauses", json={"user": "ben", "mode": "private"}))
    ok(ana.post("/recall", json={"query": "Which language?"}))
    eventually(lambda: ok(app.get(f"/erasures/{receipt}"))["scrubbed_at"])
    return key


def main():
    with tempfile.TemporaryDirectory() as scratch:
        with Server(Path(scratch, "home")) as server:
            key = fill(server)
        server.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        expected = {"app_key": key, "texts": sorted(text for (text,) in server.rows(TEXTS))}
        (server.home / "expected.json").write_text(json.dumps(expected))
        with tarfile.open(HERE / f"{version('memoryadmin')}.tar.xz", "w:xz") as archive:
            for name in KEPT:
                if (server.home / name).exists():
                    archive.add(server.home / name, name)


if __name__ == "__main__":
    main()
