"""What an app gets through OAuth is a user token, and no more."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.utils import timezone
from oauth2_provider.models import Application

from accounts.access.connections import connections
from accounts.actions import oauth, people
from accounts.models import OAuthToken
from facts.erasure.erase import erase_tenant
from tests.mcp_door.apps import App
from tests.mcp_door.test_endpoint import SPANISH, call
from tests.portal.household import at, words
from tests.restores import lost_to_a_restore
from tests.signin.steps import whole_database
from tests.world import Api, assert_unbroken, codes, ok


@pytest.fixture
def app(acme):
    return App().connect(acme.portal("ana"))


def later(**time):
    return time_machine.travel(timezone.now() + timedelta(**time))


def error(response):
    assert response.status_code in (400, 401), response.content
    return response.json()["error"]


def recalled(app):
    return [fact["text"] for fact in call(app, "recall", all=True)["facts"]]


def disconnect(acme):
    acme.portal("ana").post(at("disconnect", connections(acme.actor()).get().pk))


def revocations(acme):
    return [event.reason for event in acme.events("credential.revoked")]


def test_it_acts_for_one_person_in_one_tenant(acme, globex, app):
    call(app, "remember", text=SPANISH)
    assert acme.token("ana").texts() == recalled(app) == [SPANISH]
    for browser in (acme.portal("ben"), globex.portal("ana")):
        assert recalled(App(app.client_id).connect(browser)) == []
    assert acme.events("fact.stored").get().credential == connections(acme.actor()).get().pk


def test_only_an_access_token_opens_mcp_and_it_opens_nothing_else(acme, app):
    assert Api(app.secret).get("/facts").status_code == 401
    assert error(app.refresh(app.secret)) == "invalid_grant"
    for secret in (app.refresh_token, app.code(acme.portal())):
        app.secret = secret
        assert not app.is_let_in


def test_a_pause_holds_at_once(acme, app):
    call(app, "remember", text=SPANISH)
    ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))
    assert recalled(app) == []
    assert codes(call(app, "remember", text="Likes tea.")) == ["paused"]


def deactivate_and_reactivate(acme):
    people.deactivate(acme.operator, acme.person("ana"))
    people.reactivate(acme.operator, acme.person("ana"))


def erase(acme):
    ok(acme.app.post("/erasures", {"user": "ana"}))


def revoke_the_key_behind_the_link(acme):
    ok(acme.app.delete(f"/credentials/{acme.app.actor.credential.pk}"))


@pytest.mark.parametrize("is_restored", [False, True])
@pytest.mark.parametrize(
    "end", [disconnect, deactivate_and_reactivate, erase, revoke_the_key_behind_the_link]
)
def test_what_ends_a_user_token_ends_the_connection(acme, app, end, is_restored):
    assert app.is_let_in
    if is_restored:
        with lost_to_a_restore():
            end(acme)
    else:
        end(acme)
    assert not app.is_let_in
    assert error(app.refresh()) == "invalid_grant"


def test_erasing_the_person_or_the_tenant_leaves_no_token(acme, globex, app):
    other = App(app.client_id).connect(globex.portal())
    erase(acme)
    assert (acme.tenant.oauth_tokens.exists(), other.is_let_in) == (False, True)
    erase_tenant(globex.operator)
    assert not OAuthToken.across_tenants.exists()


def test_a_restore_does_not_bring_back_a_used_refresh_token(acme, app):
    idle, first = App().connect(acme.portal()), app.refresh_token
    with lost_to_a_restore():
        ok(app.refresh())
    assert error(app.refresh(first)) == "invalid_grant"
    assert revocations(acme) == ["restored"]
    ok(idle.refresh())


def test_no_secret_is_stored_or_can_be_remembered(acme, app):
    secrets = (app.secret, app.refresh_token, app.code(acme.portal()))
    stored = whole_database()
    for secret in secrets:
        assert secret[-43:] not in stored
        assert codes(call(app, "remember", text=f"Likes {secret} a lot.")) == ["secret"]


def test_it_is_listed_once_the_app_has_its_tokens(acme):
    ana, app = acme.portal(), App()
    code = app.code(ana)
    assert not connections(acme.actor())
    reply = app.redeem(code)
    assert "no-store" in reply["Cache-Control"]
    assert (reply.json()["expires_in"], reply.json()["scope"]) == (3600, "memory")
    assert "Editor Uses the memory of “helper”" in words(ana.get(at("connections")))


def test_an_access_token_lasts_an_hour_and_the_connection_a_year(acme, app):
    with later(minutes=61):
        assert not app.is_let_in
        ok(app.refresh(scope="memory offline_access"))
        assert app.is_let_in
    with later(days=364):
        ok(app.refresh())
    with later(days=366):
        assert error(app.refresh()) == "invalid_grant"
    assert acme.events("credential.issued").filter(reason="refreshed").count() == 2
    assert_unbroken(acme)


def test_a_refresh_token_used_again_disconnects_the_app(acme, app):
    first = app.refresh_token
    ok(app.refresh())
    with later(minutes=2):
        assert error(app.refresh(first)) == "invalid_grant"
        assert not app.is_let_in
        assert error(app.refresh()) == "invalid_grant"
    assert revocations(acme) == ["reused"]


def test_a_repeat_within_a_minute_is_answered_but_only_one_line_goes_on(app):
    first = app.refresh_token
    one, other = (ok(app.refresh(first))["refresh_token"] for _ in range(2))
    with later(minutes=60):
        ok(app.refresh(one))
    with later(minutes=120):
        assert error(app.refresh(other)) == "invalid_grant"


def test_refreshing_in_a_loop_is_stopped_and_does_not_hide_a_theft(acme, app, monkeypatch):
    monkeypatch.setattr(oauth, "MOST_ACCESS_TOKENS", 2)
    ok(app.refresh())
    events = acme.tenant.chain.events.count()
    refused = app.refresh()
    assert (refused.status_code, refused.json()["error"]) == (429, "temporarily_unavailable")
    assert (app.is_let_in, acme.tenant.chain.events.count()) == (True, events)
    with later(minutes=61):
        stolen = app.refresh_token
        ok(app.refresh())
        ok(app.refresh())
    with later(minutes=70):
        assert (error(app.refresh(stolen)), app.is_let_in) == ("invalid_grant", False)


@pytest.mark.parametrize("path", ["/oauth/token", "/oauth/revoke"])
def test_a_badly_encoded_address_is_a_bad_request(app, client, path):
    form = {"client_id": app.client_id, "grant_type": "refresh_token", "token": app.secret}
    assert error(client.post(f"{path}?a=%zz", form)) == "invalid_request"


def test_a_code_works_once_however_many_send_it_together(transactional_db, acme):
    app = App()
    code = app.code(acme.portal())

    def redeem(_):
        try:
            return app.redeem(code).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(redeem, range(4))) == [200, 400, 400, 400]
    assert not app.is_let_in
    assert revocations(acme) == ["reused"]


def test_a_code_needs_all_that_its_request_named(acme):
    app = App()
    code = app.code(acme.portal())
    for changes, expected in [
        ({"code_verifier": "x" * 43}, "invalid_grant"),
        ({"code_verifier": None}, "invalid_request"),
        ({"redirect_uri": "http://127.0.0.1:1234/callback"}, "invalid_request"),
        ({"client_id": App().client_id}, "invalid_grant"),
        ({"client_id": "unknown"}, "invalid_client"),
        ({"client_id": None}, "invalid_client"),
        ({"client_id": "a\0b"}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ]:
        assert error(app.redeem(code, **changes)) == expected, changes
    with later(minutes=6):
        assert error(app.redeem(code)) == "invalid_grant"
    ok(app.redeem(code, resource="http://testserver/mcp/?scope=repo:a"))


@pytest.mark.parametrize("grant", ["password", "client_credentials", "openid", "", "é"])
def test_there_is_no_other_grant(acme, grant):
    app = App()
    sent = {"grant_type": grant, "client_id": app.client_id, "code": app.code(acme.portal())}
    assert error(Client().post("/oauth/token", sent)) == "unsupported_grant_type"


def test_an_app_can_disconnect_itself_and_no_other(acme, app):
    ok(Client().post("/oauth/revoke", {"token": app.secret, "client_id": App().client_id}))
    assert app.is_let_in
    with lost_to_a_restore():
        ok(Client().post("/oauth/revoke", {"token": app.refresh_token, "client_id": app.client_id}))
        assert revocations(acme) == ["by_app"]
    assert not app.is_let_in


def test_clean_up_keeps_only_what_may_be_used_again(acme, app):
    def registered():
        return set(Application.objects.values_list("client_id", flat=True))

    idle, abandoned = App(), App()
    abandoned.code(acme.portal())
    disconnect(acme)
    with later(days=1):
        oauth.clean_up()
    assert registered() == {app.client_id, idle.client_id, abandoned.client_id}
    assert revocations(acme) == ["", "never_used"]
    with later(days=31):
        oauth.clean_up()
        assert registered() == {app.client_id}
        assert OAuthToken.across_tenants.get().kind == "refresh"
        assert app.connect(acme.portal()).is_let_in


def test_a_flood_of_registrations_is_cut_back_to_the_newest(app, monkeypatch):
    monkeypatch.setattr(oauth, "MOST_UNUSED_REGISTRATIONS", 2)
    flood = []
    for minute in range(5):
        with later(minutes=minute):
            flood.append(App().client_id)
    oauth.clean_up()
    kept = Application.objects.values_list("client_id", flat=True)
    assert set(kept) == {app.client_id, *flood[-2:]}
