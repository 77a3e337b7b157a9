from datetime import UTC, datetime

import pytest
import time_machine

from facts.review import review
from oversight.actions import exports
from tests.officers import FRENCH, SEATS, SPANISH, readings, table
from tests.world import ok


def actions(response):
    return [line.entry.event.action for line in response.context["lines"]]


def reword(token, fact, text):
    body = {"text": text, "origin": "stated", "source": {"run": "later"}}
    assert ok(token.patch(f"/facts/{fact}", body))["outcome"] == "updated"


def test_text_is_hidden_until_a_reason_is_given(acme, cleo):
    acme.token("ana").store(SPANISH)
    stored = acme.events("fact.stored").get().sequence
    for page in (cleo.get("home"), cleo.get("event", stored), cleo.get("download")):
        assert "Spanish" not in page.text
    assert not acme.events("staff.read")
    for page in (cleo.post("home", reason="Case 7"), cleo.post("event", stored, reason="Case 8")):
        assert SPANISH in page.text
    assert readings(acme, "ana") == ["Case 7", "Case 8"]


@pytest.mark.parametrize(
    "reason", ["", "  ", "\u200b", "...", "x" * 501, "Asked by ana@example.com", "a\x00b"]
)
def test_a_bad_reason_shows_and_records_nothing(acme, cleo, reason):
    acme.token("ana").store(SPANISH)
    page = cleo.post("home", reason=reason)
    assert "There is a problem" in page.text
    assert "Spanish" not in page.text + cleo.post("download", reason=reason).text
    assert not acme.events("staff.read")


def test_only_those_whose_text_is_shown_are_told(acme, cleo):
    acme.token("ana").store(SPANISH)
    acme.token("ben").store(SEATS)
    acme.token("cy")
    cleo.post("home", reason="Everyone")
    cleo.post("home", query={"person": acme.person("ana").pk}, reason="Only one")
    assert [readings(acme, user) for user in ("ana", "ben", "cy")] == [
        ["Everyone", "Only one"],
        ["Everyone"],
        [],
    ]


def test_a_typed_reason_about_a_fact_is_text_too(acme, cleo):
    acme.scope("team")
    proposal = acme.token("ana").propose("The team meets on Tuesdays.", scope="team")
    review.reject(acme.actor("rita"), proposal, note="It moved to Thursday")
    assert "Thursday" not in cleo.get("home").text
    assert "Thursday" in cleo.post("home", reason="Case 7").text


def test_an_update_shows_the_previous_value_until_it_is_erased(acme, cleo):
    ana = acme.token("ana")
    fact = ana.store(SPANISH)
    reword(ana, fact, FRENCH)
    rows = table(cleo.post("download", query={"fact": fact}, reason="Case 7").content)
    assert [(row["previous_text"], row["text"]) for row in rows] == [
        ("", SPANISH),
        (SPANISH, FRENCH),
    ]

    ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
    download = cleo.post("download", query={"fact": fact}, reason="Case 7")
    steps = [row["action"] for row in table(download.content)]
    assert steps == ["fact.stored", "fact.updated", "fact.erased"]
    assert "Prefers" not in download.text + cleo.post("home", reason="Case 7").text


def test_each_filter_narrows_the_search(acme, cleo):
    other, team = acme.agent("other"), acme.scope("team")
    fact = acme.token("ana").store(SPANISH)
    acme.token("ben", "other").store(SEATS)
    acme.token("ana").propose("The team meets on Tuesdays.", scope="team")

    def whose(**query):
        return [str(line.entry.subject) for line in cleo.get("home", **query).context["lines"]]

    assert whose(action="fact") == ["ben", "ana"]
    assert whose(action="fact.stored", agent=other.pk) == ["ben"]
    assert whose(action="fact", person=acme.person("ana").pk) == ["ana"]
    assert whose(fact=fact) == ["ana"]
    assert actions(cleo.get("home", scope=team.pk, action="proposal")) == ["proposal.held"]
    assert actions(cleo.get("home", scope=team.pk, action="fact")) == []


def test_days_are_the_readers_own(acme, cleo):
    with time_machine.travel(datetime(2020, 3, 1, 23, 30, tzinfo=UTC)):
        acme.person("ana")
    assert actions(cleo.get("home", since="2020-03-01", until="2020-03-01")) == ["person.created"]
    cleo.client.cookies["tz"] = "Asia/Tokyo"
    assert actions(cleo.get("home", until="2020-03-01")) == []
    assert actions(cleo.get("home", since="2020-03-02", until="2020-03-02")) == ["person.created"]


@pytest.mark.parametrize(
    "query",
    [
        {"persn": "x"},
        {"person": "ana"},
        {"action": "fact.stolen"},
        {"agent": "helper"},
        {"since": "0001-01-01"},
        {"until": "9999-12-31"},
        {"since": "2026-02-02", "until": "2026-02-01"},
        {"before": "9" * 30},
    ],
)
def test_a_bad_filter_is_an_error_and_not_everything(cleo, query):
    for name in ("home", "download", "new-export"):
        page = cleo.get(name, **query)
        assert "There is a problem" in page.text
        assert "lines" not in page.context


def test_an_event_that_does_not_exist_is_not_found(cleo):
    assert cleo.get("event", 10**30).status_code == 404


def test_pages_cover_every_event_once(acme, cleo):
    for number in range(40):
        acme.person(f"person-{number}")
    page, seen = cleo.get("home"), []
    while True:
        seen += [line.entry.event.sequence for line in page.context["lines"]]
        if not page.context["next_url"]:
            break
        page = cleo.client.get(page.context["next_url"])
    assert seen == list(range(acme.tenant.chain.events.count(), 0, -1))


def test_a_persons_id_stays_out_of_urls_and_the_session(acme, cleo):
    acme.token("ana@example.com").store(SPANISH)
    page = cleo.post("search", user="ana@example.com", action="fact")
    assert actions(page) == ["fact.stored"]
    kept = [page.redirect_chain, dict(cleo.client.session), cleo.client.cookies]
    assert "ana@" not in str(kept).replace("%40", "@")
    assert "Nobody has this id" in cleo.post("search", user="ANA@example.com").text


def test_another_tenants_history_is_out_of_reach(globex, cleo):
    fact = globex.token("ana").store(SPANISH)
    assert actions(cleo.post("home", query={"fact": fact}, reason="Case 7")) == []
    assert actions(cleo.get("home", person=globex.person("ana").pk)) == []


def test_csv_cells_cannot_be_formulas(acme, cleo):
    acme.token("=1+1").store(SPANISH)
    rows = table(cleo.post("download", reason="@SUM(A1)").content)
    rows += table(cleo.post("download", reason="Case 7").content)
    cells = {cell for row in rows for cell in row.values()}
    assert {"'=1+1", "'@SUM(A1)"} <= cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_download_is_on_the_record(acme, cleo):
    rows = table(cleo.get("download").content)
    event = acme.events("export.downloaded").get()
    assert (event.person, event.details["events"]) == (cleo.actor.person.pk, len(rows))


def test_a_long_search_is_offered_as_an_export(cleo, monkeypatch):
    monkeypatch.setattr(exports, "QUICK_LIMIT", 3)
    assert "too many for a quick CSV" in cleo.get("download").text
