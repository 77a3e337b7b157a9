"""The main job on a real `memoryadmin serve`, with nothing set up behind its back."""

from playwright.sync_api import expect

from tests.journey import CORRECTED, LANGUAGE, MEETING, PREFERENCE, TEAM_FACT, Journey, over_http
from tests.signin.steps import PASSWORD, code


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    page.wait_for_load_state()


def accept(page, invitation, email):
    page.context.clear_cookies()
    page.goto(invitation)
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create my login")
    page.get_by_label("Authenticator code").fill(code(page.locator("pre code").inner_text()))
    press(page, "Confirm")
    press(page, "Continue", "link")


def test_over_http(server):
    over_http(server)


def test_in_a_browser(server, page):
    journey = Journey(server)
    journey.agent_works()

    page.goto(journey.link("rita"))
    press(page, "Continue")
    press(page, "Review", "link")
    press(page, "Approve")
    assert journey.recall(MEETING) == [TEAM_FACT]

    page.goto(journey.link("ana"))
    press(page, "Continue")
    press(page, PREFERENCE, "link")
    press(page, "Correct", "link")
    page.get_by_label("What should be remembered?").fill(CORRECTED)
    press(page, "Save")
    press(page, "Pause memory", "link")
    page.get_by_label("All memory").check()
    press(page, "Pause")
    assert journey.recall(LANGUAGE) == []
    press(page, "Resume")
    assert journey.recall(LANGUAGE) == [CORRECTED]
    page.goto(f"{server.url}/portal/")
    page.get_by_role("checkbox", name=CORRECTED).check()
    press(page, "Erase")
    press(page, "Erase for good")
    expect(page.get_by_role("heading", name="Erased")).to_be_visible()
    journey.nothing_is_left()

    accept(page, journey.tenant["admin_invite_url"], "admin@example.com")
    press(page, "People", "link")
    press(page, "Invite staff", "link")
    page.get_by_label("Name").fill("Compliance")
    page.get_by_role("checkbox", name="Compliance").check()
    page.get_by_role("checkbox", name="Admin").uncheck()
    press(page, "Make invitation")
    accept(page, page.locator("pre code").inner_text(), "compliance@example.com")
    with page.expect_download() as download:
        press(page, "Download CSV", "link")
    journey.check_history(download.value.path().read_text())
