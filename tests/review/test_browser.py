from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.urls import reverse
from playwright.sync_api import expect

from tests.browsing import adopt_session, assert_accessible
from tests.world import ok

pytestmark = pytest.mark.django_db(transaction=True)

DOCS, TESTS, LOGO = (
    "The docs are written in Markdown.",
    "The tests run with pytest.",
    "The logo is green.",
)


@pytest.fixture
def visit(live_server):
    def open_as(page, client, view="home", *args):
        adopt_session(page, client, live_server.url)
        page.goto(live_server.url + reverse(f"review:{view}", args=args))

    return open_as


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def test_reviewer_works_by_keyboard(desk, page, visit):
    for text in (DOCS, TESTS, LOGO):
        desk.propose(text)
    visit(page, desk.ravi)
    for key in "ajj":  # With no proposal in focus, `a` decides nothing.
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("a")
    assert desk.ana.texts() == [TESTS]

    expect(page.locator("[data-item]", has_text=LOGO)).to_be_focused()
    page.locator("html[data-settled]").wait_for()
    with page.expect_navigation():
        page.keyboard.press("r")
    expect(page.get_by_label("Reason")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.type("It is blue.\n")

    expect(page.locator("[data-item]", has_text=DOCS)).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("e")
    page.get_by_label("What should be remembered?").fill("The docs are written in AsciiDoc.")
    click(page, "Approve")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert set(desk.ana.texts()) == {TESTS, "The docs are written in AsciiDoc."}


def test_reviewer_works_without_javascript(desk, browser, visit):
    for text in (DOCS, TESTS):
        desk.propose(text)
    for text in (LOGO, "The office is in Leeds."):
        desk.propose(text, "team")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        visit(page, desk.ravi)
        page.get_by_label("Scope").select_option("repo")
        click(page, "Filter")
        page.get_by_role("checkbox", name=DOCS).check()
        page.get_by_role("checkbox", name=TESTS).check()
        click(page, "Approve selected")
        expect(page.get_by_text("Approved 2 proposals.")).to_be_visible()
        click(page, "Show the whole queue", "link")
        click(page, "Reject all 2", "link")
        click(page, "Reject all 2")
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert set(desk.ana.texts()) == {DOCS, TESTS}


def test_manager_adds_corrects_retires_undoes_and_erases(desk, page, visit):
    visit(page, desk.rita, "scopes")
    click(page, "repo", "link")
    click(page, "Add a fact", "link")
    page.get_by_label("What should be remembered?").fill(DOCS)
    click(page, "Add")
    click(page, "Correct", "link")
    page.get_by_label("What should be remembered?").fill(TESTS)
    click(page, "Save")
    expect(page.get_by_text("Corrected.")).to_be_visible()
    assert desk.ana.texts() == [TESTS]

    page.locator("main summary").click()
    click(page, "Retire")
    expect(page.get_by_text("That fact is no longer used.")).to_be_visible()
    assert desk.ana.texts() == []
    click(page, "Undo")
    expect(page.get_by_text("That fact is in use again.")).to_be_visible()
    assert desk.ana.texts() == [TESTS]

    page.locator("main summary").click()
    click(page, "Erase", "link")
    click(page, "Erase")
    expect(page.get_by_role("heading", name="Erased")).to_be_visible()
    assert_accessible(page)
    assert not desk.world.tenant.facts.exists()


def test_every_page_is_accessible(desk, acme, page, visit):
    rita = acme.staff("rita")
    visit(page, rita)
    assert_accessible(page)

    fact = desk.keep("The team meets on Mondays.")
    desk.send(rita, "correct", fact.pk, text="The team meets on Fridays.", version=1)
    contradiction = desk.propose("The team meets on Thursdays.")
    ok(desk.ana.delete(f"/facts/{desk.keep(DOCS).pk}"))
    procedure = desk.approved(desk.propose_procedure(pitfalls=["Tags are hard to move"]))
    desk.propose_procedure(steps=["Tag it", "Announce it"], replaces=str(procedure.pk))
    desk.failing_procedure()
    desk.propose("Always answer in short paragraphs.", standing_order=True)
    desk.send(rita, "reject", reason="It is blue.", **desk.tickets(desk.propose(LOGO)))
    for view, *args in (
        *[[view] for view in ("home", "clear", "decided", "scopes", "recheck")],
        *[[view, desk.repo.pk] for view in ("scope", "add-fact", "add-procedure")],
        *[[view, fact.pk] for view in ("fact", "correct", "keep", "erase")],
        ["edit", contradiction],
    ):
        visit(page, rita, view, *args)
        assert_accessible(page)
    page.get_by_label("What should be remembered?").fill("")
    click(page, "Keep both")
    expect(page.get_by_text("There is a problem")).to_be_visible()
    assert_accessible(page)


def test_of_two_reviewers_at_the_same_moment_one_decides(desk):
    tickets, together = desk.tickets(desk.propose(DOCS)), Barrier(2)

    def decide(client, view):
        together.wait()
        try:
            return desk.send(client, view, reason="", **tickets)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        approver, rejecter = pool.map(decide, (desk.rita, desk.ravi), ("approve", "reject"))
    approved = "Approved 1 proposal" in approver
    assert "That decision stands" in (rejecter if approved else approver)
    assert desk.ana.texts() == ([DOCS] if approved else [])
