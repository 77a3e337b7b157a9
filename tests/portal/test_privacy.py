import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actions import pauses
from accounts.modes import Mode
from tests.portal.household import METRIC, SPANISH, at, look_at, officer, words
from tests.world import Api, codes


@pytest.mark.parametrize(("mode", "recalled"), [("read_only", [SPANISH]), ("private", [])])
def test_a_pause_holds_until_it_is_resumed(acme, agent, ana, mode, recalled):
    agent.store(SPANISH)
    ana.post(at("pause"), {"mode": mode})
    assert "is paused." in words(ana.get(at("conversations")))
    assert codes(agent.remember(METRIC)) == ["paused"]
    assert agent.texts() == recalled
    page = ana.post(at("resume", acme.tenant.pauses.get().pk), follow=True)
    assert "is paused" not in words(page)
    agent.store(METRIC)


def test_a_pause_can_cover_one_assistant_until_a_day(acme, agent, ana, time_machine):
    acme.agent("planner")
    until = timezone.localdate() + timedelta(days=3)
    body = {"mode": "private", "agent": "planner", "until": until}
    assert "paused for “planner”" in words(ana.post(at("pause"), body, follow=True))
    assert codes(acme.token("ana", "planner").remember(METRIC)) == ["paused"]
    agent.store(METRIC)
    time_machine.move_to(timezone.now() + timedelta(days=3))
    assert "is paused" not in words(acme.portal("ana").get(at("home")))


def test_a_restriction_shows_as_a_pause_that_the_person_cannot_end(acme, ana):
    placed = pauses.pause(officer(acme), acme.person("ana"), Mode.PRIVATE, is_restriction=True)
    page = words(ana.get(at("home")))
    assert "only they can lift it" in page
    assert "Resume" not in page
    assert ana.post(at("resume", placed.pk)).status_code == 403


def test_a_person_sees_who_looked_at_their_memory_and_why(acme, ana):
    look_at(acme, "ana", "Answering an access request")
    assert re.search(r"cora .+ Answering an access request", words(ana.get(at("looks"))))
    assert "Nobody has looked" in words(acme.portal("ben").get(at("looks")))


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_a_download_is_an_uncached_file_on_the_record(acme, agent, ana, kind):
    agent.store(SPANISH)
    response = ana.get(at(f"download-{kind}"))
    assert SPANISH in response.getvalue().decode()
    assert response["Content-Disposition"].startswith("attachment")
    assert "no-store" in response["Cache-Control"]
    event = acme.events("memory.downloaded").get()
    assert (event.subject, event.details) == (acme.person("ana").pk, {"format": kind})


def test_a_connected_app_has_a_key_that_is_shown_once_and_can_be_revoked(acme, agent, ana):
    agent.store(SPANISH)
    page = ana.post(at("connections"), {"name": "Laptop", "agent": "helper"})
    [key] = re.findall(r"<code>(ma_user_.*?)</code>", page.text)
    assert Api(key).texts() == [SPANISH]

    listing = ana.get(at("connections"))
    assert "Laptop Uses the memory of “helper” Last used just now" in words(listing)
    assert key not in listing.text
    ana.post(at("disconnect", listing.context["connections"].get().pk))
    assert Api(key).get("/facts").status_code == 401
    assert agent.texts() == [SPANISH]


def test_reloading_the_page_with_an_apps_key_makes_no_second_key(ana):
    typed = {"name": "Laptop", "agent": "helper"}
    assert ana.post(at("connections"), typed).context["issued"]
    again = ana.post(at("connections"), typed)
    assert (len(again.context["connections"]), list(again.context["form"].errors)) == (1, ["name"])
