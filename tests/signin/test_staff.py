import re
from datetime import timedelta
from io import StringIO
from smtplib import SMTPRecipientsRefused

import pytest
from django.core.cache import caches
from django.core.mail import EmailMessage
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from audit.vocabulary import Action
from tests.signin.steps import (
    EMAIL,
    PASSWORD,
    code,
    console_of,
    create_login,
    give_code,
    give_password,
    invitation,
    join,
    portal_of,
    reasons,
    set_up_authenticator,
    whole_database,
)
from tests.world import ok

NEW_PASSWORD = f"new {PASSWORD}"


@pytest.mark.parametrize("path", ["signup/", "email/", "password/set/", "login/code/"])
def test_there_is_no_other_way_to_get_or_change_a_login(client, acme, path):
    assert client.get(f"/accounts/{path}").status_code == 404


def test_invitation_survives_a_mail_scanner_and_works_once(client, acme):
    path = invitation(acme)
    assert Client().get(path).status_code == Client().head(path).status_code == 200
    create_login(client, path)
    assert acme.person("ada").login.email == EMAIL
    assert create_login(Client(), path, "eve@acme.example").status_code == 404
    assert not User.objects.filter(email="eve@acme.example").exists()


def test_invitation_lapses(client, acme, time_machine):
    path = invitation(acme)
    time_machine.move_to(timezone.now() + timedelta(days=8))
    assert client.get(path).status_code == 404


def test_portal_link_is_no_invitation(client, acme):
    secret = acme.link().rpartition("/")[2]
    assert create_login(client, reverse("invitation", args=[secret])).status_code == 404


@pytest.mark.parametrize("password", ["too short", "password1234", "839201748302", EMAIL])
def test_weak_password_is_refused_and_spends_nothing(client, acme, password):
    path = invitation(acme)
    assert "password" in create_login(client, path, password=password).context["form"].errors
    assert client.get(path).status_code == 200


def test_no_door_opens_before_the_second_factor(client, acme):
    create_login(client, invitation(acme))
    for name in ("console:home", "portal:home", "console:webhooks"):
        assert client.get(reverse(name))["Location"] == reverse("mfa_activate_totp")
    set_up_authenticator(client)
    assert console_of(client) == "acme"


def test_password_alone_signs_nobody_in_and_a_code_works_once(client, acme):
    _, secret = join(acme)
    give_password(client)
    assert (console_of(client), portal_of(client)) == (None, None)
    typed = code(secret, 1)
    give_code(client, typed)
    assert console_of(client) == "acme"

    onlooker = Client()
    give_password(onlooker)
    give_code(onlooker, typed)
    assert console_of(onlooker) is None


@pytest.mark.django_db(transaction=True)
def test_session_opened_by_password_alone_ends_when_an_authenticator_is_added(client, acme):
    create_login(client, invitation(acme))
    thief = Client()
    give_password(thief)
    set_up_authenticator(client)
    assert (console_of(client), console_of(thief)) == ("acme", None)
    assert reasons(acme, Action.LOGIN_CHANGED) == ["second_factor_added"]


def test_removing_the_authenticator_closes_the_doors_again(acme):
    client, _ = join(acme)
    client.post(reverse("mfa_deactivate_totp"))
    assert console_of(client) is None
    assert "second_factor_removed" in reasons(acme, Action.LOGIN_CHANGED)


def test_an_older_session_must_prove_itself_to_see_recovery_codes(acme, time_machine):
    client, _ = join(acme)
    time_machine.move_to(timezone.now() + timedelta(minutes=11))
    asked = client.get(reverse("mfa_view_recovery_codes"), follow=True)
    assert asked.request["PATH_INFO"] == reverse("account_reauthenticate")
    client.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    assert client.get(reverse("mfa_view_recovery_codes")).status_code == 200


def test_recovery_code_signs_in_on_the_record(client, acme):
    first, _ = join(acme)
    codes = first.get(reverse("mfa_view_recovery_codes")).context["unused_codes"]
    give_password(client)
    give_code(client, codes[0])
    assert console_of(client) == "acme"
    assert "recovery_code_used" in reasons(acme, Action.LOGIN_CHANGED)


def test_authenticator_secret_is_not_in_the_database(acme):
    client, secret = join(acme)
    assert secret not in whole_database() + str(dict(client.session))


def test_guessing_is_stopped_by_a_count_that_lives_in_the_database(client, acme, time_machine):
    join(acme)
    for attempt in range(5):
        give_password(Client(REMOTE_ADDR=f"192.0.2.{attempt}"), password="a wrong guess")
    assert "Too many" in give_password(client).text
    assert "DatabaseCache" in type(caches["default"]).__name__
    assert "192.0.2." not in whole_database()
    time_machine.move_to(timezone.now() + timedelta(minutes=6))
    assert give_password(client)["Location"] == reverse("mfa_authenticate")


