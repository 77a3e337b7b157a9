"""What a member of staff does, through the real pages."""

import secrets
import time
from contextlib import contextmanager

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from accounts.actions import credentials, people

PASSWORD = f"staple {secrets.token_hex(6)}"
EMAIL = "ada@acme.example"


def code(secret, periods_ahead=0):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + periods_ahead))


def invitation(world, user="ada"):
    person = world.person(user)
    people.set_staff_roles(world.operator, person, admin=True, compliance=False)
    return reverse("invitation", args=[credentials.invite(world.operator, person).secret])


def create_login(client, path, email=EMAIL, password=PASSWORD):
    fields = {"with": "new", "email": email, "password": password, "again": password}
    return client.post(path, fields, follow=True)


def set_up_authenticator(client):
    secret = client.get(reverse("mfa_activate_totp")).context["form"].secret
    assert client.post(reverse("mfa_activate_totp"), {"code": code(secret)}).status_code == 302
    return secret


def join(world, user="ada", email=EMAIL):
    """A new admin's browser, and the secret in their authenticator."""
    client = Client()
    create_login(client, invitation(world, user), email)
    return client, set_up_authenticator(client)


def give_password(client, email=EMAIL, password=PASSWORD, **fields):
    return client.post(reverse("account_login"), {"login": email, "password": password, **fields})


def give_code(client, typed):
    return client.post(reverse("mfa_authenticate"), {"code": typed})


def sign_on(client, provider, path, **fields):
    """Go to the provider from this page, and come back."""
    departure = client.post(path, fields)
    return client.get(provider.authorize(departure["Location"]))


def console_of(client, slug=None):
    """The slug of the tenant whose console opens to this browser, if any does."""
    response = client.get((f"/t/{slug}" if slug else "") + reverse("console:sign-on"))
    return response.wsgi_request.actor.tenant.slug if response.status_code == 200 else None


def portal_of(client, slug=None):
    """The tenant and person whose portal opens to this browser, if any does."""
    response = client.get((f"/t/{slug}" if slug else "") + reverse("portal:home"))
    if response.status_code != 200:
        return None
    actor = response.wsgi_request.actor
    return actor.tenant.slug, actor.person.external_id


def reasons(world, action):
    return list(world.events(action).values_list("reason", flat=True))


def whole_database():
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            rows += cursor.fetchall()
    return str(rows)


@contextmanager
def lost_in_a_restore():
    """The database forgets what happens inside. The journal does not."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
