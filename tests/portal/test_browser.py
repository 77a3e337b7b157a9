import json

import pytest
from playwright.sync_api import expect

from tests.browsing import adopt_session, assert_accessible
from tests.portal.household import BRIEF, METRIC, SPANISH, at, said_spanish
from tests.portal.tour import Tour

pytestmark = pytest.mark.django_db(transaction=True)

FRENCH = "Prefers replies in French."


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


@pytest.mark.parametrize("javascript", [True, False], ids=["scripts", "no scripts"])
def test_a_person_corrects_confirms_pauses_and_erases(
    acme, agent, browser, live_server, javascript
):
    said_spanish(agent)
    agent.propose(BRIEF, standing_order=True)
    with browser.new_context(java_script_enabled=javascript) as context:
        page = context.new_page()
        page.goto(live_server.url + acme.link("ana"))
        page.get_by_role("button").click()

        follow(page, "Why?")
        expect(page.locator("blockquote")).to_contain_text("I prefer replies in Spanish, please.")
        follow(page, "Correct")
        page.get_by_label("What should be remembered?").fill(FRENCH)
        press(page, "Save")
        expect(page.get_by_role("link", name=FRENCH)).to_be_visible()

        follow(page, "Waiting for you")
        press(page, "Yes, remember it")
        follow(page, "Pause memory")
        page.get_by_label("All memory").check()
        press(page, "Pause")
        expect(page.get_by_text("All memory is paused.")).to_be_visible()
        assert agent.texts() == []
        press(page, "Resume")

        page.get_by_role("checkbox", name=FRENCH).check()
        page.locator("#several").get_by_role("button", name="Stop using").click()
        expect(page.get_by_role("link", name=FRENCH)).to_have_count(0)
        press(page, "Undo")
        page.get_by_role("checkbox", name=FRENCH).check()
        press(page, "Erase")
        press(page, "Erase for good")
        expect(page.get_by_role("heading", name="Erased")).to_be_visible()
    assert agent.texts() == [BRIEF]


def test_a_person_searches_as_they_type_then_downloads_and_erases_all(
    agent, ana, page, live_server
):
    agent.store(SPANISH)
    agent.store(METRIC)
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    adopt_session(page, ana, live_server.url)
    page.goto(live_server.url + at("home"))

    page.get_by_role("searchbox").press_sequentially("metric")
    expect(page.locator(".sentence")).to_have_text([METRIC])
    expect(page.locator("#found")).to_have_text("1 fact")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.locator(".row summary").click()
    page.get_by_role("button", name="Never dropped").click()
    expect(page.locator(".sentence")).to_have_text([f"{METRIC} Pinned"])

    follow(page, "Download or erase")
    with page.expect_download() as download:
        follow(page, "JSON")
    facts = json.loads(download.value.path().read_text())["facts"]
    assert [fact["text"] for fact in facts] == [SPANISH, METRIC]
    press(page, "Erase everything…")
    press(page, "Erase everything for good")
    expect(page.get_by_role("heading", name="Erased")).to_be_visible()
    assert agent.texts() == []
    assert complaints == []


def test_every_page_is_accessible(acme, ana, page, live_server):
    adopt_session(page, ana, live_server.url)
    page.goto(live_server.url + at("home"))
    assert_accessible(page)
    for address in Tour(acme).pages.values():
        assert page.goto(live_server.url + address).ok
        assert_accessible(page)

    page.goto(live_server.url + at("home"))
    page.get_by_label("Select all").check()
    assert_accessible(page)
    page.goto(live_server.url + at("connections"))
    press(page, "Connect")
    expect(page.get_by_role("alert")).to_be_focused()
    assert_accessible(page)
    page.get_by_role("textbox", name="Name").fill("Laptop")
    press(page, "Connect")
    expect(page.get_by_text("shown only now")).to_be_visible()
    assert_accessible(page)


def test_a_phone_shows_the_current_page_in_the_navigation(acme, page, live_server):
    page.goto(live_server.url + acme.link("ana"))
    page.get_by_role("button").click()
    follow(page, "Download or erase")
    current = page.locator(".subnav [aria-current=page]")
    expect(current).to_contain_text("Download or erase")
    page.set_viewport_size({"width": 360, "height": 700})
    expect(current).to_be_in_viewport(ratio=0.9)
    page.reload()
    expect(current).to_be_in_viewport(ratio=0.9)
