import pytest
from django.urls import reverse

from imports import actions
from tests.browsing import adopt_session, assert_accessible
from tests.imports.test_choosing import CAT, RULES, SECRET, TEA

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_person_pastes_their_memory_and_unticks_a_line(acme, live_server, page):
    acme.token().store("Lives in Lisbon.")
    adopt_session(page, acme.portal(), live_server.url)
    page.goto(live_server.url + reverse("portal:home"))
    assert_accessible(page)
    page.get_by_role("link", name="Import memory").click()
    page.get_by_label("Paste it here").fill("\n".join([TEA, CAT, SECRET, "Lives in Oslo."]))
    assert_accessible(page)
    page.get_by_role("button", name="Check the lines").click()
    page.get_by_role("checkbox", name=CAT).uncheck()
    assert_accessible(page)
    page.get_by_role("button", name="Keep the ticked lines").click()
    page.get_by_text("1 line was kept.").wait_for()
    assert set(acme.token().texts()) == {"Lives in Lisbon.", TEA}


def test_a_manager_uploads_rules(acme, live_server, page):
    scope = acme.scope("repo:orchard", "project")
    adopt_session(page, acme.portal("rita"), live_server.url)
    page.goto(live_server.url + reverse("review:scope", args=[scope.pk]))
    assert_accessible(page)
    page.get_by_role("link", name="Import rules").click()
    opening = RULES.partition("- Python")[0].encode()
    file = {"name": "AGENTS.md", "mimeType": "text/markdown", "buffer": opening}
    page.get_by_label("Or choose a file").set_input_files(file)
    assert_accessible(page)
    page.get_by_role("button", name="Check the rules").click()
    page.get_by_role("checkbox", name="Use pnpm").wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Add the ticked rules").click()
    page.get_by_text("4 lines were kept.").wait_for()
    assert scope.facts.count() == 4


def test_an_admin_is_asked_about_a_column_that_may_name_people(acme, live_server, page):
    file = f"customer,text\nben,{TEA}".encode()
    batch = actions.upload(acme.operator, file, user="ana", agent="helper")
    actions.advance(batch)
    adopt_session(page, acme.staff("root", admin=True), live_server.url)
    page.goto(live_server.url + reverse("console:import", args=[batch.pk]))
    assert_accessible(page)
    page.get_by_label("Every row is about the one person").check()
    page.get_by_role("button", name="Start import").click()
    page.get_by_role("heading", name="Import report").wait_for()
    batch.refresh_from_db()
    assert batch.status == "running"
