"""Sending a form twice. test_every_form.py does it to each of the doors' forms."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from memoryadmin.pages import once
from memoryadmin.pages.models import Submission
from tests.pages.forms import button, buttons


def key_on(page):
    return re.search(r"<code[^>]*>([^<]{30,})</code>", page.text)[1]


def new_key(acme):
    client = acme.staff("ada", admin=True)
    return client, buttons(client.get(reverse("console:key-new")))[-1]


def keys(acme):
    return acme.tenant.credentials.filter(name="Backend").count()


def test_secret_is_shown_again_to_the_same_sending_and_is_not_stored_readably(acme):
    client, make = new_key(acme)
    secret = key_on(make.press(client, name="Backend"))
    assert (key_on(make.press(client, name="Backend")), keys(acme)) == (secret, 1)
    assert secret not in str(Submission.objects.values_list())


def test_same_words_on_a_fresh_page_act_again(acme):
    for _ in range(2):
        client, make = new_key(acme)
        make.press(client, name="Backend")
    assert keys(acme) == 2


def test_secret_is_not_shown_again_after_signing_out(acme):
    client, make = new_key(acme)
    secret = key_on(make.press(client, name="Backend"))
    client.post(reverse("sign-out"))
    assert secret not in make.press(client, name="Backend").text


def test_late_reload_does_nothing_and_shows_no_secret(acme, monkeypatch):
    client, make = new_key(acme)
    secret = key_on(make.press(client, name="Backend"))
    later = once.time.time() + once.REPLAYED_FOR.seconds + 5
    monkeypatch.setattr(once.time, "time", lambda: later)
    page = make.press(client, name="Backend")
    assert ("already sent" in page.text, secret in page.text, keys(acme)) == (True, False, 1)


@pytest.mark.django_db(transaction=True)
def test_sendings_at_the_same_moment_act_once(acme):
    client, make = new_key(acme)

    def send(_):
        browser = Client()
        browser.cookies = deepcopy(client.cookies)
        try:
            return key_on(make.press(browser, name="Backend"))
        finally:
            connections.close_all()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(send, range(3)))) == 1
    assert keys(acme) == 1


@pytest.mark.parametrize("first_reply_arrived", [False, True])
def test_links_continue_signs_in_when_pressed_twice(acme, first_reply_arrived):
    client, link = Client(), acme.link()
    proceed = button(client.get(link), "Continue")
    strangers = button(Client().get(link), "Continue")
    proceed.press(client, follow=False)
    if not first_reply_arrived:
        del client.cookies[settings.SESSION_COOKIE_NAME]
    assert "What is remembered about you" in proceed.press(client).text
    assert strangers.press(Client()).status_code == 404


def test_another_site_cannot_have_a_sign_in_replayed(acme):
    proceed = button(Client().get(acme.link()), "Continue")
    proceed.press(Client(), follow=False)
    visitor = Client(headers={"Origin": "https://elsewhere.example"})
    assert proceed.press(visitor, follow=False).status_code == 403
    assert settings.SESSION_COOKIE_NAME not in visitor.cookies


def test_reply_is_dropped_once_it_is_too_old_to_replay(acme):
    client, make = new_key(acme)
    secret = key_on(make.press(client, name="Backend"))
    once.forget_old()
    assert key_on(make.press(client, name="Backend")) == secret
    Submission.objects.update(created_at=timezone.now() - once.REPLAYED_FOR)
    once.forget_old()
    assert Submission.objects.get().reply == once.EXPIRED
    assert ("already sent" in make.press(client, name="Backend").text, keys(acme)) == (True, 1)


def test_page_that_changed_nothing_is_not_kept(acme):
    client, make = new_key(acme)
    assert "There is a problem" in make.press(client, name="").text
    assert not Submission.objects.exists()


def test_submissions_are_forgotten_once_no_session_could_repeat_them(db):
    Submission.objects.create(key="old", created_at=timezone.now() - timedelta(hours=9))
    Submission.objects.create(key="new")
    once.forget_old()
    assert [each.key for each in Submission.objects.all()] == ["new"]
