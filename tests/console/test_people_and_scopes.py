import pytest

from accounts.access import scopes
from accounts.actions import credentials
from accounts.errors import Unauthenticated
from accounts.models import User
from audit import chain
from tests.console.visiting import words


def secret_in(page):
    return page.context["link"].rpartition("/")[2]


def new_login():
    return User.objects.create_user("ivy@example.com")


def test_an_invitation_makes_a_new_person_whatever_name_is_typed(acme, console):
    acme.token("ana").store("Likes tea.")
    page = console.post("invite", name="ana", compliance="on")
    person = credentials.accept_invitation(secret_in(page), new_login())
    assert person != acme.person("ana")
    assert (person.name, person.is_admin, person.is_compliance) == ("ana", False, True)


@pytest.mark.parametrize("whom", ["with memory", "not yet active", "with a login", "used by app"])
def test_nobody_whose_memory_could_be_taken_over_can_be_invited(acme, console, whom):
    page = console.post("invite", name="Ivy")
    person = page.context["invitation"].person
    if whom == "with a login":
        credentials.accept_invitation(secret_in(page), new_login())
    elif whom == "used by app":
        acme.token(person.external_id).store("Likes tea.")
    else:
        person = acme.person("ana")
        if whom == "with memory":
            acme.token("ana").store("Likes tea.")
    invitations = acme.tenant.credentials.filter(kind="invite").count()

    assert "Invite someone new" in words(console.post("person-invite", person.pk))
    assert acme.tenant.credentials.filter(kind="invite").count() == invitations


def test_an_apps_person_cannot_be_given_staff_roles(acme, console):
    console.post("person", acme.person("ana").pk, name="Ana", admin="on")
    assert not acme.person("ana").is_admin


def test_a_new_invitation_or_a_withdrawal_ends_the_last(console):
    first = console.post("invite", name="Ivy")
    person_id = first.context["invitation"].person_id
    second = console.post("person-invite", person_id)
    console.post("person-withdraw", person_id)
    login = new_login()
    for page in (first, second):
        with pytest.raises(Unauthenticated):
            credentials.accept_invitation(secret_in(page), login)


def test_roles_are_changed_but_an_admin_keeps_their_own(acme, console):
    colleague = acme.staff("bob", admin=True)
    console.post("person", acme.person("bob").pk, name="Bob", compliance="on")
    assert colleague.get("/console/").status_code == 403
    ada = acme.person("ada").pk
    for name in ("person", "person-deactivate", "person-erase"):
        assert "your own access" in words(console.post(name, ada, name="Ada", typed="ada"))
    assert acme.person("ada").is_admin


def test_deactivating_ends_access_and_keeps_memory(acme, console):
    ana = acme.token()
    ana.store("Likes tea.")
    console.post("person-deactivate", acme.person("ana").pk)
    assert ana.get("/facts").status_code == 401
    console.post("person-reactivate", acme.person("ana").pk)
    assert acme.token().texts() == ["Likes tea."]


def test_people_are_searched_literally(acme, console):
    for user in ("a_b", "aXb"):
        acme.person(user)
    assert [str(person) for person in console.get("people", q="a_b").context["page"]] == ["a_b"]


def test_roles_in_a_scope_are_given_changed_and_removed(acme, console):
    scope = console.post("scope-new", name="team", kind="group").context["scope"]
    ana, ada, helper = acme.person("ana"), acme.person("ada"), acme.tenant.agents.get()
    for typed in ("ana", "ADA@acme.example"):
        console.post(
            "scope-add-person", scope.pk, **{"person-person": typed, "person-role": "reader"}
        )
    console.post("scope-add-agent", scope.pk, **{"agent-agent": helper.pk, "agent-role": "writer"})
    console.post("scope-role", scope.pk, ada.pk, role="manager")
    assert scopes.roles(scope) == {ana.pk: "reader", ada.pk: "manager", helper.pk: "writer"}
    [listed] = console.get("scopes").context["page"]
    assert (listed.people_count, listed.agent_count) == (2, 1)
    assert [held.role for held in console.get("person", ada.pk).context["memberships"]] == [
        "manager"
    ]

    console.post("scope-role", scope.pk, ana.pk, role="reader", remove="")
    assert ana.pk not in scopes.roles(scope)


def test_a_mistyped_id_creates_nobody(acme, console):
    scope = acme.scope("team")
    page = console.post(
        "scope-add-person", scope.pk, **{"person-person": "anna", "person-role": "reader"}
    )
    assert "Nobody has this id" in words(page)
    assert not acme.tenant.people.filter(external_id="anna").exists()


def test_another_tenants_person_gets_no_role(acme, globex, console):
    page = console.post("scope-role", acme.scope("team").pk, globex.person("eve").pk, role="reader")
    assert page.status_code == 404


def test_a_project_can_be_set_to_trust_its_agents(acme, console):
    console.post("scope-rules", acme.scope("repo:x", "project").pk, trusts_agents="on")
    acme.token().store("The service is written in Go.", scope="repo:x")


@pytest.mark.parametrize("what", ["agent", "scope"])
def test_a_name_that_is_taken_at_the_last_moment_is_refused(acme, console, monkeypatch, what):
    def overtaken(actor):
        monkeypatch.setattr(chain, "writing", writing)
        getattr(acme, what)("sales")
        return writing(actor)

    writing = chain.writing
    monkeypatch.setattr(chain, "writing", overtaken)
    assert "There is already" in words(console.post(f"{what}-new", name="sales", kind="group"))
