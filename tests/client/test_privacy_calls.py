import asyncio
import json
from datetime import UTC, datetime

import httpx
import pytest
from memoryadmin_client import App, AsyncApp, Compliance, Conflict, Unavailable

from oversight.tasks.proof import write_exports
from tests.officers import SPANISH, exported_rows


def test_people_members_and_deciders(acme, app):
    app.put_scope("team", "group", agents={"helper": "writer"})
    assert app.change_members("team", add={"ana": "writer", "rita": "reviewer"}).added == 2
    proposal = acme.token("ana").propose("The team meets on Tuesdays.", scope="team")
    assert [each.deciders for each in app.waiting(id=proposal)] == [("rita",)]
    assert app.deactivate("rita").state == "deactivated"
    assert app.reactivate("rita").state == "active"
    assert app.change_members("team", remove=["rita"]).removed == 1
    assert [(p.user, p.role) for p in app.people(scope="team")] == [("ana", "writer")]
    assert [agent.name for agent in app.agents()] == ["helper"]


def test_an_access_request_and_an_erasure(acme, app, live_server, tmp_path):
    acme.token("ana").store(SPANISH)
    asked = app.open_request("ana", "access", reference="DSAR-42")
    assert asked.due_on > asked.received_on

    async def download():
        async with AsyncApp(live_server.url, acme.app.secret) as awaiting:
            return await awaiting.download_bundle(asked.id, tmp_path / "a.json")

    for file in (app.download_bundle(asked.id, tmp_path / "b.json"), asyncio.run(download())):
        assert json.loads(file.read_bytes())["facts"][0]["text"] == SPANISH
    assert app.close_request(asked.id).outcome == "completed"
    with pytest.raises(Conflict):
        app.download_bundle(asked.id, tmp_path / "c.json")
    assert sorted(file.name for file in tmp_path.glob("*.json*")) == ["a.json", "b.json"]
    erased = app.erase_for_request(app.open_request("ana", "erasure").id)
    assert app.request_receipt(erased.id).erasures[0].counts["facts"] == 1
    assert [each.id for each in app.requests(reference="DSAR-42")] == [asked.id]


def test_a_download_that_is_cut_short_leaves_no_file(tmp_path):
    def cut_short():
        yield b"{"
        raise httpx.ReadError("The connection was lost")

    http = httpx.Client(
        transport=httpx.MockTransport(lambda r: httpx.Response(200, content=cut_short()))
    )
    with pytest.raises(Unavailable):
        App("http://testserver", "key", http=http).download_bundle("1", tmp_path / "a.json")
    assert list(tmp_path.iterdir()) == []


def test_holds_history_and_exports(acme, live_server, tmp_path):
    acme.token("ana").store(SPANISH)
    start = datetime(2020, 1, 1, tzinfo=UTC)
    with Compliance(live_server.url, acme.compliance_key().secret) as staff:
        hold = staff.place_hold("Case 7", user="ana")
        assert staff.release_hold(hold.id, "Settled").released_at
        assert list(staff.holds(state="in_force")) == []
        found = staff.history("Case 7", action="fact.stored", start=start, with_text=True)
        assert [entry.text for entry in found] == [SPANISH]
        export = staff.start_export("Audit", action="hold", start=start)
        write_exports()
        rows = exported_rows(staff.download_export(export.id, tmp_path / "audit.zip"))
        assert [row["action"] for row in rows] == ["hold.placed", "hold.released"]
        staff.remove_export(export.id)
        assert [each.status for each in staff.exports()] == ["removed"]
