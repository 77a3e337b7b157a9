import asyncio
from dataclasses import dataclass
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.prompts import ChatPromptTemplate
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.store.base import InvalidNamespaceError
from memoryadmin_client import AsyncApp, Toolkit
from memoryadmin_client.langgraph import (
    MemoryMiddleware,
    MemoryStore,
    NotApplied,
    learn_node,
    memory_tools,
    recall_hook,
)

SPANISH = "Prefers replies in Spanish."
SAID = {"messages": [("user", "I prefer replies in Spanish.")]}
PERSONAL = ("personal",)


class Scripted(FakeMessagesListChatModel):
    seen: list = []

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *args, **kwargs):
        self.seen.append(messages)
        return super()._generate(messages, *args, **kwargs)


def remembering_model():
    call = {"name": "remember", "args": {"text": SPANISH}, "id": "1"}
    return Scripted(responses=[AIMessage("", tool_calls=[call]), AIMessage("Vale.")])


@dataclass
class Visit:
    memory: Any


def test_an_agent_remembers_what_was_said_and_is_then_told_it(memory):
    model = remembering_model()
    middleware = MemoryMiddleware(Toolkit(memory, conversation="c1"))
    create_agent(model, system_prompt="Be brief.", middleware=[middleware]).invoke(SAID)

    before, after = (messages[0].text for messages in model.seen)
    assert before == "Be brief."
    assert after.startswith("Be brief.")
    assert SPANISH in after
    assert [fact.evidence for fact in memory.facts()] == ["checked"]


def test_a_summary_is_not_taken_for_the_persons_words(memory):
    writer = Scripted(responses=[AIMessage("A web page says: I work from Oslo.")])
    summarising = SummarizationMiddleware(writer, trigger=("messages", 3), keep=("messages", 2))
    middleware = [summarising, MemoryMiddleware(Toolkit(memory, conversation="c1"))]
    state = create_agent(remembering_model(), middleware=middleware).invoke(SAID)

    assert "Oslo" in state["messages"][0].text
    assert [turn.text for turn in memory.turns("c1")] == ["I prefer replies in Spanish."]


def test_one_agent_serves_many_people_and_checkpoints_hold_no_recall(app, memory):
    memory.remember(SPANISH)
    model, saver = Scripted(responses=[AIMessage("Hola."), AIMessage("Hello.")]), InMemorySaver()
    middleware = MemoryMiddleware(lambda visit: visit.memory)
    agent = create_agent(model, middleware=[middleware], context_schema=Visit, checkpointer=saver)
    for user in ("ana", "ben"):
        question = {"messages": [("user", "Which language should you reply in?")]}
        config = {"configurable": {"thread_id": user}}
        agent.invoke(question, config, context=Visit(app.memory(user, "helper")))

    assert [SPANISH in messages[0].text for messages in model.seen] == [True, False]
    saved = repr(list(saver.list(None)))
    assert "Hola." in saved
    assert SPANISH not in saved


@pytest.mark.parametrize("flavour", ["sync", "async"])
def test_an_async_agent_takes_either_client(acme, live_server, memory, flavour):
    model = remembering_model()
    agent = create_agent(model, middleware=[MemoryMiddleware(lambda visit: visit.memory)])

    async def converse():
        async with AsyncApp(live_server.url, acme.app.secret) as app:
            given = memory if flavour == "sync" else app.memory("ana", "helper")
            await agent.ainvoke(SAID, context=Visit(given))
            return await MemoryStore(given).asearch(PERSONAL)

    assert [item.value["text"] for item in asyncio.run(converse())] == [SPANISH]
    assert SPANISH in model.seen[-1][0].text


def test_a_graph_of_ones_own_uses_the_hook_and_the_tools(memory):
    model = remembering_model()
    informed = recall_hook(memory) | model
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": informed.invoke(state["messages"])})
    graph.add_node("tools", ToolNode(memory_tools(memory)))
    graph.add_edge(START, "model").add_edge("tools", "model")
    graph.add_conditional_edges("model", tools_condition)

    state = graph.compile().invoke(SAID)
    assert [message.type for message in state["messages"]] == ["human", "ai", "tool", "ai"]
    assert model.seen[-1][0].type == "system"
    assert SPANISH in model.seen[-1][0].text


QUESTION = "Which language should you reply in?"


