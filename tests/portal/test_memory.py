from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.access import identity
from audit.vocabulary import Via
from facts.actions.remember import remember
from facts.drafts import Draft, Source
from facts.models import Retirement
from tests.portal.household import METRIC, SPANISH, at, converse, said_spanish, share, words
from tests.world import ok


def test_facts_are_listed_under_their_assistant(acme, agent, ana):
    acme.agent("planner")
    agent.store(SPANISH)
    acme.token("ana", "planner").store(METRIC)
    page = words(ana.get(at("home")))
    assert f"helper Select all on this page {SPANISH}" in page
    assert f"planner {METRIC}" in page


def test_nobody_else_sees_them(acme, globex, agent):
    agent.store(SPANISH)
    for other in (acme.portal("ben"), globex.portal("ana"), acme.staff("ada", admin=True)):
        assert "Nothing is remembered about you" in words(other.get(at("home")))


def test_what_was_said_is_told_from_what_was_reported_or_imported(acme, agent, ana):
    said_spanish(agent)
    agent.store(METRIC)
    importer = identity.acting_as(
        acme.tenant, Via.IMPORT, acme.person("ana"), acme.tenant.agents.get()
    )
    remember(importer, Draft("Prefers window seats.", source=Source(run="import")))
    page = words(ana.get(at("home")))
    assert f"{SPANISH} You said so" in page
    assert f"{METRIC} The assistant reports that you said so" in page
    assert "Prefers window seats. Imported" in page


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"q": "spanish prefers"}, {SPANISH}),
        ({"q": "ÉMILE"}, {"Enjoys novels by émile Zola."}),
        ({"q": "%"}, set()),
        ({"q": ".* ( \\"}, set()),
        ({"q": "\0"}, set()),
        ({"agent": "planner"}, {METRIC}),
        ({"agent": "nobody"}, set()),
        ({"kind": "project"}, {METRIC}),
    ],
)
def test_search_and_filters_narrow_the_list(acme, agent, ana, query, found):
    acme.agent("planner")
    texts = {SPANISH, METRIC, "Enjoys novels by émile Zola."}
    acme.token("ana", "planner").store(METRIC, type="project")
    for text in texts - {METRIC}:
        ana.post(at("add"), {"text": text, "agent": "helper"})
    page = words(ana.get(at("home", **query)))
    assert {text for text in texts if text in page} == found


def test_an_expired_fact_moves_to_no_longer_used_without_upkeep(acme, agent, time_machine):
    agent.store(SPANISH, expires_at=(timezone.now() + timedelta(days=40)).isoformat())
    time_machine.move_to(timezone.now() + timedelta(days=41))
    ana = acme.portal("ana")
    assert SPANISH not in words(ana.get(at("home")))
    assert f"{SPANISH} Expired" in words(ana.get(at("stopped")))


def test_a_fact_retired_by_policy_is_announced(acme, agent, ana):
    agent.store(SPANISH)
    acme.tenant.facts.update(retired_at=timezone.now(), retirement=Retirement.POLICY)
    assert "1 fact is no longer used, because Acme changed" in words(ana.get(at("home")))
    assert f"{SPANISH} No longer allowed here" in words(ana.get(at("stopped")))


def test_why_shows_the_words_the_versions_and_the_recalls(acme, agent, ana):
    talk, fact = said_spanish(agent)
    assert agent.recall("Should replies be in Spanish?") == [SPANISH]
    response = ana.get(at("fact", fact))
    assert "I prefer replies in Spanish, please." in words(response)
    assert "Last time helper 1 just now" in words(response)
    assert at("conversation", talk) in response.text

    ana.post(at("correct", fact), {"text": "Prefers replies in French.", "version": 1})
    page = words(ana.get(at("fact", fact)))
    assert "removed: Spanish added: French" in page
    assert "You wrote this yourself." in page


def test_why_names_the_approver_and_hides_a_teammates_words(acme, agent, ana):
    acme.scope("team", members={"ana": "writer", "ben": "reader", "rita": "manager"})
    quote = "we meet on Tuesdays, between you and me"
    fact = share(acme, "The team meets on Tuesdays.", source={"run": "r", "quote": quote})
    assert quote in words(ana.get(at("fact", fact)))
    theirs = words(acme.portal("ben").get(at("fact", fact)))
    assert "Approved by rita" in theirs
    assert quote not in theirs
    assert acme.portal("olga").get(at("fact", fact)).status_code == 404


def test_why_counts_only_the_persons_own_recalls(acme, agent, ana):
    acme.scope("team")
    fact = share(acme, "The team meets on Tuesdays.")
    assert acme.token("rita").recall("When does the team meet?")
    assert "No assistant has needed it" in words(ana.get(at("fact", fact)))


def test_shared_facts_follow_membership_and_can_be_narrowed_to_ones_own(acme, ana):
    acme.scope("team", members={"ana": "writer", "ben": "writer", "rita": "manager"})
    share(acme, "The team meets on Tuesdays.")
    share(acme, "The team writes its docs in Markdown.", user="ben")
    assert "Markdown. From a teammate" in words(ana.get(at("shared")))
    own = words(ana.get(at("shared", by="me")))
    assert "Tuesdays" in own
    assert "Markdown" not in own
    acme.scope("team", members={"rita": "manager"})
    assert "Nothing is shared with you" in words(ana.get(at("shared")))


def test_a_conversation_shows_its_turns_summary_and_facts(agent, ana):
    talk, _fact = said_spanish(agent)
    ok(agent.put("/conversations/chat/summary", {"text": "Chose a language.", "through_turn": 2}))
    assert "Chose a language." in words(ana.get(at("conversations")))
    page = words(ana.get(at("conversation", talk)))
    assert all(text in page for text in ("Chose a language.", "Of course.", SPANISH))


def test_a_sensitive_turn_brings_an_offer_to_erase_its_conversation(acme, agent, ana):
    ok(acme.app.put("/policy", {"conversation_days": 12}))
    talk = converse(agent, "chat", "I was diagnosed with diabetes.")
    source = {"conversation": "chat", "turn": 1}
    assert agent.remember("Was diagnosed with diabetes.", source=source)["outcome"] == "refused"
    for address in (at("home"), at("conversation", talk)):
        response = ana.get(address)
        assert "which is kept for 12 days" in words(response)
        assert at("erase-conversation", talk) in response.text
    ana.post(at("erase-conversation", talk))
    assert "sensitive" not in words(ana.get(at("home")))
