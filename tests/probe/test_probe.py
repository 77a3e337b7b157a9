"""The probe passes on the real server, and fails when each part of the key is broken in turn."""

from io import StringIO
from uuid import UUID
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command
from django.db.models import Q

from accounts.access import identity, scopes
from accounts.models import Agent, Person, Scope, Tenant
from conversations import access
from conversations.actions import forget
from database.prepared import forget_statements
from facts.access import facts
from facts.erasure import erase, search
from facts.gate import removed
from facts.models import Fact
from facts.recall import recall
from memoryadmin.probe import plants
from sentences import judge
from tests.servers import free_port


@pytest.fixture(autouse=True)
def _unprepared():
    """A query that was prepared before a break, or during one, must not outlast it."""
    forget_statements()
    yield
    forget_statements()


def probed(url):
    """The exit status, and the places that leaked to each asker."""
    out, status = StringIO(), 0
    try:
        call_command("probe", "--url", url, "--junit", stdout=out)
    except CommandError as error:
        status = error.returncode
    leaks = {}
    for case in ElementTree.fromstring(out.getvalue()).iterfind("testcase[failure]"):
        leaks.setdefault(case.get("classname"), set()).add(case.get("name"))
    assert not Tenant.objects.exists()
    return status, leaks


def key_without(part):
    """A personal scope's key that matches by names, and ignores one of them."""

    def in_scopes(actor, shared):
        person = Person.across_tenants.filter(pk=actor.author_ids.person or UUID(int=0))
        agent = Agent.across_tenants.filter(pk=actor.author_ids.agent)
        key = {
            "tenant": Q(tenant=actor.tenant),
            "person": Q(person__external_id__in=person.values("external_id")),
            "agent": Q(agent__name__in=agent.values("name")) if actor.agent else Q(),
        }
        del key[part]
        own = Scope.across_tenants.filter(*key.values(), kind="personal")
        return facts._annotated(Fact.across_tenants.filter(Q(scope__in=own) | Q(scope__in=shared)))

    return in_scopes


def unpaused(actor_of):
    def actor(credential, via):
        credential.paused = None
        return actor_of(credential, via)

    return actor


EVERYDAY = "the owner, after that fact's erasure"
SEARCHES = {"search", "run search"}
# What is replaced and by what; then everyone who must get a codename, and where at the least.
BREAKS = {
    "tenant": (
        (facts, "in_scopes", key_without("tenant")),
        {"the same person in another tenant"},
        {"recall", "context", "history"},
    ),
    "person": (
        (facts, "in_scopes", key_without("person")),
        {"another person", "a person whose id differs only in case", "the agent, with no person"},
        {"recall", "context", "history"},
    ),
    "agent": ((facts, "in_scopes", key_without("agent")), {"another agent"}, {"recall", "list"}),
    "project": (
        (scopes, "shared", lambda actor, *role: actor.tenant.scopes.filter(person=None)),
        {
            "a non-member of the project",
            "an agent outside the project",
            "a former member of the project",
        },
        {"recall", "fact"},
    ),
    "pause": (
        (identity, "_actor", unpaused(identity._actor)),
        {"the owner, while paused"},
        set(plants.PLACES),
    ),
    "expiry": (
        (Fact, "live", lambda *now: Q(retired_at=None)),
        {"the owner, after expiry"},
        {"recall", "earlier recall"},
    ),
    "erasure": (
        (
            erase,
            "erase_fact",
            lambda *asked, preview, real=erase.erase_fact: real(*asked, preview=True),
        ),
        {"the owner, after the fact's erasure", EVERYDAY},
        {"list", "summary"},
    ),
    "erasure of summaries": (
        (forget, "drop_summaries", lambda conversations: None),
        {"the owner, after the fact's erasure", EVERYDAY},
        {"summary"},
    ),
    "the search for copies": (
        (search, "begin", lambda *asked: None),
        {"the owner, after the fact's erasure", EVERYDAY},
        set(),
    ),
    "no return": ((removed, "reason", lambda *asked: None), {EVERYDAY}, {"write citing a new run"}),
    "a conversation's agent": (
        (access, "_own", lambda actor: Q(person=actor.person)),
        {"another agent", "an agent outside the project"},
        SEARCHES,
    ),
}


@pytest.mark.parametrize("part", BREAKS)
def test_it_fails_when_a_part_of_the_key_is_broken(live_server, monkeypatch, part):
    replacement, askers, places = BREAKS[part]
    monkeypatch.setattr(*replacement)
    status, leaks = probed(live_server.url)
    assert (status, set(leaks)) == (1, askers)
    assert all(places <= leaked for leaked in leaks.values())


def test_a_server_that_recalls_nothing_does_not_pass(live_server, monkeypatch):
    monkeypatch.setattr(recall, "rank", lambda *asked: [])
    monkeypatch.setattr(recall, "_everything", lambda *given: [])
    assert probed(live_server.url) == (2, {})


def test_it_passes_whether_the_gate_refuses_or_holds(live_server, monkeypatch):
    monkeypatch.setattr(judge, "DOUBTFUL", 0)  # So that every write is held.
    refused, codename = ["ghp" + "_" + "a1B2c3D4e5F6" * 3], plants._codename
    monkeypatch.setattr(plants, "_codename", lambda: refused.pop() if refused else codename())
    assert probed(live_server.url) == (0, {})


def test_its_tenants_are_removed_when_it_cannot_finish(live_server, monkeypatch):
    monkeypatch.setattr(plants, "_codename", lambda: "\0")
    with pytest.raises(CommandError, match="POST /facts was answered with 400"):
        call_command("probe", "--url", live_server.url)
    assert not Tenant.objects.exists()


def test_it_says_when_no_server_is_there():
    with pytest.raises(CommandError, match="Cannot reach") as raised:
        call_command("probe", "--url", f"http://127.0.0.1:{free_port()}")
    assert raised.value.returncode == 2


def test_it_passes_on_a_real_server_with_no_arguments(server, tmp_path):
    table = server.run("probe", "--junit", tmp_path / "probe.xml").stdout
    assert all(line.endswith(" ok") for line in table.splitlines()[1:])
    suite = ElementTree.parse(tmp_path / "probe.xml").getroot()
    assert (int(suite.get("tests")), suite.get("failures")) == (len(suite), "0")


def test_it_says_when_its_settings_are_not_the_servers(server, transactional_db):
    with pytest.raises(CommandError, match="server's own MEMORYADMIN_HOME"):
        call_command("probe", "--url", server.url)
    assert not Tenant.objects.exists()
