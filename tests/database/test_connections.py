import pytest
from django.db import connection, transaction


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
