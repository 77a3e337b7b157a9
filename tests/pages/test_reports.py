"""Staff pages say what happened, and what is about to."""

from datetime import UTC, datetime, timedelta

from django.urls import reverse
from django.utils import timezone
from guardian.shortcuts import remove_perm

from accounts.access import directory, scopes
from accounts.actions import pauses, people, staff
from accounts.actions.scopes import set_role
from accounts.models import Role
from accounts.modes import Mode
from facts.review import reviewers
from oversight.access.history import Filters
from oversight.actions import exports, requests
from tests.pages.forms import button, notices
from tests.portal.household import SPANISH, at, share, words
from tests.world import ok


def compliance(view, *args, **query):
    return reverse(f"compliance:{view}", args=args, query=query)


def asked(acme, user, kind):
    return requests.open_request(acme.operator, acme.person(user).pk, kind, timezone.localdate()).pk


def test_deactivating_ends_a_session_for_good(acme):
    client = acme.staff("ada", admin=True)
    people.deactivate(acme.operator, acme.person("ada"))
    people.reactivate(acme.operator, acme.person("ada"))
    assert client.get("/console/").url.startswith(reverse("account_login"))


def test_login_with_no_tenant_left_reaches_the_sign_in_form(acme):
    client = acme.staff("ada", admin=True)
    acme.tenant.people.update(is_active=False)
    assert "account/login.html" in client.get("/console/", follow=True).template_name


def test_withdrawn_invitee_is_neither_active_nor_a_reviewer(acme):
    team = acme.scope("team", members={})
    ivy = staff.invite_new(acme.operator, "Ivy", admin=False, compliance=False).credential.person
    set_role(acme.operator, team, ivy, Role.REVIEWER)
    staff.withdraw_invitation(acme.operator, ivy)
    page = acme.staff("ada", admin=True).get(reverse("console:person", args=[ivy.pk]))
    assert "Has not joined" in words(page)
    assert reviewers.unreviewable_scopes(acme.operator) == [team]


def test_role_is_read_from_the_permissions_themselves(acme):
    team, rita = acme.scope("team"), acme.person("rita")
    remove_perm(Role.WRITER.permission, rita.user, team)
    assert scopes.roles(team)[rita.pk] == Role.MANAGER
    assert [each.role for each in directory.memberships(acme.operator, rita.pk)] == [Role.MANAGER]


def test_refused_correction_is_the_officers_act(acme):
    cora, fact = acme.staff("cora", compliance=True), acme.token().store(SPANISH)
    ok(acme.app.put("/policy", {"blocked_terms": ["French"]}))
    typed = {"text": "Prefers replies in French.", "version": 1}
    cora.post(compliance("correct", asked(acme, "ana", "correction"), fact), typed)
    assert acme.events("fact.refused").get().person == acme.person("cora").pk


def test_agent_knew_nothing_before_it_existed(acme, time_machine):
    fact, first_day = acme.token().store(SPANISH), timezone.localdate()
    acme.portal().post(at("adjust", fact), {"change": "open"})
    time_machine.move_to(timezone.now() + timedelta(days=2))
    cora, planner = acme.staff("cora", compliance=True), acme.agent("planner")
    for day, count in ((first_day, 0), (timezone.localdate(), 1)):
        page = cora.get(compliance("knowledge", acme.person("ana").pk, agent=planner.pk, day=day))
        assert len(page.context["known"]) == count


def test_only_the_person_asked_about_learns_the_reason(acme):
    acme.scope("team", members={"ana": "writer", "ben": "reader", "rita": "manager"})
    share(acme, "The team meets on Tuesdays.")
    question = {"agent": acme.tenant.agents.get().pk, "day": timezone.localdate()}
    path = compliance("knowledge", acme.person("ben").pk, **question)
    acme.staff("cora", compliance=True).post(path, {"reason": "Matter 12"})
    assert "Matter 12" in words(acme.portal("ben").get(at("looks")))
    assert "Matter 12" not in words(acme.portal("ana").get(at("looks")))


def test_lifting_one_of_two_restrictions_says_that_one_stands(acme):
    cora, ana = acme.staff("cora", compliance=True), acme.person("ana")
    for _ in range(2):
        pauses.pause(acme.operator, ana, Mode.PRIVATE, is_restriction=True)
    page = button(cora.get(compliance("person", ana.pk)), "Lift").press(cora)
    assert "another restriction still applies" in notices(page)[0]


def test_officer_is_warned_before_erasing_the_only_admin(acme):
    cora = acme.staff("cora", compliance=True)
    acme.staff("ada", admin=True)
    path = compliance("erase-person", asked(acme, "ada", "erasure"))
    assert "This is the only admin" in words(cora.get(path))
    acme.staff("abe", admin=True)
    assert "This is the only admin" not in words(cora.get(path))


def test_request_from_someone_unknown_can_be_logged(acme):
    cora = acme.staff("cora", compliance=True)
    log = button(cora.get(compliance("new-request")), "Log")
    page = log.press(cora, user="stranger", kind="access")
    assert "Nobody" in words(page)
    button(page, "Log").press(cora, is_unknown="on")
    assert len(cora.get(compliance("requests")).context["page"]) == 1


def test_exports_show_their_filters_and_have_their_own_names(acme):
    search = Filters(person=acme.person("ana").pk, action="fact")
    made = [exports.export_now(acme.operator, search, kind) for kind in ("csv", "jsonl")]
    page = words(acme.staff("cora", compliance=True).get(compliance("exports")))
    assert "Person: anaAction: Any change to a fact" in page
    assert made[0].filename != made[1].filename


def test_pause_until_the_last_year_can_be_shown_east_of_utc(acme):
    pauses.pause(acme.operator, acme.person("ana"), Mode.PRIVATE)
    acme.tenant.pauses.update(until=datetime(9999, 12, 31, 23, 59, tzinfo=UTC))
    ana = acme.portal()
    ana.cookies["tz"] = "Asia/Tokyo"
    assert "31 Dec 9999" in words(ana.get(at("home")))


def test_upload_past_the_limit_gets_a_page(acme):
    page = acme.staff("ada", admin=True).post("/console/imports/new", CONTENT_LENGTH=str(2**30))
    assert (page.status_code, "That file is too large" in page.text) == (413, True)
