"""Admins who work at the same time, and changes that should be seen before they are made."""

import pytest
from django.urls import reverse

from accounts.access import scopes
from facts.tasks import rescan_facts
from facts.upkeep import policy_changes
from tests.console.visiting import words
from tests.pages.forms import button, notices
from tests.world import ok

GO, TEA = "Writes backend services in Go.", "Likes tea."


def save_policy(console, **typed):
    return button(console.get("policy"), "Save policy").press(console.client, **typed)


def test_terms_that_two_admins_add_are_both_blocked(acme, console):
    ok(acme.app.put("/policy", {"blocked_terms": ["old"]}))
    first, second = (button(console.get("policy"), "Save policy") for _ in range(2))
    first.press(console.client, blocked_terms="old\r\nbluebird", allowed_categories=["union"])
    second.press(console.client, blocked_terms="redwing", allowed_categories=["health"])
    policy = acme.operator.tenant.policy
    assert policy.blocked_terms == ["bluebird", "redwing"]
    assert set(policy.allowed_categories) == {"union", "health"}


def test_number_that_both_changed_is_refused_with_its_value_now(acme, console):
    save = button(console.get("policy"), "Save policy")
    ok(acme.app.put("/policy", {"personal_cap": 9, "shared_cap": 8}))
    refusal = save.press(console.client, personal_cap=7)
    assert "Someone changed this to “9” meanwhile" in words(refusal)
    button(refusal, "Save policy").press(console.client)
    assert acme.operator.tenant.policy_settings == {"personal_cap": 7, "shared_cap": 8}


def test_agents_settings_keep_a_colleagues_change(acme, console):
    agent = acme.tenant.agents.get()
    save = button(console.get("agent", agent.pk), "Save settings")
    acme.agent("helper", memory=False, tools={"crm": ["plan"]})
    save.press(console.client, tools="billing: tier")
    agent.refresh_from_db()
    assert (agent.memory, agent.tools) == (False, {"crm": ["plan"], "billing": ["tier"]})


def test_blocking_a_term_is_counted_first_and_can_be_undone(acme, console):
    ana = acme.token()
    ana.store(GO)
    ana.store(TEA)
    count = save_policy(console, blocked_terms="go")
    assert "1 fact will be retired" in words(count)
    assert not acme.operator.tenant.policy.blocked_terms
    assert acme.events("policy.previewed").count() == 1

    saved = button(count, "Save anyway").press(console.client)
    rescan_facts()
    assert ana.texts() == [TEA]
    undone = button(saved, "Undo").press(console.client)
    assert notices(undone) == ["The policy is as it was.", "1 fact is in use again."]
    assert set(ana.texts()) == {GO, TEA}
    assert not acme.tenant.facts.filter(vouched=True)


def test_count_answers_only_the_change_that_was_counted(acme, console):
    acme.token().store(GO)
    acme.token().store(TEA)
    confirm = button(save_policy(console, blocked_terms="go"), "Save anyway")
    assert "2 facts will be retired" in words(
        confirm.press(console.client, blocked_terms="go\ntea")
    )


@pytest.mark.parametrize(
    ("most", "said"), [(9, "1 fact will be retired"), (0, "could not be checked")]
)
def test_facts_on_a_subject_are_counted_as_far_as_there_is_time(
    acme, console, monkeypatch, most, said
):
    monkeypatch.setattr(policy_changes, "MOST_READ", most)
    ok(acme.app.put("/policy", {"allowed_categories": ["health"]}))
    acme.token().store("Has type 2 diabetes.")
    assert said in words(save_policy(console, allowed_categories=None))


def test_only_facts_that_the_policy_now_allows_come_back(acme, console):
    ana = acme.token()
    ana.store(GO)
    ana.store(TEA)
    ok(acme.app.put("/policy", {"blocked_terms": ["go", "tea"]}))
    rescan_facts()
    ok(acme.app.put("/policy", {"blocked_terms": ["tea"]}))
    page = button(console.get("policy"), "Bring back").press(console.client)
    assert (ana.texts(), "1 stays retired" in words(page)) == ([GO], True)


def test_history_gives_a_settings_old_value(acme):
    ok(acme.app.put("/policy", {"personal_cap": 9}))
    page = acme.staff("cora", compliance=True).get(reverse("compliance:home"))
    assert "personal cap from 50 to 9" in words(page)


def test_roll_back_to_a_time_that_was_not_previewed_previews_it(acme, console):
    ana = acme.token()
    ana.store(TEA)
    preview = console.get("agent-rollback", acme.tenant.agents.get().pk, since="2020-01-01T00:00")
    page = button(preview, "Roll back").press(console.client, since="2021-02-03T00:00")
    assert ("3 Feb 2021" in words(page), ana.texts()) == (True, [TEA])
    button(page, "Roll back").press(console.client)
    assert ana.texts() == []


def test_adding_a_member_again_keeps_their_role(acme, console):
    team = acme.scope("team")
    page = button(console.get("scope", team.pk), "Add person").press(
        console.client, **{"person-person": "rita"}
    )
    assert "already have the role “Manager”" in words(page)
    assert scopes.roles(team)[acme.person("rita").pk] == "manager"


def test_overview_counts_only_new_words_as_updates(acme, console):
    fact = acme.token().store(TEA)
    acme.portal().post(reverse("portal:pin"), {"fact": fact})
    ok(acme.app.put("/policy", {"max_days": 5}))
    rescan_facts()
    assert sum(console.get("home", days=7).context["charts"].activity.outcomes["updated"]) == 0
