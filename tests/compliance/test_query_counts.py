from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.compliance.tour import Tour


def count_queries(tour):
    client, counts = tour.officer.client, {}
    for stop in tour.stops():
        with CaptureQueriesContext(connection) as queries:
            page = client.get(stop.path) if stop.form is None else client.post(stop.path, stop.form)
        assert page.status_code == 200, stop
        counts[stop.name] = len(queries)
    return counts


def test_no_page_needs_more_queries_for_ten_times_the_rows(acme):
    tour = Tour(acme)
    few = count_queries(tour)
    for _ in range(9):
        tour.add_rows()
    assert count_queries(tour) == few
