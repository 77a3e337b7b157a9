import pytest
from django.test import Client
from django.urls import reverse

from accounts.actions import people
from accounts.models import ProviderLogin, User
from audit.vocabulary import Action
from tests.pages.forms import button
from tests.signin.peers import OpenIdProvider
from tests.signin.steps import (
    EMAIL,
    console_of,
    invitation,
    join,
    lost_in_a_restore,
    portal_of,
    reasons,
    sign_on,
    whole_database,
)
from tests.world import ok

ACME, GLOBEX = "/sso/acme", "/sso/globex"
SUBJECT = "subject-5512"


def signed_on(provider, path=ACME, **person):
    client = Client()
    provider.person = person or provider.person
    sign_on(client, provider, path)
    return client


def accepted(provider, path):
    client = Client()
    provider.person = {"sub": SUBJECT}
    sign_on(client, provider, path, **{"with": "provider"})
    return client


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
def test_person_reaches_their_portal(acme, provider, method):
    provider.auth_methods = [method]
    assert portal_of(signed_on(provider)) == ("acme", "ana")
    assert acme.events(Action.SIGNED_IN).get().subject == acme.person("ana").pk


def test_organisation_is_found_by_its_short_name(client, provider, globex):
    assert client.get("/sso?slug=acme")["Location"] == ACME
    assert client.get("/sso?slug=globex").context["form"].errors
    assert client.get(GLOBEX).status_code == 404


def test_stranger_is_added_only_where_the_tenant_says_so(acme, provider):
    assert portal_of(signed_on(provider, sub="newcomer")) is None
    assert not acme.tenant.people.filter(external_id="newcomer").exists()
    ok(acme.app.put("/provider", provider.settings | {"admits_new_people": True}))
    assert portal_of(signed_on(provider)) == ("acme", "newcomer")


def test_deactivated_people_and_staff_stay_out(acme, provider):
    staff = accepted(provider, invitation(acme))
    for user in ("ana", "ada"):
        people.deactivate(acme.operator, acme.person(user))
    assert console_of(staff) is None
    assert portal_of(signed_on(provider, sub="ana")) is None
    assert portal_of(signed_on(provider, sub=SUBJECT)) is None


def test_invited_staff_sign_in_with_no_password_or_code(acme, provider):
    assert console_of(accepted(provider, invitation(acme))) == "acme"
    assert console_of(signed_on(provider, sub=SUBJECT)) == "acme"
    assert reasons(acme, Action.SIGNED_IN) == ["openid", "openid"]


def test_claiming_an_admins_id_or_address_opens_no_console(acme, provider):
    join(acme)
    client = signed_on(provider, sub="ada", email=EMAIL, email_verified=True)
    assert (portal_of(client), console_of(client)) == (("acme", "ada"), None)


def test_app_key_cannot_become_an_admin_by_setting_its_own_provider(acme, provider):
    accepted(provider, invitation(acme))
    with OpenIdProvider() as own:
        ok(acme.app.put("/provider", own.settings | {"admits_new_people": True}))
        assert console_of(signed_on(own, sub=SUBJECT)) is None
        assert console_of(accepted(own, invitation(acme))) == "acme"


def test_provider_cannot_reach_another_tenant_through_a_shared_login(acme, globex, globex_provider):
    both, _ = join(acme)
    both.post(invitation(globex), {"with": "current"})
    client = signed_on(globex_provider, GLOBEX, sub="ada", email=EMAIL, email_verified=True)
    assert portal_of(client, "acme") is None
    assert (portal_of(client), console_of(client)) == (("globex", "ada"), None)


def test_accepting_by_provider_leaves_the_browsers_password_login_alone(
    acme, globex, globex_provider
):
    client, _ = join(acme)
    sign_on(client, globex_provider, invitation(globex), **{"with": "provider"})
    assert portal_of(client, "acme") is None
    assert console_of(client) == "globex"
    assert globex.person("ada").login != acme.person("ada").login


def test_providers_login_can_join_no_other_tenant_and_get_no_password(acme, globex, provider):
    client = accepted(provider, invitation(acme))
    for way in ("current", "provider"):
        client.post(invitation(globex), {"with": way})
    assert globex.person("ada").login is None
    for name in ("account_change_password", "mfa_activate_totp", "mfa_index"):
        assert "Nothing to manage" in client.post(reverse(name)).text


def test_two_tenants_with_one_provider_share_no_staff(acme, globex, provider):
    ok(globex.app.put("/provider", provider.settings | {"admits_new_people": True}))
    accepted(provider, invitation(acme))
    client = signed_on(provider, GLOBEX)
    assert (portal_of(client), console_of(client)) == (("globex", SUBJECT), None)


