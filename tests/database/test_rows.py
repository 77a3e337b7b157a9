import pytest
from django.db import connection, transaction

from database import rows
from facts.models import Recall


def commit_waits_for_the_disk():
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous" if is_sqlite else "SHOW synchronous_commit")
        return cursor.fetchone()[0] == (2 if is_sqlite else "on")


@pytest.mark.django_db(transaction=True)
def test_an_unflushed_row_weakens_no_other_commit(acme):
    def record():
        rows.insert_unflushed(Recall(tenant=acme.tenant, agent=acme.tenant.agents.get()))

    record()
    with transaction.atomic():
        assert commit_waits_for_the_disk()
        record()
        assert commit_waits_for_the_disk()
    assert acme.tenant.recalls.count() == 2
