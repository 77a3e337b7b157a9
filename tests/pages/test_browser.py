"""Back, double clicks and double taps, in Chromium on a slow connection."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.browsing import adopt_session
from tests.review.conftest import Desk

pytestmark = pytest.mark.django_db(transaction=True)

TEXTS = ("The docs are written in Markdown.", "The team meets on Tuesdays.", "The API is in Go.")


def slow_down(page):
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    rates = {"downloadThroughput": -1, "uploadThroughput": -1}
    session.send("Network.emulateNetworkConditions", {"offline": False, "latency": 400, **rates})


def click_twice(page, name):
    """Two separate clicks, the second while the first one's reply is on its way."""
    slow_down(page)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.get_by_role("button", name=name).evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 150); }"
    )
    return posts


def test_back_after_a_bulk_selection_ticks_nothing_unseen(acme, page, live_server):
    desk = Desk(acme)
    first, _second = map(desk.propose, TEXTS[:2])
    adopt_session(page, desk.rita, live_server.url)
    page.goto(live_server.url + reverse("review:home"))
    page.get_by_label("Select all").check()
    page.get_by_role("link", name="Past decisions").click()
    expect(page.get_by_role("heading", name="Past decisions")).to_be_visible()

    desk.approved(first)
    unseen = desk.propose(TEXTS[2])
    page.go_back()
    expect(page.get_by_text(TEXTS[2])).to_be_visible()
    page.locator("html[data-settled]").wait_for()
    expect(page.locator("[data-select]:checked")).to_have_count(0)
    assert desk.proposal(unseen).is_waiting


def test_double_tap_approves_one_proposal(acme, page, live_server):
    desk = Desk(acme)
    for text in TEXTS[:2]:
        desk.propose(text)
    adopt_session(page, desk.rita, live_server.url)
    page.clock.install()
    page.goto(live_server.url + reverse("review:home"))
    page.clock.pause_at("2100-01-01")
    page.keyboard.press("j")
    with page.expect_navigation():
        page.keyboard.press("a")
    expect(page.locator("[data-item]")).to_be_focused()

    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.keyboard.press("a")
    box = page.get_by_role("button", name="Approve", exact=True).bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.clock.run_for(1000)
    with page.expect_navigation():
        page.keyboard.press("r")
    assert ([post.url.rpartition("/")[2] for post in posts], desk.waiting().count()) == (
        ["reject"],
        1,
    )


def test_double_click_on_rotate_shows_the_one_new_key(acme, page, live_server):
    adopt_session(page, acme.staff("ada", admin=True), live_server.url)
    key = acme.app.actor.credential
    page.goto(live_server.url + reverse("console:key-rotate", args=[key.pk]))
    page.get_by_label("Revoke it now").check()
    posts = click_twice(page, "Rotate")
    shown = page.locator("figure code").first.inner_text()
    [new] = acme.tenant.credentials.filter(kind="app", revoked_at=None)
    assert (len(posts), shown.endswith(new.hint)) == (2, True)


def test_double_click_on_a_links_continue_signs_in(acme, page, live_server):
    page.goto(live_server.url + acme.link())
    posts = click_twice(page, "Continue")
    expect(page.get_by_role("heading", name="What is remembered about you")).to_be_visible()
    assert len(posts) == 2


def test_double_click_on_erase_ends_on_its_receipt(acme, page, live_server):
    fact = acme.token().store("Likes tea.")
    adopt_session(page, acme.portal(), live_server.url)
    page.goto(live_server.url + reverse("portal:erase-facts", query={"fact": fact}))
    posts = click_twice(page, "Erase")
    expect(page).to_have_url(re.compile("/receipts/"))
    assert (len(posts), acme.tenant.erasures.count()) == (2, 1)


def test_back_from_an_event_returns_to_the_history(acme, page, live_server):
    acme.token().store("Likes tea.")
    adopt_session(page, acme.staff("cora", compliance=True), live_server.url)
    page.goto(live_server.url + reverse("compliance:home"))
    page.get_by_label("Reason").fill("Matter 12")
    page.get_by_role("button", name="Show text").click()
    expect(page.get_by_text("Text is shown.")).to_be_visible()
    page.locator("html[data-settled]").wait_for()
    page.goto(live_server.url + reverse("compliance:event", args=[1]))
    page.go_back()
    expect(page.get_by_text("Text is hidden")).to_be_visible()


def test_back_to_a_preview_opens_its_form(acme, page, live_server):
    acme.token().store("Likes tea.")
    adopt_session(page, acme.portal(), live_server.url)
    page.goto(live_server.url + reverse("portal:import"))
    page.get_by_label("Paste it here").fill("Plays chess.")
    page.get_by_role("button", name="Check the lines").click()
    page.locator("html[data-settled] [data-posted]").wait_for()
    page.get_by_role("button", name="Keep the ticked lines").click()
    expect(page.get_by_text("1 line was kept.")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Paste it here")).to_be_visible()


def test_new_key_outlasts_a_reload_but_not_leaving_its_page(acme, page, live_server):
    adopt_session(page, acme.staff("ada", admin=True), live_server.url)
    page.goto(live_server.url + reverse("console:key-new"))
    page.get_by_label("Name").fill("Backend")
    page.get_by_label("Name").press("Enter")
    secret = page.locator("[data-posted] figure code").first.inner_text()
    page.reload()
    expect(page.get_by_text(secret)).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("link", name="I have copied it").click()
    page.go_back()
    expect(page.get_by_label("Name")).to_be_visible()
    assert secret not in page.content()
