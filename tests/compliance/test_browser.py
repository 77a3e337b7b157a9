import json

import pytest
from playwright.sync_api import expect

from audit.signing import Keyring
from oversight import archive
from oversight.tasks.proof import write_exports
from tests.browsing import adopt_session, assert_accessible
from tests.compliance.tour import Tour, visit
from tests.officers import SPANISH, exported_rows, readings, table

pytestmark = pytest.mark.django_db(transaction=True)


def enter(page, officer, live_server):
    adopt_session(page, officer.client, live_server.url)
    page.goto(f"{live_server.url}/compliance/")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def downloaded(page, name, role="link"):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return download.value.path()


def test_every_page_is_accessible(acme, page, live_server):
    tour = Tour(acme)
    enter(page, tour.officer, live_server)
    for stop in tour.stops():
        visit(page, live_server.url, stop)
        expect(page.get_by_role("link", name="Integrity")).to_be_attached()
        assert_accessible(page)


def test_search_read_export_and_verify(acme, cleo, page, live_server):
    acme.token("ana@example.com").store(SPANISH)
    enter(page, cleo, live_server)
    page.get_by_label("Person’s id").fill("ana@example.com")
    press(page, "Search")
    expect(page.get_by_role("link", name="Show everyone")).to_be_visible()
    assert "example" not in page.url
    expect(page.get_by_text(SPANISH)).to_have_count(0)
    page.get_by_role("textbox", name="Reason").fill("Complaint 4")
    press(page, "Show text")
    expect(page.get_by_text(SPANISH)).to_be_visible()
    rows = table(downloaded(page, "Download CSV", "button").read_bytes())
    assert SPANISH in [row["text"] for row in rows]

    follow(page, "Signed export")
    page.get_by_label("Include the text").check()
    page.get_by_label("Reason for including text").fill("Audit")
    press(page, "Make the export")
    expect(page.get_by_role("progressbar")).to_be_visible()
    write_exports()
    export = downloaded(page, "Download")  # It appears with no reload.
    assert SPANISH in [row["text"] for row in exported_rows(export)]
    assert readings(acme, "ana@example.com") == ["Complaint 4", "Complaint 4", "Audit"]

    follow(page, "Integrity")
    assert archive.verify(export, Keyring([downloaded(page, "Download the public key")])).passed
    press(page, "Verify now")
    expect(page.get_by_text("The history is whole")).to_be_visible()


def test_access_then_erasure_under_a_hold_without_javascript(acme, cleo, browser, live_server):
    acme.token("ana").store(SPANISH)
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        enter(page, cleo, live_server)

        def find_ana():
            follow(page, "People")
            page.get_by_label("Person’s id").fill("ana")
            press(page, "Find")

        def log(kind):
            find_ana()
            follow(page, "Log a request")
            page.get_by_label(kind).check()
            press(page, "Log the request")

        log("Access")
        bundle = json.loads(downloaded(page, "Download the bundle", "button").read_bytes())
        assert bundle["facts"][0]["text"] == SPANISH
        follow(page, "Close the request")
        press(page, "Close the request")
        expect(page.get_by_text("What the bundle held")).to_be_visible()

        find_ana()
        follow(page, "Place a hold")
        page.get_by_label("Reason").fill("Matter 12")
        press(page, "Place the hold")
        log("Erasure")
        follow(page, "Erase the person")
        press(page, "Erase for good")
        expect(
            page.get_by_text("One copy, because of a legal hold or a restriction.")
        ).to_be_visible()

        find_ana()
        follow(page, "Receipt")
        follow(page, "Read the held copy")
        page.get_by_role("textbox", name="Reason").fill("Disclosure")
        press(page, "Show text")
        expect(page.get_by_text(SPANISH).first).to_be_visible()

        follow(page, "Legal holds")
        follow(page, "Release")
        page.get_by_label("Reason").fill("Settled")
        press(page, "Release the hold")
        expect(page.get_by_text("The hold is released.", exact=True)).to_be_visible()
    assert not acme.tenant.erasures.get().is_held
