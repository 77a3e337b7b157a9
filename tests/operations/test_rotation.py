import re

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from accounts import encryption
from accounts.actions import sign_on
from accounts.models import Tenant
from imports import actions as imports
from memoryadmin import home
from memoryadmin.operations.rotation import ENCRYPTED_COLUMNS
from oversight.actions import webhooks
from tests.world import ok

ENCRYPTED = re.compile(r"gAAAAA[\w=-]+")


@pytest.fixture(autouse=True)
def _same_secret_afterwards():
    before = home.secret_keys()
    yield
    home.replace_secrets(before)


def encrypted_values():
    """Whatever looks encrypted, in any table, whether or not the rotation knows of it."""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            yield from ((table, value) for value in ENCRYPTED.findall(str(cursor.fetchall())))


def opened():
    return sorted((table, encryption.decrypt(value)) for table, value in encrypted_values())


def test_every_encrypted_value_opens_once_the_old_secret_is_gone(acme, settings, tmp_path):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    acme.staff("ada", admin=True)
    RecoveryCodes.activate(Authenticator.objects.get().user)
    webhooks.add(acme.operator, "https://127.0.0.1/hook")
    provider = {"issuer": "https://id.example", "user_claim": "sub", "client_id": "app"}
    sign_on.set_provider(acme.operator, **provider, client_secret="s" * 20)
    imports.upload(acme.operator, b"user,text\nana,Enjoys chess.\n", agent="helper")
    ana = acme.token()
    ok(ana.post("/conversations/c/turns", {"role": "user", "text": "Hello there."}))
    fact = ana.store("Plays the cello.")
    settings.MODEL_FOLDER = str(tmp_path)  # So that the search for its copies has to wait.
    ok(acme.app.post("/erasures", {"user": "ana", "fact": fact}))
    settings.MODEL_FOLDER = ""
    before, old = opened(), home.secret_keys()
    assert {table for table, _ in before} == {model._meta.db_table for model in ENCRYPTED_COLUMNS}

    call_command("rotatesecret")
    assert home.secret_keys()[1:] == old
    call_command("rotatesecret", "--forget-earlier")
    assert home.secret_keys() == [settings.SECRET_KEY]
    assert settings.SECRET_KEY not in old
    assert opened() == before


def test_every_column_named_as_encrypted_is_rotated():
    for model in apps.get_models():
        for field in model._meta.fields:
            if field.name.startswith("encrypted"):
                assert ENCRYPTED_COLUMNS[model] == field.name


def test_a_request_under_way_can_open_what_was_encrypted_meanwhile(acme, settings):
    old, key = settings.SECRET_KEY, acme.tenant.person_key("ana")
    call_command("rotatesecret")
    settings.SECRET_KEY = old
    assert acme.operator.tenant.person_key("ana") == key


def test_no_secret_is_forgotten_while_a_value_cannot_be_opened(acme, globex):
    call_command("rotatesecret")
    keys = home.secret_keys()
    Tenant.objects.filter(slug="globex").update(pepper="damaged")
    with pytest.raises(CommandError, match="No secret opens"):
        call_command("rotatesecret", "--forget-earlier")
    assert home.secret_keys() == keys
