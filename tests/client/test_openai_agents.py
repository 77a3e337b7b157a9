import asyncio
from types import SimpleNamespace

import pytest
from agents import Agent, RunConfig, Runner
from agents.testing.model import ScriptedModel, assistant_message, function_call
from memoryadmin_client import AsyncApp, Toolkit
from memoryadmin_client.openai_agents import LearningHooks, memory_tools, recall_filter

SPANISH = "Prefers replies in Spanish."


def run(memory, model, said, **options):
    agent = Agent(name="helper", instructions="Be brief.", model=model, tools=memory_tools(memory))
    config = RunConfig(call_model_input_filter=recall_filter(memory), tracing_disabled=True)
    return Runner.run(agent, said, run_config=config, **options)


def remembering(text):
    call = function_call("remember", {"text": text}, call_id="1")
    return ScriptedModel([[call], [assistant_message("Vale.")]])


def test_an_agent_remembers_what_was_said_and_is_then_told_it(memory):
    model = remembering(SPANISH)
    said = [
        {"role": "user", "content": [{"type": "input_text", "text": "I prefer Spanish replies."}]}
    ]
    result = asyncio.run(run(Toolkit(memory, conversation="c1"), model, said))

    before, after = (call.system_instructions for call in model.calls)
    assert before == "Be brief."
    assert SPANISH in after
    assert "<memory>" not in str(result.to_input_list())
    assert [fact.evidence for fact in memory.facts()] == ["checked"]


def test_the_model_is_told_of_a_refusal(app, memory):
    app.pause("ana", "read_only")
    model = remembering(SPANISH)
    asyncio.run(run(memory, model, "I prefer replies in Spanish."))
    assert "paused memory" in model.last_call.input[-1]["output"]


def test_each_run_finds_its_persons_memory_in_its_context(acme, live_server):
    async def converse():
        async with AsyncApp(live_server.url, acme.app.secret) as app:
            for user, text in (("ana", SPANISH), ("ben", "Works from Oslo.")):
                context = SimpleNamespace(memory=app.memory(user, "helper"))
                await run(lambda visit: visit.memory, remembering(text), text, context=context)

    asyncio.run(converse())
    assert (acme.token("ana").texts(), acme.token("ben").texts()) == (
        [SPANISH],
        ["Works from Oslo."],
    )


def test_the_hooks_learn_though_the_model_calls_no_tool(memory):
    toolkit, model = Toolkit(memory, conversation="c1"), ScriptedModel([[assistant_message("Ok.")]])
    asyncio.run(run(toolkit, model, "I live in Rotterdam.", hooks=LearningHooks(toolkit)))
    assert [fact.text for fact in memory.facts()] == ["I live in Rotterdam."]
    assert [turn.role for turn in memory.turns("c1")] == ["user", "assistant"]


@pytest.mark.parametrize("kept_by", ["previous_response_id", "conversation_id"])
def test_the_call_after_a_tool_has_memory_where_openai_keeps_the_history(memory, kept_by):
    model = remembering(SPANISH)
    asyncio.run(run(memory, model, "I prefer replies in Spanish.", **{kept_by: "earlier"}))
    assert all(item.get("role") != "user" for item in model.last_call.input)
    assert SPANISH in model.last_call.system_instructions
