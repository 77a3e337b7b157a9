"""The tools, through the official SDK's client, in each version of the protocol."""

import asyncio
import json

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_a_model_remembers_settles_a_conflict_recalls_and_forgets(acme, live_server, mode, version):
    ana = acme.token("ana")

    async def converse(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        assert client.protocol_version == version
        assert "recall" in client.instructions
        listed = await client.list_tools()
        assert [tool.name for tool in listed.tools] == ["remember", "recall", "forget"]

        first = await call("remember", text="Works from Lisbon.")
        assert first["outcome"] == "stored"
        held = await call("remember", text="Works from Oslo.")
        assert held["outcome"] == "held"
        [old] = held["conflicts"]
        settled = await call("remember", text="Works from Oslo.", replaces=old["id"])
        assert (settled["outcome"], settled["fact"]["id"]) == ("updated", first["fact"]["id"])

        found = await call("recall", query="Where do I work from?")
        assert [fact["text"] for fact in found["facts"]] == ["Works from Oslo."]
        assert (await call("forget", id=old["id"]))["outcome"] == "retired"
        assert (await call("recall", all=True))["facts"] == []

        assert (await client.call_tool("remember", {})).is_error
        with pytest.raises(MCPError, match="The tools are"):
            await client.call_tool("erase", {})

    async def connect():
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {ana.secret}"}) as http:
            transport = streamable_http_client(f"{live_server.url}/mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                await converse(client)

    asyncio.run(connect())
    assert [event.via for event in acme.events("fact.stored")] == ["mcp"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_client_can_say_why_it_did_not_connect(acme, live_server, mode):
    async def connect(secret, path):
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {secret}"}) as http:
            transport = streamable_http_client(live_server.url + path, http_client=http)
            async with Client(transport, mode=mode):
                pass

    for secret, path, why in [
        ("mistyped", "/mcp", "unknown, expired or revoked"),
        (acme.token().secret, "/mcp/?scope=repo:x", "scope that is not open"),
    ]:
        with pytest.raises(ExceptionGroup) as raised:
            asyncio.run(connect(secret, path))
        assert raised.group_contains(MCPError, match=why)
