from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.console.visiting import fill, pages, words


def query_counts(client, paths):
    counts = {}
    for name, path in paths.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200, name
        counts[name] = len(queries)
    return counts


def test_each_page_makes_as_many_queries_at_ten_times_the_rows(acme, console):
    fill(acme, range(1))
    few = query_counts(console.client, pages(acme))
    fill(acme, range(1, 10))
    assert query_counts(console.client, pages(acme)) == few


def test_no_page_shows_what_is_kept_about_a_person(acme, console):
    fill(acme, range(1))
    for name, path in pages(acme).items():
        response = console.client.get(path)
        assert "no-store" in response.headers["Cache-Control"]
        for private in ("Marzipan", "Quillon", "Likes tea", "hunter"):
            assert private not in words(response), name


def test_lists_hold_nothing_of_another_tenants(acme, globex, console):
    fill(globex, range(1))
    for name in ("agents", "keys", "scopes", "people", "staff", "imports", "receipts"):
        listed = console.get(name).context["page"]
        assert all(row.tenant_id == acme.tenant.pk for row in listed), name
    charts = console.get("home", days=7).context["charts"]
    assert (charts.stored_count, charts.recall_count, charts.activity.queue.total) == (0, 0, 0)