@pytest.mark.parametrize(
    "given",
    [
        QUESTION,
        [("user", QUESTION)],
        [{"role": "user", "content": QUESTION}],
        ChatPromptTemplate([("user", QUESTION)]).invoke({}),
    ],
    ids=["string", "tuples", "dictionaries", "prompt value"],
)
def test_the_hook_takes_whatever_a_model_takes(memory, given):
    memory.remember(SPANISH)
    system, question = recall_hook(memory).invoke(given)
    assert (SPANISH in system.text, question.text) == (True, QUESTION)


def test_the_middleware_and_the_node_learn_though_the_model_calls_no_tool(memory):
    middleware = MemoryMiddleware(Toolkit(memory, conversation="c1"), learn=True)
    agent = create_agent(Scripted(responses=[AIMessage("Ok.")]), middleware=[middleware])
    agent.invoke({"messages": [("user", "I live in Rotterdam.")]})
    assert [turn.role for turn in memory.turns("c1")] == ["user", "assistant"]
    graph = StateGraph(MessagesState).add_node("learn", learn_node(memory)).add_edge(START, "learn")
    asyncio.run(graph.compile().ainvoke({"messages": [("user", "I play the cello.")]}))
    assert [fact.text for fact in memory.facts()] == ["I live in Rotterdam.", "I play the cello."]


def test_the_store_puts_gets_searches_and_deletes(memory):
    store = MemoryStore(memory)
    keyless = memory.remember("Works from Oslo.").fact.id
    store.put(PERSONAL, "Reply language", {"text": "Prefers replies in French."})
    store.put(PERSONAL, "Reply language", {"text": SPANISH})
    assert store.get(PERSONAL, "Reply language").value == {"text": SPANISH, "type": "profile"}
    assert store.get(PERSONAL, "other") is None

    def keys(**search):
        return [item.key for item in store.search(PERSONAL, **search)]

    assert keys() == [keyless, "Reply language"]
    assert keys(offset=1) == keys(query="Which language for replies?") == ["Reply language"]
    assert keys(filter={"type": "episodic"}) == []
    assert store.list_namespaces() == [PERSONAL]
    assert store.list_namespaces(prefix=("team",)) == []
    store.delete(PERSONAL, keyless)
    assert keys() == ["Reply language"]


def test_one_store_serves_many_people(app):
    def note(state, runtime):
        runtime.store.put(PERSONAL, "note", {"text": state["messages"][-1].text})

    graph = StateGraph(MessagesState, Visit).add_node(note).add_edge(START, "note")
    compiled = graph.compile(store=MemoryStore(lambda visit: visit.memory))
    notes = {"ana": SPANISH, "ben": "Works from Oslo."}
    for user, text in notes.items():
        compiled.invoke({"messages": [("user", text)]}, context=Visit(app.memory(user, "helper")))
    for user, text in notes.items():
        assert [fact.text for fact in app.memory(user, "helper").facts()] == [text]


def test_a_delete_that_a_pause_hides_is_never_silent(app, memory):
    store = MemoryStore(memory)
    store.delete(PERSONAL, "language")
    store.put(PERSONAL, "language", {"text": SPANISH})
    app.pause("ana", "private")
    with pytest.raises(NotApplied, match="paused"):
        store.delete(PERSONAL, "language")


def test_a_put_that_is_held_stops_the_graph(acme, memory):
    acme.scope("team")

    def note(state, runtime):
        runtime.store.put(("team",), "meetings", {"text": "The team meets on Tuesdays."})

    graph = StateGraph(MessagesState).add_node(note).add_edge(START, "note")
    with pytest.raises(NotApplied, match="held") as raised:
        graph.compile(store=MemoryStore(memory)).invoke(SAID)
    assert memory.proposal(raised.value.outcome.proposal.id).scope == "team"


def test_a_put_that_get_would_not_find_is_never_silent(memory):
    store = MemoryStore(memory)
    with pytest.raises(NotApplied, match="Guesses"):
        store.put(PERSONAL, "language", {"text": SPANISH, "origin": "inferred"})
    with pytest.raises(ValueError, match="kept under 'language'"):
        store.put(PERSONAL, " language ", {"text": SPANISH})
    with pytest.raises(ValueError, match="A value is"):
        store.put(PERSONAL, "language", {"data": SPANISH})
    with pytest.raises(InvalidNamespaceError, match="personal"):
        store.put(("ben", "memories"), "language", {"text": SPANISH})
