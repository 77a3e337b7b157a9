"""What holds at every door."""

import html
import re
from pathlib import Path

import pytest
from django.conf import settings
from django.urls import reverse

from accounts.actions import credentials, people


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
    form = hidden_fields(in_both.get(reverse(page)))
    ours, theirs = acme.events(action).count(), globex.events(action).count()
    in_both.post(reverse("switch-tenant"), {"tenant": globex.tenant.pk})
    after = in_both.post(reverse(page), form | typed, follow=True)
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
    link = re.search(f'href="({reverse(download)}[^"]*)"', in_both.get(reverse(page)).text)[1]
    in_both.post(reverse("switch-tenant"), {"tenant": globex.tenant.pk})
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
