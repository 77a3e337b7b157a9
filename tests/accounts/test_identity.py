from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.access import scopes
from accounts.actions import agents, credentials, people
from accounts.errors import Forbidden, Unauthenticated
from accounts.models import Tenant, User
from audit.vocabulary import Via
from facts.actions.remember import remember
from facts.drafts import Draft
from facts.models import Fact
from tests.leftovers import tables_holding
from tests.world import Api, codes, ok

SPANISH = "Prefers replies in Spanish."


def test_secrets_are_prefixed_and_stored_hashed(acme):
    secrets = [acme.app.secret, acme.token().secret, acme.agent_key().secret]
    assert [secret.split("_")[1] for secret in secrets] == ["app", "user", "agent"]
    assert not any(tables_holding(secret[-20:]) for secret in secrets)


def test_link_and_invitation_are_not_api_credentials(acme):
    for secret in (acme.link().rpartition("/")[2], acme.admin_invitation, "", "é\0"):
        response = Api(secret).get("/facts")
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_token_expires(acme, time_machine):
    ana = acme.token()
    time_machine.move_to(timezone.now() + timedelta(minutes=61))
    assert ana.get("/facts").status_code == 401


@pytest.mark.parametrize("end", ["revoke", "deactivate"])
def test_tokens_links_and_sessions_end_with_their_key_or_person(acme, end):
    ana, portal, link = acme.token(), acme.portal(), acme.link()
    if end == "revoke":
        credentials.revoke(acme.operator, acme.app.actor.credential.pk)
    else:
        people.deactivate(acme.operator, acme.person("ana"))
        assert acme.app.post("/tokens", {"user": "ana", "agent": "helper"}).status_code == 403
        people.reactivate(acme.operator, acme.person("ana"))
    assert ana.get("/facts").status_code == 401
    assert portal.get("/portal/").status_code == 403
    assert Client().post(link).status_code == 404


def test_write_in_flight_loses_to_a_revocation_or_pause(acme):
    actor = acme.token().actor
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "read_only"}))
    assert remember(actor, Draft(SPANISH)).result == "refused"
    ok(acme.app.delete(f"/credentials/{actor.credential.pk}"))
    with pytest.raises(Unauthenticated):
        remember(actor, Draft(SPANISH))


def test_admin_cannot_vouch_for_a_person(acme):
    acme.staff("ada", admin=True)
    with pytest.raises(Forbidden):
        credentials.issue_link(acme.actor("ada", Via.CONSOLE), acme.person("ana"))


def test_superuser_flag_opens_no_scope(acme):
    acme.scope("team", members={})
    User.objects.filter(pk=acme.person("ana").pk).update(is_superuser=True)
    assert not scopes.shared(acme.actor()).exists()


def test_query_that_names_no_tenant_is_an_error():
    assert hasattr(Tenant, "objects")
    assert not hasattr(Fact, "objects")


class TestPortalLink:
    def test_survives_a_mail_scanner_and_works_once(self, acme):
        link = acme.link()
        assert [Client().get(link).status_code for _ in range(2)] == [200, 200]
        assert Client(enforce_csrf_checks=True).post(link).url == "/portal/"
        assert Client().post(link).status_code == 404

    def test_can_name_its_person(self, acme):
        ok(acme.app.post("/portal-links", {"user": "u-17", "name": "Ana Lopez"}))
        assert b"Ana Lopez" in acme.portal("u-17").get("/portal/").content

    def test_lasts_five_minutes(self, acme, time_machine):
        link = acme.link()
        time_machine.move_to(timezone.now() + timedelta(minutes=6))
        assert Client().post(link).status_code == 404

    def test_cannot_be_posted_from_another_site(self, acme):
        assert (
            Client().post(acme.link(), headers={"Origin": "https://other.example"}).status_code
            == 403
        )

    def test_opens_no_staff_door_even_for_staff(self, acme):
        acme.staff("ada", admin=True, compliance=True)
        portal = acme.portal("ada")
        assert [portal.get(door).status_code for door in ("/console/", "/compliance/")] == [
            403,
            403,
        ]


class TestModes:
    def can(self, api, **conversation):
        source = {**conversation, "turn": 50} if conversation else {"run": "r"}
        learns = api.remember("Plays the cello.", source=source)["outcome"] != "refused"
        recalled = ok(api.post("/recall", {"all": True, **conversation}))
        return bool(recalled["facts"]), learns, recalled["id"] is not None

    @pytest.mark.parametrize(
        ("mode", "expected"),
        [
            ("normal", (True, True, True)),
            ("read_only", (True, False, True)),
            ("off", (False, False, True)),
            ("private", (False, False, False)),
        ],
    )
    def test_of_a_token_and_of_a_conversation(self, acme, mode, expected):
        ana = acme.token()
        ana.store(SPANISH)
        assert self.can(acme.token(mode=mode)) == expected
        ok(ana.put("/conversations/c", {"mode": mode}))
        assert self.can(ana, conversation="c") == expected

    def test_pause_applies_at_once_on_every_route_until_it_ends(self, acme):
        ana = acme.token()
        fact = ana.store(SPANISH)
        ok(acme.app.post("/pauses", {"user": "ana", "mode": "read_only"}))
        assert ana.delete(f"/facts/{fact}").status_code == 422
        assert ana.patch(f"/facts/{fact}", {"text": "Prefers French."}).status_code == 422
        pause = ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))["id"]
        assert self.can(ana) == (False, False, False)
        assert (ana.texts(), ana.get(f"/facts/{fact}/history").status_code) == ([], 404)
        ok(acme.app.delete(f"/pauses/{pause}"))
        assert self.can(ana) == (True, False, True)

    def test_pause_can_name_an_agent_and_an_end(self, acme, time_machine):
        acme.agent("sales")
        until = timezone.now() + timedelta(minutes=5)
        body = {"user": "ana", "mode": "private", "agent": "sales", "until": until.isoformat()}
        ok(acme.app.post("/pauses", body))
        sales = acme.token(agent="sales")
        assert codes(sales.remember(SPANISH)) == ["paused"]
        assert acme.token().store(SPANISH)
        assert acme.token("ben", "sales").store(SPANISH)
        time_machine.move_to(until + timedelta(seconds=1))
        assert sales.store(SPANISH)

    def test_deploy_does_not_restart_a_stopped_agent(self, acme):
        agents.stop_agent(acme.operator, acme.agent("helper"))
        acme.agent("helper")
        assert codes(acme.token().remember(SPANISH)) == ["agent_stopped"]
