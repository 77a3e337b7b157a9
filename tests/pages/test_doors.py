"""What holds at every door."""

import html
import re
from pathlib import Path

import pytest
from django.conf import settings
from django.urls import reverse

from accounts.actions import credentials, people
from tests.pages.forms import button, buttons, notices
from tests.review.conftest import Desk


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="(shown_to)" value="([^"]*)"', page.text))


@pytest.fixture
def in_both(acme, globex):
    """A browser whose login is staff of both tenants, and is looking at acme."""
    client, ada = acme.staff("ada", admin=True, compliance=True), globex.person("ada")
    people.set_staff_roles(globex.operator, ada, admin=True, compliance=True)
    invitation = credentials.invite(globex.operator, ada)
    credentials.accept_invitation(invitation.secret, acme.person("ada").login)
    return client


@pytest.mark.parametrize(
    ("page", "typed", "action"),
    [
        ("console:key-new", {"name": "Backend"}, "credential.issued"),
        ("compliance:new-hold", {"user": "ada", "reason": "Matter 12"}, "hold.placed"),
    ],
)
def test_form_acts_on_its_own_tenant_after_a_switch_in_another_tab(
    acme, globex, in_both, page, typed, action
):
    form = buttons(in_both.get(reverse(page), follow=True))[-1]
    ours, theirs = acme.events(action).count(), globex.events(action).count()
    assert in_both.get("/t/globex/", follow=True).context["shell"].tenant_name == "Globex"
    after = form.press(in_both, **typed)
    assert (acme.events(action).count(), globex.events(action).count()) == (ours + 1, theirs)
    assert after.context["shell"].tenant_name == "Acme"


@pytest.mark.parametrize(
    ("page", "download"),
    [
        ("compliance:home", "compliance:download"),
        ("compliance:integrity", "compliance:checkpoints"),
        ("portal:data", "portal:download-json"),
    ],
)
def test_download_is_of_its_own_tenant_after_a_switch_in_another_tab(
    acme, globex, in_both, page, download
):
    shown = in_both.get(reverse(page), follow=True).text
    link = re.search(f'href="(/t/acme{reverse(download)}[^"]*)"', shown)[1]
    assert in_both.get("/t/globex/", follow=True).context["shell"].tenant_name == "Globex"
    response = in_both.get(html.unescape(link))
    assert "attachment" in response["Content-Disposition"]
    assert response.wsgi_request.actor.tenant == acme.tenant


def test_form_is_refused_once_the_browser_is_someone_elses(acme):
    acme.token("ben").store("Prefers replies in Spanish.")
    client, path = acme.portal("ana"), reverse("portal:erase-everything")
    form = hidden_fields(client.get(path))
    client.post(acme.link("ben"))
    assert client.post(path, form | {"confirmed": "yes"}).status_code == 409
    assert acme.tenant.facts.count() == 1


def test_form_cannot_name_a_person_of_another_login(acme, globex):
    globex.staff("bo", admin=True)
    typed = {"shown_to": globex.person("bo").pk, "name": "Taken"}
    response = acme.staff("ada", admin=True).post(reverse("console:settings"), typed)
    assert response.status_code == 409


def test_every_doors_form_says_whom_it_was_shown_to():
    templates = Path(settings.TEMPLATES[0]["DIRS"][0])
    for door in ("portal", "review", "compliance", "console"):
        pages = list((templates / door).rglob("*.html"))
        assert pages
        assert [page for page in pages if "csrf_token" in page.read_text()] == []


def test_search_that_is_not_understood_lists_nothing_and_says_why(acme):
    scope = acme.scope("team", members={"ana": "writer", "ada": "manager"})
    acme.decide(acme.token().propose("The team meets on Tuesdays.", scope="team"), "ada")
    acme.token("ada").store("Prefers replies in Spanish.")
    client = acme.staff("ada", admin=True)
    lists = ["console:people", "console:staff", "portal:home", "portal:shared"]
    for path in (*map(reverse, lists), reverse("review:scope", args=[scope.pk])):
        assert len(client.get(path).context["page"]), path
        response = client.get(path, {"q": "nul\0"})
        assert not len(response.context["page"]), path
        assert "There is a problem" in response.text, path


@pytest.mark.parametrize("door", ["portal", "compliance", "console"])
def test_every_link_on_a_staff_page_stays_in_its_tenant(in_both, door):
    page = in_both.get(f"/t/globex/{door}/")
    links = set(re.findall(r'(?:href|action)="(/[^"]*)"', page.text))
    assert {link for link in links if not link.startswith(("/t/globex/", "/static/"))} == {
        "/t/acme/"
    }


def test_address_without_a_tenant_leads_to_one_in_which_the_door_is_open(acme, in_both):
    assert in_both.get("/console/keys?page=1").url == "/t/acme/console/keys?page=1"
    people.set_staff_roles(acme.operator, acme.person("ada"), admin=False, compliance=False)
    assert in_both.get("/console/").url == "/t/globex/console/"


def test_address_of_another_tenant_opens_nothing(acme, globex):
    for client in (acme.staff("ada", admin=True), acme.portal("ana")):
        assert client.get("/t/globex/portal/").status_code == 404
        assert client.get("/t/acme/portal/").status_code == 200
    assert client.get("/t/acme/api/v1/facts").status_code == 404


def test_links_for_others_carry_no_tenant(acme):
    page = acme.staff("ada", admin=True).get("/t/acme/console/start")
    assert "http://testserver/api/v1/tokens" in page.text


def test_form_sent_after_the_session_ended_leads_through_sign_in_to_its_page(acme):
    client = acme.staff("ada", admin=True)
    path = "/t/acme" + reverse("console:agent", args=[acme.tenant.agents.get().pk])
    stop = button(client.get(path), "Stop")
    client.logout()
    page = stop.press(client)
    assert page.context["redirect_field_value"] == path
    assert notices(page) == ["Your session had ended, so nothing was changed."]
    assert acme.staff("ada", admin=True).get(stop.action).url == "/t/acme/console/"
    assert acme.tenant.agents.get().stopped_at is None


@pytest.mark.parametrize("view", ["review:reject", "portal:erase-facts"])
def test_back_to_a_bulk_confirmation_opens_the_list_without_an_error(acme, view):
    page = Desk(acme).rita.get(reverse(view), follow=True)
    assert (page.resolver_match.url_name, notices(page)) == ("home", [])