def test_guessing_codes_is_stopped(client, acme):
    _, secret = join(acme)
    give_password(client)
    for _ in range(5):
        give_code(client, "wrong")
    assert "Too many" in give_code(client, code(secret, 1)).text


def test_invitation_cannot_take_over_an_existing_login(client, acme, globex):
    join(acme)
    path = invitation(globex)
    refused = create_login(client, path, EMAIL.upper(), NEW_PASSWORD)
    assert "email" in refused.context["form"].errors
    give_password(client)  # The right password, but no code.
    client.post(path, {"with": "current"})
    assert globex.person("ada").login is None
    assert User.objects.get(email=EMAIL).check_password(PASSWORD)


def test_existing_login_joins_a_second_tenant_and_switches_between_them(client, acme, globex):
    _, secret = join(acme)
    path = invitation(globex)
    assert client.post(path, {"with": "existing"})["Location"].endswith(f"?next={path}")
    give_password(client, next=path)
    assert give_code(client, code(secret, 1))["Location"] == path
    assert client.post(path, {"with": "current"}).url == "/t/globex/"
    assert (console_of(client, "globex"), console_of(client, "acme")) == ("globex", "acme")


def test_switching_reaches_only_the_logins_own_tenants_and_roles(acme, globex):
    client, _ = join(acme)
    assert (console_of(client, "globex"), console_of(client)) == (None, "acme")

    client.post(invitation(globex), {"with": "current"})
    globex.tenant.people.update(is_admin=False)
    assert (console_of(client, "globex"), portal_of(client, "globex")) == (None, ("globex", "ada"))


def test_one_login_cannot_be_two_people_in_a_tenant(acme):
    client, _ = join(acme)
    path = invitation(acme, "bo")
    assert "already belongs" in client.post(path, {"with": "current"}, follow=True).text
    assert acme.person("bo").login is None


def test_sign_ins_and_changes_are_recorded_in_each_tenant_without_linking_them(acme, globex):
    first, secret = join(acme)
    first.post(invitation(globex), {"with": "current"})
    client = Client()
    give_password(client)
    give_code(client, code(secret, 1))
    change = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    client.post(reverse("account_change_password"), change)

    login = User.objects.get(email=EMAIL)
    for world in (acme, globex):
        assert world.events(Action.SIGNED_IN).last().subject == world.person("ada").pk
        assert reasons(world, Action.LOGIN_CHANGED)[-1] == "password_changed"
        assert str(login.pk) not in str([event.body() for event in world.tenant.chain.events.all()])
    assert console_of(first) is None


def test_erasing_the_last_person_of_a_login_erases_its_address(acme, globex):
    client, _ = join(acme)
    client.post(invitation(globex), {"with": "current"})
    ok(acme.app.post("/erasures", {"user": "ada"}))
    assert console_of(client) == "globex"
    ok(globex.app.post("/erasures", {"user": "ada"}))
    assert EMAIL not in whole_database()


def reset_by(link):
    client = Client()
    form = client.get(link.strip())["Location"]
    client.post(form, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    return client


def test_reset_by_mail_changes_the_password_but_skips_no_second_factor(acme, mailoutbox, settings):
    settings.PUBLIC_URL = "https://memory.example"
    join(acme)
    for email in ("nobody@acme.example", EMAIL):
        assert Client().post(reverse("account_reset_password"), {"email": email}).status_code == 302
    (mail,) = mailoutbox
    client = reset_by(re.search(r"https://memory\.example(/\S+)", mail.body)[1])
    assert console_of(client) is None
    assert give_password(client, password=NEW_PASSWORD)["Location"] == reverse("mfa_authenticate")
    assert "password_reset" in reasons(acme, Action.LOGIN_CHANGED)


def test_broken_mail_server_gives_no_login_away(client, acme, monkeypatch, caplog):
    def refuse(message):
        raise SMTPRecipientsRefused({EMAIL: (550, b"No")})

    join(acme)
    monkeypatch.setattr(EmailMessage, "send", refuse)
    assert client.post(reverse("account_reset_password"), {"email": EMAIL}).status_code == 302
    assert "SMTPRecipientsRefused" in caplog.text
    assert EMAIL not in caplog.text


def test_without_mail_nothing_is_printed_and_the_operator_makes_the_link(acme, settings, capsys):
    settings.EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    join(acme)
    assert "resetlogin" in Client().post(reverse("account_reset_password"), {"email": EMAIL}).text
    link = StringIO()
    call_command("resetlogin", EMAIL, "--second-factor", stdout=link)
    client = reset_by(link.getvalue())
    give_password(client, password=NEW_PASSWORD)
    assert client.get(reverse("console:home"))["Location"] == reverse("mfa_activate_totp")
    assert capsys.readouterr().out == ""
    assert reasons(acme, Action.LOGIN_CHANGED) == [
        *("second_factor_removed", "reset_link_issued", "password_reset")
    ]
