import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from accounts.actions.tenants import create_tenant
from imports.tasks import advance_imports
from tests.browsing import adopt_session, assert_accessible
from tests.console.visiting import fill, pages
from tests.servers import needs
from tests.world import World

CSV = b"user,agent,text\nana,helper,Likes tea.\nana,nobody,Plays chess.\n"


@pytest.fixture
def acme(live_server):
    return World("acme")


def enter(page, world, live_server):
    adopt_session(page, world.staff("ada", admin=True), live_server.url)
    page.goto(f"{live_server.url}/console/")


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def sees(page, text):
    expect(page.get_by_role("main")).to_contain_text(text, timeout=30_000)


def choose_file(page):
    file = {"name": "facts.csv", "mimeType": "text/csv", "buffer": CSV}
    page.get_by_label("File", exact=True).set_input_files(file)
    press(page, "Check file")


def test_every_page_is_accessible(page, acme, live_server):
    fill(acme, range(2))
    enter(page, acme, live_server)
    complaints = []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    for path in pages(acme).values():
        assert page.goto(live_server.url + path).ok
        assert_accessible(page)
    assert complaints == []


def test_from_an_empty_tenant_to_a_recalled_fact_with_the_code_shown(page, acme, live_server):
    needs(shutil.which("curl") and shutil.which("jq"), "curl and jq are not installed")
    acme.tenant = create_tenant("empty").tenant
    enter(page, acme, live_server)
    assert_accessible(page)
    follow(page, "Add an agent")
    press(page, "Add agent")
    sees(page, "There is a problem")
    assert_accessible(page)
    page.get_by_label("Name").fill("support")
    press(page, "Add agent")
    follow(page, "Make a key")
    page.get_by_label("Name").fill("Backend")
    press(page, "Make key")
    key = page.locator("pre").inner_text()
    assert_accessible(page)
    follow(page, "Back to first steps")
    sees(page, "2 of 5")

    script = "\n".join(page.locator("pre").all_inner_texts())
    environment = {"PATH": os.environ["PATH"], "APP_KEY": key}
    subprocess.run(["sh", "-ec", script], env=environment, check=True, capture_output=True)

    follow(page, "Check my progress")
    sees(page, "Your first fact has been recalled")


def test_stopping_and_rolling_back_an_agent(page, acme, live_server):
    acme.token().store("Likes tea.")
    enter(page, acme, live_server)
    follow(page, "Agents", "helper")
    press(page, "Stop now")
    sees(page, "This agent is stopped")
    assert_accessible(page)
    follow(page, "Roll back")
    press(page, "Preview")
    sees(page, "Facts that it added")
    press(page, "Roll back")
    sees(page, "Rolled back")
    assert_accessible(page)
    assert acme.tenant.facts.get().retirement == "rolled_back"


def test_trying_a_policy_in_the_playgrounds(page, acme, live_server):
    enter(page, acme, live_server)
    follow(page, "Policy")
    page.get_by_label("Blocked terms").fill("Spanish")
    press(page, "Save policy")
    follow(page, "Try it out")
    press(page, "Ask the gate")
    sees(page, "blocked_term")
    assert_accessible(page)
    follow(page, "Recall")
    press(page, "Recall")
    expect(page.locator("pre")).to_contain_text("aisle seat")
    assert_accessible(page)


def test_an_import_shows_progress_and_then_its_report(page, acme, live_server):
    enter(page, acme, live_server)
    follow(page, "Import", "Import a file")
    choose_file(page)
    press(page, "Start import")
    sees(page, "Importing rows")
    assert_accessible(page)
    advance_imports()
    sees(page, "Finished")
    assert_accessible(page)
    assert acme.token().texts() == ["Likes tea."]


def test_inviting_staff_and_erasing_the_tenant(page, acme, live_server):
    enter(page, acme, live_server)
    follow(page, "People", "Invite staff")
    page.get_by_label("Name").fill("Ivy")
    press(page, "Make invitation")
    expect(page.locator("pre")).to_contain_text(f"{live_server.url}/invitation/")
    assert_accessible(page)
    follow(page, "Settings", "Erase tenant")
    page.get_by_label("to confirm").fill("acme")
    press(page, "Erase everything")
    sees(page, "The tenant is erased")
    assert_accessible(page)


def test_scopes_imports_and_erasure_work_without_javascript(browser, acme, live_server):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        enter(page, acme, live_server)
        follow(page, "Import", "Import a file")
        choose_file(page)
        press(page, "Start import")
        sees(page, "Importing rows")
        advance_imports()
        follow(page, "Refresh")
        sees(page, "Finished")

        follow(page, "Scopes", "Add a scope")
        page.get_by_label("Name", exact=True).fill("team")
        press(page, "Add scope")
        page.get_by_label("Person's id").fill("ana")
        press(page, "Add person")
        sees(page, "team has no reviewer")
        page.get_by_label("Role of ana").select_option("Reviewer")
        press(page, "Save ana")
        expect(page.get_by_role("main")).not_to_contain_text("has no reviewer")

        page.get_by_role("link", name="ana", exact=True).click()
        follow(page, "Erase person")
        page.get_by_label("to confirm").fill("ana")
        press(page, "Erase person")
        sees(page, "A person was erased")
    assert not acme.tenant.facts.exists()
