from io import StringIO
from urllib.parse import urlsplit

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.contrib.admin.models import LogEntry
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from accounts.access.operators import history
from accounts.models import OperatorKey, Tenant, User
from audit import recovery
from audit.vocabulary import Action, Via
from memoryadmin.admin import site
from tests.signin.steps import (
    EMAIL,
    PASSWORD,
    code,
    console_of,
    create_login,
    give_code,
    give_password,
    join,
    lost_in_a_restore,
    portal_of,
    reasons,
    whole_database,
)
from tests.world import Api, ok

OPERATOR = "ops@memory.example"


def command(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue().strip()


@pytest.fixture(autouse=True)
def _own_journal(settings, tmp_path):
    settings.JOURNAL_DIR = tmp_path  # The operators' chain has the same id in every test.


@pytest.fixture
def operator(acme):
    secret, client = generate_totp_secret(), Client()
    TOTP.activate(User.objects.create_superuser(OPERATOR, PASSWORD), secret)
    give_password(client, OPERATOR)
    give_code(client, code(secret))
    return client


@pytest.fixture
def key(db):
    return Api(command("operatorkey", "create", "--name", "billing"))


def act(operator, action, email=EMAIL):
    fields = {"action": action, "_selected_action": User.objects.get(email=email).pk}
    return operator.post(reverse("admin:accounts_user_changelist"), fields, follow=True)


def test_admin_has_no_sign_in_of_its_own_and_needs_a_second_factor(client, acme):
    User.objects.create_superuser(OPERATOR, PASSWORD)
    own_form = client.post(reverse("admin:login"), {"username": OPERATOR, "password": PASSWORD})
    assert own_form["Location"].startswith(reverse("account_login"))
    give_password(client, OPERATOR)
    for name in ("admin:index", "admin:accounts_user_changelist", "admin:accounts_tenant_add"):
        assert client.get(reverse(name))["Location"] == reverse("mfa_activate_totp")


def test_tenants_admin_is_no_operator(acme):
    assert acme.staff("ada", admin=True).get("/admin/", follow=True).status_code == 403


def test_operator_sees_names_and_logins_and_nothing_of_memory(operator, acme):
    acme.token("ana-7731").store("Prefers replies in Spanish.")
    join(acme)
    assert {model.__name__ for model in site._registry} == {"Tenant", "User", "Event"}
    pages = [
        reverse("admin:accounts_tenant_changelist"),
        reverse("admin:accounts_tenant_change", args=[acme.tenant.pk]),
        reverse("admin:accounts_user_changelist") + "?q=acme&is_active__exact=1",
        reverse("admin:accounts_user_change", args=[acme.person("ada").login_id]),
        reverse("admin:audit_event_changelist"),
        reverse("admin:audit_event_change", args=[history().first().pk]),
    ]
    responses = [operator.get(page) for page in pages]
    assert {response.status_code for response in responses} == {200}
    seen = "".join(response.text for response in responses)
    assert EMAIL in seen
    assert not any(text in seen for text in ("Spanish", "ana-7731", "md5$", acme.tenant.pepper))
    tenants_event = reverse(
        "admin:audit_event_change", args=[acme.events(Action.FACT_STORED)[0].pk]
    )
    assert operator.get(tenants_event).status_code == 302
    assert (console_of(operator), portal_of(operator)) == (None, None)


@pytest.mark.parametrize("query", ["password__startswith=m", "people__external_id=ada"])
def test_operator_cannot_filter_by_what_is_not_shown(operator, query):
    assert operator.get(f"{reverse('admin:accounts_user_changelist')}?{query}").status_code == 400


def test_operator_cannot_make_a_login_their_own(operator, acme):
    join(acme)
    page = reverse("admin:accounts_user_change", args=[acme.person("ada").login_id])
    assert operator.post(page, {"email": "mine@memory.example"}).status_code == 403


def test_tenant_made_in_admin_gives_an_invitation_and_no_key(operator, client):
    add = reverse("admin:accounts_tenant_add")
    created = operator.post(add, {"slug": "initech", "name": "Initech"})
    tenant = Tenant.objects.get(slug="initech")
    assert [c.kind for c in tenant.credentials.all() if c.is_live] == ["invite"]
    create_login(client, urlsplit(created.context["invitation_url"]).path)
    assert tenant.people.get().login.email == EMAIL
    event = history().get(action=Action.TENANT_CREATED)
    assert (event.target, event.person) == (tenant.pk, User.objects.get(email=OPERATOR).pk)
    assert not LogEntry.objects.exists()
    assert "already exists" in operator.post(add, {"slug": "initech", "name": "Again"}).text


def test_switching_a_login_off_ends_its_sessions_on_the_record(operator, acme):
    client, _ = join(acme)
    act(operator, "switch_off")
    assert give_password(Client())["Location"] == reverse("account_inactive")
    act(operator, "switch_on")
    assert console_of(client) is None
    assert give_password(client)["Location"] == reverse("mfa_authenticate")
    assert reasons(acme, Action.LOGIN_CHANGED) == ["switched_off", "switched_on"]
    assert acme.events(Action.LOGIN_CHANGED).last().via == Via.OPERATOR
    assert "your own" in act(operator, "switch_off", OPERATOR).text


def test_login_stays_off_after_a_restore(operator, acme):
    client, _ = join(acme)
    with lost_in_a_restore():
        act(operator, "switch_off")
    recovery.catch_up_everywhere()
    assert console_of(client) is None
    assert not User.objects.get(email=EMAIL).is_active


def test_lost_phone_means_setting_up_a_new_one(operator, acme):
    client, _ = join(acme)
    act(operator, "remove_second_factor")
    give_password(client)
    assert client.get(reverse("console:home"))["Location"] == reverse("mfa_activate_totp")


def test_command_invites_another_admin(client, acme):
    create_login(client, urlsplit(command("inviteadmin", "acme")).path)
    assert acme.tenant.people.get(login__email=EMAIL).is_admin
    with pytest.raises(CommandError, match="No such tenant"):
        command("inviteadmin", "nobody")


def test_operator_key_creates_a_working_tenant(key, client):
    created = ok(key.post("/tenants", {"slug": "initech", "name": "Initech"}))
    ok(Api(created["app_key"]).put("/agents/helper", {"memory": True}))
    assert "Initech" in client.get(created["admin_invite_url"]).text
    assert history().get(action=Action.TENANT_CREATED).credential == OperatorKey.objects.get().pk
    assert key.secret.startswith("ma_op_")
    assert key.secret not in whole_database()


@pytest.mark.parametrize("path", ["/facts", "/events", "/policy", "/proposals?user=ana"])
def test_operator_key_opens_nothing_else(key, acme, path):
    assert key.get(path).status_code == 401


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"slug": "acme"}, 409),
        ({"slug": "a b"}, 400),
        ({"slug": "a", "name": "\0"}, 400),
        ({}, 400),
    ],
)
def test_bad_or_taken_slug_is_refused(key, acme, body, status):
    for headers in ({}, {"Idempotency-Key": "1"}):
        assert key.post("/tenants", body, **headers).status_code == status


def test_retry_gives_new_secrets_only_until_the_tenant_is_used(key):
    def create(by=key):
        return by.post("/tenants", {"slug": "initech"}, **{"Idempotency-Key": "order-1"})

    lost, retried = ok(create()), ok(create())
    assert create(by=Api(command("operatorkey", "create"))).status_code == 409
    assert Api(lost["app_key"]).get("/policy").status_code == 401
    ok(Api(retried["app_key"]).get("/policy"))
    assert create().status_code == 409


def test_revoked_key_stays_revoked_after_a_restore(key):
    listed = command("operatorkey", "list")
    assert "billing" in listed
    with lost_in_a_restore():
        command("operatorkey", "revoke", listed.split()[0])
        assert key.post("/tenants", {"slug": "initech"}).status_code == 401
    assert key.post("/tenants", {"slug": "initech"}).status_code == 401
    assert command("operatorkey", "list") == ""
