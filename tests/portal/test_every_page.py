import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.portal.household import words
from tests.portal.tour import Tour

MARKUP = ' <i id="x">&amp;'
JARGON = re.compile(r"tenant|scope|origin|[0-9a-f]{8}-[0-9a-f]{4}-", re.IGNORECASE)


def query_counts(client, tour):
    counts = {}
    for name, address in tour.pages.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200, name
        counts[name] = len(queries)
    return counts


def test_ten_times_the_rows_take_no_more_queries(acme, ana):
    tour = Tour(acme)
    few = query_counts(ana, tour)
    for _ in range(9):
        tour.grow()
    # An erasure's preview takes fewer once it leaves its search to the background, and three more
    # if the search finds any proposal. A query for each row would add at least nine.
    few["erase-facts"] += 3
    assert {name: n for name, n in query_counts(ana, tour).items() if n > few[name]} == {}


def test_users_text_stays_text(acme, ana):
    showing_it = 0
    for name, address in Tour(acme, MARKUP).pages.items():
        response = ana.get(address)
        assert "<i id" not in response.text, name
        showing_it += MARKUP in words(response)
    assert showing_it >= 15


def test_no_page_speaks_jargon_or_is_cached(acme, ana):
    for name, address in Tour(acme).pages.items():
        response = ana.get(address)
        response.content = re.sub(
            rb"(?s)<pre.*?</pre>", b"", response.content
        )  # Other apps' words.
        assert not JARGON.findall(words(response)), name
        assert "no-store" in response["Cache-Control"]
