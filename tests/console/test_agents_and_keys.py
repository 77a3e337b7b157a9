import pytest

from tests.console.visiting import words
from tests.leftovers import tables_holding
from tests.world import Api, codes


def test_adding_an_agent_never_overwrites_one(acme, console):
    assert "already an agent" in words(console.post("agent-new", name="helper"))
    assert acme.tenant.agents.get().memory
    assert "no spaces" in words(console.post("agent-new", name="two words"))


def test_allowed_tools_are_typed_a_line_each_and_shown_the_same(acme, console):
    helper = acme.tenant.agents.get()
    page = console.post(
        "agent", helper.pk, memory="on", tools="crm:plan, region\r\n\r\nmcp:hr: team"
    )
    helper.refresh_from_db()
    assert helper.tools == {"crm": ["plan", "region"], "mcp:hr": ["team"]}
    assert "crm: plan, region mcp:hr: team" in words(page)


@pytest.mark.parametrize("line", ["crm", "crm:", ": plan", "crm: plan,,region"])
def test_a_malformed_tool_line_is_named(acme, console, line):
    page = console.post("agent", acme.tenant.agents.get().pk, tools=f"hr: team\n{line}")
    assert "Write line 2" in words(page)
    assert acme.tenant.agents.get().memory


def test_a_stopped_agent_stops_at_once_and_until_restarted(acme, console):
    ana, helper = acme.token(), acme.tenant.agents.get()
    console.post("agent-stop", helper.pk)
    console.post("agent", helper.pk, memory="on")
    assert codes(ana.remember("Likes tea.")) == ["agent_stopped"]
    console.post("agent-restart", helper.pk)
    ana.store("Likes tea.")


def test_a_rollback_is_previewed_before_it_is_done(acme, console):
    ana, helper = acme.token(), acme.tenant.agents.get()
    ana.store("Likes tea.")
    preview = console.get("agent-rollback", helper.pk, since="2020-01-01T00:00")
    assert [count for _label, count in preview.context["effects"]] == [1]
    assert ana.texts() == ["Likes tea."]
    console.post("agent-rollback", helper.pk, since=preview.context["since"].isoformat())
    assert ana.texts() == []


@pytest.mark.parametrize("since", ["2999-01-01T00:00", "0001-01-01T00:00+14:00", "soon", ""])
def test_a_rollback_needs_a_time_in_the_past(acme, console, since):
    page = console.post("agent-rollback", acme.tenant.agents.get().pk, since=since)
    assert "since" in page.context["form"].errors


def test_a_key_is_shown_once_and_kept_nowhere(acme, console):
    secret = console.post("key-new", name="Backend").context["issued"].secret
    assert Api(secret).get("/policy").status_code == 200
    assert secret not in words(console.get("keys"))
    assert tables_holding(secret) == set()
    assert acme.tenant.credentials.get(name="Backend").last_used_at


@pytest.mark.parametrize(("old_key", "status"), [("keep", 200), ("revoke", 401)])
def test_rotating_a_key_keeps_its_reach(acme, console, old_key, status):
    old = acme.agent_key()
    page = console.post("key-rotate", old.actor.credential.pk, old_key=old_key)
    assert Api(page.context["issued"].secret).actor.agent.name == "helper"
    assert old.get("/scopes").status_code == status


def test_revoking_a_key_ends_its_tokens(acme, console):
    ana, key = acme.token(), acme.app.actor.credential
    console.post("key-revoke", key.pk)
    assert ana.get("/facts").status_code == 401
    assert "has been revoked" in words(console.post("key-rotate", key.pk, old_key="keep"))


def test_a_persons_token_cannot_be_rotated_into_the_admins_hands(acme, console):
    token = acme.token().actor.credential
    assert console.post("key-rotate", token.pk, old_key="keep").status_code == 404
