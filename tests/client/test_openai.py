import asyncio
import socket

import pytest
from memoryadmin_client import App, AsyncApp
from memoryadmin_client.openai import with_memory
from openai import AsyncOpenAI, OpenAI

from tests.client.model import REPLY, Model

SAID, ASKED = "I always take an aisle seat.", "Which seat should I book on the flight?"


@pytest.fixture
def model():
    with Model() as running:
        yield running


@pytest.fixture
def client(model, memory):
    return with_memory(OpenAI(base_url=model.url, api_key="unused"), memory)


def chat(*texts):
    roles = ("user", "assistant")
    return [{"role": roles[at % 2], "content": text} for at, text in enumerate(texts)]


def request(client, api, text):
    if api == "chat":
        return client.chat.completions, {"model": "m", "messages": chat(text)}
    return client.responses, {"model": "m", "input": text}


def turns(acme):
    return list(acme.tenant.turns.order_by("created_at").values_list("text", flat=True))


@pytest.mark.parametrize("way", ["whole", "streamed", "helper"])
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_what_one_call_says_the_next_is_told(acme, model, client, api, way):
    for text in (SAID, ASKED):
        resource, arguments = request(client.with_options(timeout=9), api, text)
        if way == "whole":
            resource.create(**arguments)
        elif way == "streamed":
            assert len(list(resource.create(**arguments, stream=True))) >= 3
        else:
            with resource.stream(**arguments) as stream:
                stream.until_done()
    assert SAID in str(model.asked)
    assert turns(acme) == [SAID, REPLY, ASKED, REPLY]


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_an_async_client_does_the_same(acme, live_server, model, api, streams):
    async def converse():
        async with AsyncApp(live_server.url, acme.app.secret) as app:
            plain = AsyncOpenAI(base_url=model.url, api_key="unused")
            client = with_memory(plain, app.memory("ana", "helper"))
            for text in (SAID, ASKED):
                resource, arguments = request(client, api, text)
                reply = await resource.create(**arguments, stream=streams)
                assert not streams or [part async for part in reply]

    asyncio.run(converse())
    assert SAID in str(model.asked)
    assert turns(acme) == [SAID, REPLY, ASKED, REPLY]


def test_a_history_makes_one_conversation_and_is_left_as_it_was(acme, memory, client):
    system = {"role": "system", "content": "Be brief."}
    for said in (chat(SAID), chat(SAID, REPLY, "yes"), chat(SAID, REPLY, "yes")):
        messages = [system, *said]
        client.chat.completions.create(model="m", messages=messages)
        assert messages == [{"role": "system", "content": "Be brief."}, *said]
    assert turns(acme) == [SAID, REPLY, "yes", REPLY]
    assert [fact.text for fact in memory.facts()] == [SAID, "I have kids."]


def test_the_call_after_a_tool_has_memory_where_openai_keeps_the_history(
    acme, model, memory, client
):
    memory.remember("Prefers aisle seats on flights.")
    first = client.responses.create(model="m", input=ASKED, instructions="Be brief.")
    result = {"type": "function_call_output", "call_id": "1", "output": SAID}
    client.responses.create(model="m", input=[result], previous_response_id=first.id)
    assert "aisle seats" in model.asked["instructions"]
    assert turns(acme) == [ASKED, REPLY]


def test_a_stream_that_is_closed_early_still_learns(memory, client):
    with client.chat.completions.create(model="m", messages=chat(SAID), stream=True) as stream:
        next(stream)
    assert [fact.text for fact in memory.facts()] == [SAID]


@pytest.mark.parametrize("is_hanging", [False, True])
def test_without_the_server_the_call_goes_on_and_says_so(model, caplog, is_hanging):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if is_hanging:
            server.listen()
        app = App(f"http://127.0.0.1:{server.getsockname()[1]}", "key")
        plain = OpenAI(base_url=model.url, api_key="unused")
        client = with_memory(plain, app.memory("ana", "helper"), timeout=0.05)
        reply = client.chat.completions.create(model="m", messages=chat(SAID))
    assert reply.choices[0].message.content == REPLY
    assert "Going on without memory" in caplog.text
    assert "aisle" not in caplog.text


def test_the_original_client_has_no_memory(acme, model, memory):
    plain = OpenAI(base_url=model.url, api_key="unused")
    with_memory(plain, memory)
    plain.chat.completions.create(model="m", messages=chat(SAID))
    assert turns(acme) == []