def test_sign_in_begun_at_one_tenant_cannot_end_at_another(client, provider, globex_provider):
    back = globex_provider.authorize(client.post(GLOBEX)["Location"])
    assert client.get(back.replace(GLOBEX, ACME)).status_code == 403
    assert not [request for request in provider.requests if request.path == "/token"]


def test_return_works_once_and_only_in_the_browser_that_left(client, provider):
    back = provider.authorize(client.post(ACME)["Location"])
    victim = Client()
    victim.post(ACME)
    assert victim.get(back).status_code == 403
    assert client.get(back).status_code == 302
    assert client.get(back).status_code == 403


@pytest.mark.parametrize(
    "claims",
    [
        {"nonce": "another"},
        {"nonce": None},
        {"aud": OpenIdProvider.audience},
        {"aud": [OpenIdProvider.client_id, "other"], "azp": "other"},
        {"iss": "https://id.example"},
        {"exp": 1},
        {"sub": ""},
    ],
)
def test_id_token_for_something_else_is_refused(provider, claims):
    assert portal_of(signed_on(provider, **{"sub": "ana"} | claims)) is None


@pytest.mark.parametrize("verified", [True, False, "false", None])
def test_address_identifies_a_person_only_when_verified(acme, provider, verified):
    ok(acme.app.put("/provider", provider.settings | {"user_claim": "email"}))
    acme.person("ana@acme.example")
    client = signed_on(provider, sub="1", email="ana@acme.example", email_verified=verified)
    assert bool(portal_of(client)) == (verified is True)


def test_refusal_or_failure_at_the_provider_is_explained(client, provider):
    back = provider.authorize(client.post(ACME)["Location"])
    assert "did not confirm" in client.get(back.replace("code=", "error=")).text
    provider.client_secret = "changed"
    assert "answered 400" in sign_on(client, provider, ACME).text


def test_erasing_people_leaves_no_trace_of_their_provider_ids(acme, provider):
    accepted(provider, invitation(acme))
    acme.person("person-8841")
    signed_on(provider, sub="person-8841")
    for user in ("ada", "person-8841"):
        ok(acme.app.post("/erasures", {"user": user}))
    assert not ProviderLogin.across_tenants.exists()
    assert not User.objects.exclude(last_login=None).exists()
    assert not any(text in whole_database() for text in (SUBJECT, "person-8841"))


def test_switching_off_ends_what_rested_on_the_provider_even_after_a_restore(acme, provider):
    person, by_link = signed_on(provider), acme.portal("ana")
    staff = accepted(provider, invitation(acme))
    with lost_in_a_restore():
        ok(acme.app.delete("/provider"))
        assert (portal_of(person), console_of(staff)) == (None, None)
    assert Client().get(ACME).status_code == 404
    assert (portal_of(person), console_of(staff)) == (None, None)
    assert portal_of(by_link) == ("acme", "ana")


def test_admin_cannot_remove_their_own_way_in(acme, provider):
    client = accepted(provider, invitation(acme))
    client.post(reverse("console:sign-on-remove"))
    assert console_of(client) == "acme"


def test_client_secret_is_encrypted_kept_and_never_sent_to_a_new_issuer(acme, provider):
    without_secret = provider.settings | {"client_secret": None}
    shown = acme.app.put("/provider", without_secret).text
    shown += acme.staff("ada", admin=True).get(reverse("console:sign-on")).text
    assert provider.client_secret not in shown + whole_database()
    assert portal_of(signed_on(provider))
    with OpenIdProvider() as other:
        other.client_secret = provider.client_secret
        ok(acme.app.put("/provider", without_secret | {"issuer": other.url}))
        assert portal_of(signed_on(other)) is None


@pytest.mark.parametrize(("suffix", "cause"), [("/", "another issuer"), ("/x", "answered 404")])
def test_wrong_issuer_is_refused_with_the_cause(acme, provider, suffix, cause):
    (error,) = acme.app.put(
        "/provider", provider.settings | {"issuer": provider.url + suffix}
    ).json()["errors"]
    assert error["field"] == "issuer"
    assert cause in error["message"]
    assert ok(acme.app.get("/provider"))["issuer"] == provider.url


def test_trying_again_keeps_the_invitation(client, acme, provider):
    path = invitation(acme)
    back = provider.authorize(client.post(path, {"with": "provider"})["Location"])
    again = button(client.get(back.replace("code=", "error=")), "Try again")
    client.get(provider.authorize(again.press(client, follow=False)["Location"]))
    assert console_of(client) == "acme"
