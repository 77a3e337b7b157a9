import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from memoryadmin_client import (
    App,
    AsyncApp,
    Conflict,
    Forbidden,
    Invalid,
    Memory,
    NotFound,
    Operator,
)

from accounts.access.operators import Operator as Issuer
from accounts.actions import operators
from tests.signin.peers import OpenIdProvider

SPANISH = "Prefers replies in Spanish."
TUESDAYS = "The team meets on Tuesdays."


def texts(facts):
    return [fact.text for fact in facts]


def test_a_fact_is_remembered_recalled_changed_and_forgotten(memory):
    until = datetime.now(UTC) + timedelta(days=40)
    fact = memory.remember(SPANISH, expires_at=until).fact
    assert (fact.expires_at, memory.fact(fact.id)) == (until, fact)

    found = memory.recall("Which language should I reply in?")
    assert texts(found.facts) == [SPANISH]
    assert SPANISH in found.prompt
    memory.report_used(found, [fact.id])

    changed = memory.remember("Prefers replies in French.", replaces=fact.id, version=1)
    assert (changed.outcome, changed.previous.text) == ("updated", SPANISH)
    assert [version.version for version in memory.history(fact.id)] == [2, 1]
    with pytest.raises(Conflict):
        memory.forget(fact.id, version=1)
    assert memory.forget(fact.id).outcome == "retired"
    assert [reason.code for reason in memory.recall(all=True).reasons] == ["nothing_kept"]


def test_the_async_client_has_the_same_calls(acme, live_server):
    async def use():
        async with AsyncApp(live_server.url, acme.app.secret) as app:
            ana, ben = app.memory("ana", "helper"), app.memory("ben", "helper")
            await asyncio.gather(ana.remember(SPANISH), ben.remember("Works from Oslo."))
            with pytest.raises(TypeError, match="async for"):
                list(ana.facts())
            return [[fact.text async for fact in memory.facts()] for memory in (ana, ben)]

    assert asyncio.run(use()) == [[SPANISH], ["Works from Oslo."]]


def test_held_and_refused_are_false_results_and_the_app_passes_on_decisions(app, memory):
    refused = memory.remember(SPANISH, origin="inferred")
    assert (bool(refused), refused.reasons[0].code) == (False, "inferred")

    members = {"ana": "writer", "rita": "reviewer"}
    app.put_scope("org/team.a", "group", members=members, agents={"helper": "writer"})
    assert [scope.name for scope in memory.scopes()] == ["personal", "org/team.a"]
    held = memory.remember(TUESDAYS, scope="org/team.a")
    memory.remember("The team writes its docs in Markdown.", scope="org/team.a")
    assert (bool(held), held.outcome) == (False, "held")

    first, second = app.proposals("rita")
    assert app.approve(first, "rita").fact.text == TUESDAYS
    assert app.reject(second, "rita").outcome == "rejected"
    assert memory.proposal(held.proposal.id).status == "approved"
    assert app.erase_scope("org/team.a").counts["facts"] == 1


def test_errors_have_a_kind_and_name_their_cause(acme, app, memory, live_server):
    with pytest.raises(Invalid, match="topik: Unknown field"):
        memory.remember(SPANISH, topik="language")
    with pytest.raises(NotFound):
        app.memory("ben", "helper").fact(memory.remember(SPANISH).fact.id)
    with Memory(live_server.url, acme.app.secret) as mistaken, pytest.raises(Forbidden):
        mistaken.recall("anything")
    with pytest.raises(ValueError, match="time zone"):
        memory.remember(SPANISH, expires_at=datetime.fromisoformat("2099-01-01"))


def test_a_name_stays_one_part_of_the_address(memory):
    odd = "a b?c=1#d%2F é"
    memory.add_turn(odd, "user", "Hello")
    assert memory.conversation(odd).id == odd
    for name in ("", "..", "x/summary"):
        with pytest.raises(ValueError, match="part of an address"):
            memory.put_conversation(name, mode="private")
    with pytest.raises(ValueError, match="not a NoneType"):
        memory.add_turn(None, "user", "Hello")


