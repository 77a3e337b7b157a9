import io
import re

import pytest
from django.urls import reverse

from accounts.actions import people
from audit import checkpoints
from oversight import archive
from oversight.tasks.proof import write_exports
from tests.officers import SPANISH, Officer, exported_rows, readings
from tests.world import Api, codes, ok


@pytest.fixture
def key(acme):
    acme.token("ana").store(SPANISH)
    return acme.compliance_key("cleo")


def test_staff_make_a_key_that_a_colleague_can_revoke(acme):
    made = Officer(acme).client.post(reverse("compliance:keys"), {"name": "Nightly export"})
    key = Api(re.search(r"ma_app_compliance_[\w-]+", made.text)[0])
    ok(key.get("/holds"))
    colleague = Officer(acme, "dan")
    listing = colleague.get("keys").text
    assert "Nightly export" in listing
    assert key.secret not in listing
    assert colleague.post("revoke-key", acme.app.actor.credential.pk).status_code == 404
    colleague.post("revoke-key", key.actor.credential.pk)
    assert key.get("/holds").status_code == 401


def test_a_key_ends_for_good_with_its_makers_role(acme, key):
    for role in (False, True):
        people.set_staff_roles(acme.operator, acme.person("cleo"), admin=False, compliance=role)
        assert key.get("/holds").status_code == 401


def test_a_key_is_never_remembered(acme, key):
    assert codes(acme.token("ana").remember(f"Noted {key.secret} down.")) == ["secret"]


def test_a_hold_keeps_a_copy_until_it_is_released(acme, key):
    hold = ok(key.post("/holds", {"user": "ana", "reason": "Case 7"}))
    assert (hold["user"], hold["scope"], hold["reason"]) == ("ana", None, "Case 7")
    assert acme.events("hold.placed").get().person == acme.person("cleo").pk
    receipt = ok(acme.app.post("/erasures", {"user": "ana"}))
    assert receipt["held"]
    assert len(ok(key.get("/holds?user=ana&state=in_force"))["results"]) == 1
    release = f"/holds/{hold['id']}/release"
    assert ok(key.post(release, {"reason": "Settled"}))["released_at"]
    assert key.post(release, {"reason": "Settled"}).status_code == 409
    assert not ok(acme.app.get(f"/erasures/{receipt['id']}"))["held"]


@pytest.mark.parametrize("what", ["user", "scope"])
def test_a_second_hold_can_name_what_is_erased_while_its_copy_is_kept(acme, key, what):
    acme.scope("team")
    named = {"user": "ana"} if what == "user" else {"scope": "team"}
    first = ok(key.post("/holds", {"reason": "Case 7", **named}))
    if what == "user":
        receipt = ok(acme.app.post("/erasures", named))
    else:
        receipt = ok(acme.app.delete("/scopes/team"))
        named = {"erasure": receipt["id"]}
    second = ok(key.post("/holds", {"reason": "Case 8", **named}))
    for hold, is_still_held in ((first, True), (second, False)):
        ok(key.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
        assert ok(acme.app.get(f"/erasures/{receipt['id']}"))["held"] == is_still_held
    assert key.post("/holds", {"reason": "Case 9", **named}).status_code == 409


def test_a_search_is_on_the_record_and_its_text_is_reported_to_the_person(acme, key):
    search = "/history?user=ana&action=fact&reason=Case+7"
    [bare] = ok(key.get(search))["results"]
    assert (bare["subject_name"], bare["text"], readings(acme, "ana")) == ("ana", None, [])
    [full] = ok(key.get(f"{search}&with_text=true"))["results"]
    assert (full["text"], readings(acme, "ana")) == (SPANISH, ["Case 7"])
    assert [event.note.text for event in acme.events("staff.searched")] == ["Case 7"] * 2
    assert ok(key.get(f"{search}&end=2020-01-01"))["results"] == []


@pytest.mark.parametrize("with_text", [False, True])
def test_an_export_is_started_followed_and_downloaded(acme, key, with_text, tmp_path):
    started = ok(key.post("/exports", {"reason": "Audit", "with_text": with_text}))
    export = f"/exports/{started['id']}"
    assert key.get(f"{export}/download").status_code == 409
    write_exports()
    assert ok(key.get(export))["status"] == "ready"
    content = key.get(f"{export}/download").getvalue()
    (tmp_path / "export.zip").write_bytes(content)
    assert archive.verify(tmp_path / "export.zip", checkpoints.keyring()).passed
    assert (SPANISH in [row["text"] for row in exported_rows(io.BytesIO(content))]) is with_text
    assert acme.events("export.requested").get().note.text == "Audit"
    assert readings(acme, "ana") == ["Audit"] * with_text
    acme.compliance_key("dan").get(f"{export}/download").getvalue()
    assert readings(acme, "ana") == ["Audit", "Audit"] * with_text


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/holds", {"user": "ana"}, "reason"),
        ("/holds", {"reason": "Case 7"}, "user"),
        ("/exports", {}, "reason"),
        ("/exports", {"reason": "..."}, "reason"),
        ("/exports", {"reason": "Audit", "start": "0001-01-02T00:00:00Z"}, "start"),
        ("/exports", {"reason": "Audit", "start": "2026-02-01", "end": "2026-01-01"}, "end"),
        ("/history", None, "reason"),
        ("/history?reason=Audit&action=nothing", None, "action"),
        ("/history?reason=Audit&cursor=cD14", None, "cursor"),
    ],
)
def test_bad_input_names_its_field(acme, path, body, field):
    reply = acme.compliance_key().request("GET" if body is None else "POST", path, body)
    assert reply.json()["errors"][0]["field"] == field
