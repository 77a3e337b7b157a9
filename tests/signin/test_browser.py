import pytest
from django.urls import reverse

from oversight.tasks.webhooks import deliver_webhooks
from tests.browsing import adopt_session, assert_accessible
from tests.routes.scene import Scene
from tests.signin.peers import OpenIdProvider
from tests.signin.steps import EMAIL, PASSWORD, code, invitation

pytestmark = pytest.mark.django_db(transaction=True)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    page.wait_for_load_state()


def test_from_invitation_to_console_and_back_in(page, live_server, acme):
    page.goto(live_server.url + reverse("invitation", args=[acme.admin_invitation]))
    page.get_by_label("Email").fill(EMAIL)
    press(page, "Create my login")
    assert_accessible(page)
    assert page.get_by_label("Email").input_value() == EMAIL
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create my login")

    secret = page.locator("pre code").inner_text()
    assert_accessible(page)
    page.get_by_label("Authenticator code").fill(code(secret))
    press(page, "Confirm")
    assert_accessible(page)
    assert len(page.locator("pre code").inner_text().split()) == 10
    press(page, "Continue", "link")
    assert page.url.endswith(reverse("console:home"))
    for name in ("mfa_index", "account_change_password"):
        page.goto(live_server.url + reverse(name))
        assert_accessible(page)

    page.context.clear_cookies()
    page.goto(live_server.url + reverse("console:home"))
    assert_accessible(page)
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    assert_accessible(page)
    page.get_by_label("Code").fill(code(secret, 1))
    press(page, "Sign in")
    assert page.url.endswith(reverse("console:home"))


def test_admin_sets_a_provider_and_a_person_and_a_colleague_sign_in(
    page, live_server, acme, loopback_allowed
):
    acme.token("ana").store("Prefers replies in Spanish.")
    adopt_session(page, acme.staff("ada", admin=True), live_server.url)
    with OpenIdProvider() as provider:
        page.goto(live_server.url + reverse("console:sign-on"))
        page.get_by_label("Issuer").fill(provider.url)
        page.get_by_label("Client ID").fill(provider.client_id)
        page.get_by_label("Client secret").fill(provider.client_secret)
        press(page, "Check and save")
        assert_accessible(page)
        sign_in_url = page.locator("pre code").last.inner_text()

        page.context.clear_cookies()
        page.goto(sign_in_url)
        assert_accessible(page)
        press(page, "Continue")
        assert "Prefers replies in Spanish." in page.inner_text("main")

        provider.person = {"sub": "colleague"}
        page.goto(live_server.url + invitation(acme, "bo"))
        assert_accessible(page)
        press(page, "Accept with single sign-on")
        assert page.url.endswith(reverse("console:home"))


def test_admin_adds_watches_and_removes_a_webhook(page, live_server, acme, endpoint):
    endpoint.answer = lambda request: (503, {}, b"")
    adopt_session(page, acme.staff("ada", admin=True), live_server.url)
    page.goto(live_server.url + reverse("console:webhooks"))
    press(page, "Add a webhook", "link")
    assert_accessible(page)
    page.get_by_label("Endpoint URL").fill(f"{endpoint.url}/{'long' * 20}")
    press(page, "Add")
    assert_accessible(page)
    assert page.locator("pre code").inner_text().startswith("whsec_")

    acme.token("ana").store("Prefers replies in Spanish.")
    deliver_webhooks()
    press(page, "Done", "link")
    assert_accessible(page)
    assert "answered 503" in page.inner_text("main")
    press(page, "Remove", "link")
    assert_accessible(page)
    press(page, "Remove")
    assert "No webhooks yet" in page.inner_text("main")


def test_operator_creates_a_tenant(page, live_server, acme):
    acme.staff("ada", admin=True)
    adopt_session(page, Scene("ours").caller("operator"), live_server.url)
    page.goto(live_server.url + reverse("admin:index"))
    assert_accessible(page)
    press(page, "Users", "link")
    assert_accessible(page)
    page.goto(live_server.url + reverse("admin:accounts_tenant_add"))
    page.get_by_label("Slug").fill("initech")
    page.get_by_label("Name").fill("Initech")
    assert_accessible(page)
    press(page, "Save")
    assert_accessible(page)
    page.goto(page.inner_text("code"))
    assert page.inner_text("h1") == "Join Initech"