def test_the_revision_that_was_read_is_sent_back_after_an_erasure(app, memory):
    fact = memory.remember(SPANISH, always=True).fact
    memory.add_turn("c1", "user", "Hello")
    memory.context("Hello", conversation="c1")
    list(memory.turns("c1"))
    app.erase("ana", fact=fact.id)
    with pytest.raises(Conflict):
        memory.put_conversation("c1", state={"language": "Spanish"})
    memory.context("Hello", conversation="c1")
    assert memory.put_conversation("c1", state={"step": 2}).state == {"step": 2}
    with pytest.raises(Conflict):  # The turns that it summarises were read before the erasure.
        memory.put_summary("c1", "Wants Spanish.", through_turn=1)
    list(memory.turns("c1"))
    assert memory.put_summary("c1", "A greeting.", through_turn=1).summary.text == "A greeting."


def test_a_conversation_becomes_evidence_and_context(memory):
    said = memory.add_turn("c1", "user", "I prefer replies in Spanish.")
    fact = memory.remember(SPANISH, source={"conversation": "c1", "turn": said.turn}).fact
    assert fact.evidence == "checked"
    assert memory.put_conversation("c1", state={"step": 2}).state == {"step": 2}
    assert memory.put_summary("c1", "A greeting.", through_turn=1).summary.text == "A greeting."
    assert texts(memory.turns("c1")) == texts(memory.search_conversations("Spanish")) != []

    question = "Which language should you reply in?"
    context = memory.context(question, conversation="c1", documents=[{"text": "A price list."}])
    assert texts(context.recall.facts) == [SPANISH]
    assert context.revision == memory.conversation("c1").revision
    assert question in context.messages[-1]["content"]


def test_runs_and_procedures(app, memory):
    memory.add_step("r1", "error", "The export timed out.", tool="export")
    assert [step.kind for step in memory.steps("r1")] == ["error"]
    assert [step.run for step in memory.search_runs("export")] == ["r1"]

    held = memory.propose_procedure("Planning a trip", ["Ask for the dates"])
    app.approve(held.proposal, "ana")
    [procedure] = memory.procedures()
    assert procedure.steps == ("Ask for the dates",)
    memory.report_procedure(procedure.id, success=True)
    assert memory.forget_procedure(procedure.id)
    assert list(memory.procedures()) == []


def test_the_app_pauses_erases_and_follows_events(app, memory):
    assert app.set_policy(blocked_terms=["zebra"]) == app.policy()
    assert "/link/" in app.portal_link("ana")
    pause = app.pause("ana", "read_only")
    assert list(app.pauses("ana")) == [pause]
    assert not memory.remember(SPANISH)
    app.resume(pause.id)
    fact = memory.remember(SPANISH).fact
    [stored] = app.events(actions=["fact.stored"], user="ana")
    assert stored.target == fact.id

    receipt = app.erase("ana", fact=fact.id)
    assert app.receipt(receipt.id).counts["facts"] == 1
    assert min(event.sequence for event in app.events(after=stored.sequence)) > stored.sequence


def test_a_missing_id_never_widens_an_erasure(app, memory):
    memory.remember(SPANISH)
    with pytest.raises(Invalid):
        app.erase("ana", fact=None)
    assert texts(memory.facts()) == [SPANISH]


def test_secrets_are_not_shown(app):
    key, token = app.agent_key("helper"), app.token("ana", "helper")
    assert key.key not in repr(key)
    assert token.token not in repr(token)
    assert app.caller.secret not in repr(app.events())


def test_an_operator_creates_a_tenant_whose_app_sets_a_provider_and_webhooks(live_server, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    key = operators.issue_key(Issuer(), "billing")
    with Operator(live_server.url, key) as operator:
        new = operator.create_tenant("initech")
        with pytest.raises(Conflict):
            operator.create_tenant("initech")

    with App(live_server.url, new.app_key) as app, OpenIdProvider() as peer:
        provider = app.set_provider(peer.url, "memory", user_claim="email", audience="agents")
        assert app.set_provider(peer.url, "memory", client_secret="rotated") == provider
        assert app.provider() == provider
        with OpenIdProvider() as other:
            assert app.set_provider(other.url, "memory").user_claim == "sub"
        app.remove_provider()
        with pytest.raises(NotFound):
            app.provider()

        added = app.add_webhook(peer.url, actions=["fact.erased"])
        app.retry_webhook(added.id)
        assert [(hook.actions, hook.secret) for hook in app.webhooks()] == [(added.actions, None)]
        app.remove_webhook(added.id)
        assert list(app.webhooks()) == []
    assert added.secret not in repr(added)
    assert new.app_key not in repr(new)
