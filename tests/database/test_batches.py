from pathlib import Path

from django.db import connection

from database import batches
from jobs.models import Job
from tests.servers import MANAGE


def test_every_row_comes_once_in_order_and_no_statement_fetches_more(acme, monkeypatch):
    monkeypatch.setattr(batches, "WINDOW", 7)
    monkeypatch.setattr(batches, "BATCH", 3)
    Job.objects.bulk_create(
        Job(pk=f"{n:032x}", task=str(n % 2), tenant_id=acme.tenant.pk, ids=n, attempts=n % 3)
        for n in range(60)
    )
    odd, fetched = Job.objects.filter(task="1").values_list("ids", flat=True), []

    def note_rows(execute, sql, parameters, many, context):
        execute(sql, parameters, many, context)
        fetched.append(len(context["cursor"].fetchall()))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(note_rows):
        read = list(batches.each_row(odd, "attempts"))
    assert read == sorted(range(1, 60, 2), key=lambda n: n % 3)
    assert max(fetched) == 7


def test_nothing_relies_on_iterator_which_fetches_everything_on_postgresql():
    packages = [file.parent for file in MANAGE.parent.glob("*/__init__.py")]
    files = [f for each in packages if each.name != "tests" for f in each.rglob("*.py")]
    assert Path(batches.__file__) in files
    assert [file for file in files if ".iterator(" in file.read_text()] == []
