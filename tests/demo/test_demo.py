import json
import re
import shlex
import shutil
import subprocess

import httpx
import pytest
from django.core.management import CommandError
from django.test import override_settings

from accounts.actions import people
from accounts.actor import Actor
from accounts.models import Tenant
from audit.models import Event
from audit.vocabulary import Via
from facts.access import curation, proposals
from facts.erasure import erase
from facts.review import queue
from memoryadmin.demo import samples
from memoryadmin.demo.roles import ROLES
from tests.browsing import assert_accessible
from tests.servers import Server, needs


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), "--demo") as running:
        yield running


def links(demo):
    return re.findall(r"http://\S+/demo/as/\w+", demo.log.read_text())


def test_each_printed_link_opens_its_door_every_time(demo):
    doors = ["/portal/", "/review/", "/console/", "/compliance/"]
    with httpx.Client(follow_redirects=True, timeout=60) as visitor:
        for link, door in zip(links(demo) * 2, doors * 2, strict=True):
            reply = visitor.get(link)
            assert (reply.status_code, reply.url.path.endswith(door)) == (200, True)
            assert "(sample)" in reply.text


def test_printed_curl_command_recalls_a_fact(demo):
    needs(shutil.which("curl"), "curl is not installed")
    [command] = re.findall(r"curl .*?}'", demo.log.read_text(), re.DOTALL)
    done = subprocess.run(shlex.split(command.replace("\\\n", "")), capture_output=True, check=True)
    recalled = [fact["text"] for fact in json.loads(done.stdout)["facts"]]
    assert "Prefers an aisle seat on flights." in recalled


def test_signed_out_visitor_chooses_a_role(demo, page):
    page.goto(demo.url)
    assert_accessible(page)
    page.get_by_role("link", name="Reviewer", exact=True).click()
    page.get_by_role("heading", name="Review queue").wait_for()


def test_demo_keeps_to_its_own_folder(demo):
    assert [path.name for path in demo.home.iterdir()] == ["demo"]


@pytest.mark.parametrize("path", ["/demo/", *(f"/demo/as/{role}" for role in ROLES)])
def test_demo_sign_in_does_not_exist_without_the_flag(db, client, path):
    assert client.get(path).status_code == 404


def test_samples_are_rich_and_made_once(db):
    samples.fill()
    tenant = samples.first_tenant()
    priya = Actor(tenant, Via.REVIEW, tenant.people.get(external_id="priya"))
    maya = Actor(tenant, Via.PORTAL, tenant.people.get(external_id="maya"))
    assert {p.kind for p in queue.waiting(priya)} == set(queue.Kind) - {queue.Kind.RETURN}
    assert curation.to_recheck(priya).count() > 1
    assert proposals.decidable(maya).count() == 2
    assert tenant.facts.filter(scope__person=maya.person, evidence="checked", version=2).exists()
    assert tenant.chain.events.filter(action="fact.refused", reason="secret").exists()
    assert tenant.recalls.dates("created_at", "day").count() > 20

    curl = samples.curl_command(tenant)
    events = Event.objects.count()
    samples.fill()
    assert samples.curl_command(tenant) == curl
    assert (Tenant.objects.count(), Event.objects.count()) == (2, events)


def test_without_the_models_the_demo_says_so_and_leaves_nothing(db, tmp_path):
    with override_settings(MODEL_FOLDER=str(tmp_path)), pytest.raises(CommandError, match="models"):
        samples.fill()
    assert not Tenant.objects.exists()


def test_role_is_recast_after_a_visitor_removes_it(acme):
    role = ROLES["compliance"]
    people.deactivate(acme.operator, role.cast(acme.tenant))
    assert role.cast(acme.tenant).is_active
    erase.erase_person(acme.operator, role.cast(acme.tenant))
    person = role.cast(acme.tenant)
    assert person.is_compliance
    assert person.login
