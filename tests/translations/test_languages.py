import re
from datetime import UTC, datetime, timedelta

import pytest
from django.test import Client
from django.utils import timezone, translation
from django.utils.html import strip_tags

from memoryadmin.pages.templatetags.pages import when
from tests.portal.household import BRIEF, at, said_spanish, words
from tests.portal.tour import Tour
from tests.translations import catalogues
from tests.world import ok

GERMAN = {"Accept-Language": "de-AT,de;q=0.9,en;q=0.5"}


def link(world, **options):
    return ok(world.app.post("/portal-links", {"user": "ana", **options}))["url"]


def language_of(page):
    return re.search(r'<html lang="([^"]+)"', page.text)[1]


@pytest.mark.parametrize(
    ("options", "browser", "language"),
    [
        ({}, "", "en-gb"),
        ({}, "pt-BR,fr-CA;q=0.8", "fr"),
        ({}, "en-US,de;q=0.8", "en-gb"),
        ({"locale": "ja"}, "de", "ja"),
        ({"locale": "es_MX"}, "de", "es"),
        ({"locale": "en"}, "de", "en-gb"),
        ({"locale": "pt-BR"}, "de", "de"),
    ],
)
def test_the_link_chooses_the_language_and_else_the_browser(acme, options, browser, language):
    client = Client(headers={"Accept-Language": browser})
    client.post(link(acme, locale="fr"))
    url = link(acme, **options)
    entrance, home = client.get(url), client.post(url, follow=True)
    missing, spent = client.get("/portal/nowhere"), client.get(url)
    signed_out = client.post("/sign-out", follow=True)
    assert (missing.status_code, spent.status_code) == (404, 404)
    assert {language_of(page) for page in (entrance, home, missing, spent, signed_out)} == {
        language
    }


@pytest.mark.parametrize("page", ["/portal/waiting", "/portal/?q=tea%20cup", "/portal/data/erase"])
def test_a_link_opens_the_page_that_it_names(acme, page):
    opened = Client().post(link(acme, next=page), follow=True)
    assert (opened.redirect_chain, opened.status_code) == ([(page, 302)], 200)


@pytest.mark.parametrize(
    "address",
    [
        "https://example.com/portal/",
        "//example.com/portal/",
        "/portal/../console/",
        "/portal/\\example.com",
        "/portal/nowhere",
        "/portal/facts/stop",
        "/console/",
        "portal:waiting",
    ],
)
def test_a_link_leads_to_nothing_but_a_portal_page(acme, address):
    refusal = acme.app.post("/portal-links", {"user": "ana", "next": address})
    assert (refusal.status_code, "portal page" in refusal.text) == (400, True)
    assert Client().post(link(acme), query_params={"next": address}).url == "/portal/"


def test_a_locale_must_be_a_language_tag(acme):
    refusal = acme.app.post("/portal-links", {"user": "ana", "locale": "German, please"})
    assert (refusal.status_code, "language tag" in refusal.text) == (400, True)


def test_no_english_is_left_on_a_japanese_page(acme):
    tour, ana = Tour(acme), acme.portal("ana")
    sentences = {each.id for each in catalogues.in_source() if str(each.id).count(" ") > 1}
    for name, address in tour.pages.items():
        shown = words(ana.get(address, headers={"Accept-Language": "ja"}))
        assert [each for each in sentences if isinstance(each, str) and each in shown] == [], name


def test_staff_pages_and_api_errors_stay_english(acme):
    ada = acme.staff("ada", admin=True, compliance=True)
    assert language_of(ada.get("/portal/", headers=GERMAN)) == "de"
    for address in ("/console/people", "/compliance/", "/t/acme/console/settings"):
        assert words(ada.get(address, headers=GERMAN)) == words(ada.get(address))
    body = {"user": "ana", "mode": "read_only", "until": "2001-01-01T00:00:00Z"}
    assert "Choose a time in the future." in acme.app.post("/pauses", body, **GERMAN).text


def test_what_is_stored_and_downloaded_stays_english(acme):
    _talk, fact = said_spanish(acme.token("ana"))
    ana = acme.portal("ana")
    form = {"text": "Prefers replies in French.", "version": 1}
    assert ana.post(at("correct", fact), form, headers=GERMAN).status_code == 302
    english, german = (
        ana.get(at("download-csv"), headers=each).getvalue() for each in ({}, GERMAN)
    )
    assert b"French" in english
    assert set(english.splitlines()) == set(german.splitlines())


def test_an_app_gets_the_question_in_the_persons_language(acme):
    acme.token("ana").propose(BRIEF, standing_order=True)
    [english] = ok(acme.app.get("/proposals?user=ana"))["results"]
    [german] = ok(acme.app.get("/proposals?user=ana", **GERMAN))["results"]
    [japanese] = ok(acme.app.get("/proposals?user=ana&locale=ja", **GERMAN))["results"]
    assert english["question"] == f"Should this be remembered? “{BRIEF}”"
    assert german["question"] == f"Soll das gemerkt werden? „{BRIEF}“"
    assert japanese["question"] == f"この内容を記憶しますか？「{BRIEF}」"
    assert "Assistenten werden es in jedem Gespräch befolgen." in german["why"]
    assert german["reasons"] == english["reasons"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en-gb", "5 Mar 2031|3 days ago|in 1 day|in 14 days|in 3 months"),
        ("de", "5. März 2031|vor 3 Tagen|in 1 Tag|in 14 Tagen|in 3 Monaten"),
        (
            "es",
            "5 de marzo de 2031|hace 3 días|dentro de 1 día|dentro de 14 días|dentro de 3 meses",
        ),
        ("fr", "5 mars 2031|il y a 3 jours|dans 1 jour|dans 14 jours|dans 3 mois"),
        ("ja", "2031年3月5日|3日前|1日後|14日後|3か月後"),
    ],
)
def test_dates_and_spans_are_written_as_the_language_writes_them(language, expected):
    with translation.override(language):
        shown = [when(datetime(2031, 3, 5, 12, tzinfo=UTC))]
        shown += [when(timezone.now() + timedelta(days), "relative") for days in (-3, 1.1, 14, 100)]
    assert strip_tags("|".join(shown)).replace("\xa0", " ") == expected
