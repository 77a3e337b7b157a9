from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import pytest
from django.contrib.auth.models import Group
from django.db import connection, transaction

from database.sqlite3 import base
from tests.servers import eventually


def ask(sql):
    with connection.cursor() as cursor:
        return cursor.execute(sql).fetchone()[0]


@pytest.mark.sqlite
@pytest.mark.django_db(transaction=True)
def test_a_write_leaves_the_settings_of_sqlite_alone(acme):
    acme.token().store("Enjoys chess.")
    assert ask("PRAGMA synchronous") == 0  # As tests/settings.py has it.


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_nothing_outlasts_a_transaction_on_postgresql(acme):
    with transaction.atomic():
        acme.token().store("Enjoys chess.")
        assert ask("SHOW lock_timeout") == "20s"
    assert ask("SHOW lock_timeout") == "0"
    assert ask("SELECT count(*) FROM pg_prepared_statements") == 0


@pytest.mark.sqlite
@pytest.mark.django_db(transaction=True)
def test_a_lone_statement_goes_before_the_transactions_that_wait():
    def write(name, *, is_lone):
        with closing(connection), nullcontext() if is_lone else transaction.atomic():
            Group.objects.create(name=name)

    with ThreadPoolExecutor() as pool, transaction.atomic():
        pool.submit(write, "transaction", is_lone=False)
        eventually(lambda: base._transactions._waiting)
        pool.submit(write, "lone", is_lone=True)
        eventually(lambda: base._writers._waiting)
    assert [group.name for group in Group.objects.order_by("pk")] == ["lone", "transaction"]
