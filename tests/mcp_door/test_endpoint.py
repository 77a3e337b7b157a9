import json
from uuid import uuid4

import pytest
from django.test import Client

from tests.world import codes, ok

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
SPANISH = "Prefers replies in Spanish."
MARKDOWN = "The project writes its docs in Markdown."


def send(api, message, query="", **headers):
    body = message if isinstance(message, str) else json.dumps(message)
    headers["Authorization"] = f"Bearer {api.secret}"
    return Client().post(f"/mcp?{query}", body, "application/json", headers=headers)


def result(api, tool, address="", **arguments):
    message = PING | {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return ok(send(api, message, address))["result"]


def call(api, tool, address="", **arguments):
    return result(api, tool, address, **arguments)["structuredContent"]


def mistake(api, tool, address="", **arguments):
    failed = result(api, tool, address, **arguments)
    assert failed["isError"]
    return failed["content"][0]["text"]


def stateless(method, version="2026-07-28", **params):
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    return PING | {"method": method, "params": params}


@pytest.fixture
def ana(acme):
    return acme.token("ana")


@pytest.fixture
def repositories(acme):
    for name in ("repo:a", "repo:b"):
        acme.scope(name, "project", trusts_agents=True)


def test_no_tool_takes_a_person_a_topic_or_a_source(ana):
    tools = ok(send(ana, PING | {"method": "tools/list"}))["result"]["tools"]
    offered = {name for tool in tools for name in tool["inputSchema"]["properties"]}
    assert not offered & {"user", "agent", "tenant", "topic", "source", "run"}
    assert tools[0]["inputSchema"]["required"] == ["text"]
    for name in ("user", "topic", "source"):
        assert f"{name}: Unknown field" in mistake(ana, "remember", text=SPANISH, **{name: "x"})
    assert ana.texts() == []


def test_an_empty_argument_counts_as_left_out(ana):
    call(ana, "remember", text=SPANISH, scope="", replaces="", expires_at="")
    assert [fact["text"] for fact in call(ana, "recall", all=True, query="")["facts"]] == [SPANISH]


def test_the_server_supplies_a_run_that_traces_the_calls(ana):
    run = call(ana, "remember", text=SPANISH)["fact"]["source"]["run"]
    call(ana, "recall", query="Which language?")
    assert [step["kind"] for step in ok(ana.get(f"/runs/{run}"))["steps"]] == ["write", "recall"]


def test_the_gate_and_pauses_apply_and_a_refusal_is_a_result(acme, ana):
    assert codes(call(ana, "remember", text=SPANISH, origin="inferred")) == ["inferred"]
    ana.store(SPANISH)
    acme.app.post("/pauses", {"user": "ana", "mode": "private"})
    assert codes(call(ana, "remember", text="Works from Oslo.")) == ["paused"]
    assert codes(call(ana, "recall", all=True)) == ["paused"]


def test_another_persons_fact_is_as_good_as_missing(acme, ana):
    ben = acme.token("ben")
    theirs = ben.store(SPANISH)
    assert mistake(ana, "forget", id=theirs) == mistake(ana, "forget", id=str(uuid4()))
    assert "No fact" in mistake(ana, "remember", text="Works from Oslo.", replaces=theirs)
    assert ben.texts() == [SPANISH]


def test_an_address_ties_the_client_to_one_project(acme, repositories):
    ana = acme.token("ana", scopes=["repo:b"])
    fact = call(ana, "remember", "scope=repo:a", text=MARKDOWN, type="project")["fact"]
    assert fact["scope"] == "repo:a"
    own = call(ana, "remember", "scope=repo:a", text=SPANISH, type="profile")["fact"]
    assert own["scope"] == "personal"

    def recalled(at):
        return [f["text"] for f in call(ana, "recall", at, query="docs in Markdown")["facts"]]

    assert (recalled("scope=repo:a"), recalled("scope=repo:b")) == ([MARKDOWN], [])
    for tool, arguments in [
        ("recall", {"query": "docs", "scopes": ["repo:a"]}),
        ("remember", {"text": MARKDOWN, "scope": "repo:a"}),
        ("remember", {"text": MARKDOWN, "replaces": fact["id"]}),
        ("forget", {"id": fact["id"]}),
    ]:
        assert "one project only" in mistake(ana, tool, "scope=repo:b", **arguments)


def test_at_a_projects_address_a_fact_must_say_whose_it_is(ana, repositories):
    tools = ok(send(ana, PING | {"method": "tools/list"}, "scope=repo:a"))["result"]["tools"]
    assert [tool["inputSchema"]["required"] for tool in tools] == [["text", "type"], [], ["id"]]
    assert mistake(ana, "remember", "scope=repo:a", text=MARKDOWN).startswith("type: Give")
    assert ana.texts() == []


def test_all_lists_a_project_or_says_where_its_facts_are(acme, ana, repositories):
    acme.scope("team")
    acme.scope("repo:closed", "project", {"ben": "writer"}, trusts_agents=True)
    acme.token("ben").store("The project is written in Rust.", scope="repo:closed")
    ana.store(MARKDOWN, scope="repo:a", type="project")
    ana.store("The project deploys on Tuesdays.", scope="repo:a", type="project")
    ok(acme.decide(ana.propose("The team meets in the blue room.", scope="team"), "rita"))

    nothing = call(ana, "recall", all=True)
    assert (nothing["facts"], nothing["scopes_left_out"]) == ([], {"repo:a": 2, "team": 1})
    assert nothing["reasons"][0]["message"].endswith("`scopes`: repo:a, team.")
    assert call(ana, "recall", query="Which room?")["scopes_left_out"] == {"repo:a": 2}
    assert call(ana, "recall", "scope=repo:b", all=True)["scopes_left_out"] == {"team": 1}
    for listed in (
        call(ana, "recall", all=True, scopes=["repo:a"]),
        call(ana, "recall", "scope=repo:a", all=True),
    ):
        assert (len(listed["facts"]), listed["scopes_left_out"]) == (2, {"team": 1})

    ok(acme.app.post("/pauses", {"user": "ana", "mode": "private"}))
    assert call(ana, "recall", all=True)["scopes_left_out"] == {}


@pytest.mark.parametrize("scopes", ['["repo:a"]', "repo:a"])
def test_arguments_may_come_as_strings(ana, repositories, scopes):
    sent = {"always": "False", "replaces": "null", "coexists_with": "[]", "scope": "repo:a"}
    assert call(ana, "remember", text=MARKDOWN, **sent)["fact"]["always"] is False
    found = call(ana, "recall", all="true", limit="3", subject="null", scopes=scopes)
    assert [fact["text"] for fact in found["facts"]] == [MARKDOWN]


def test_a_string_that_is_no_such_value_is_still_a_mistake(ana):
    for name, value in [("limit", "few"), ("limit", "2.5"), ("all", "1"), ("scopes", "[" * 5000)]:
        assert mistake(ana, "recall", query="3", **{name: value}).startswith(f"{name}: Must be")


def test_the_version_that_has_batches_gets_them(ana):
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    replies = ok(send(ana, [PING, notice, PING | {"id": 2, "method": "unknown"}, 7]))
    codes = [(reply["id"], reply.get("error", {}).get("code")) for reply in replies]
    assert codes == [(1, None), (2, -32601), (None, -32600)]
    assert send(ana, [notice]).status_code == 202
    assert send(ana, [PING], **{"MCP-Protocol-Version": "2025-06-18"}).status_code == 400


def test_an_agent_key_writes_to_the_project_in_its_address(acme, repositories):
    reply = call(acme.agent_key(), "remember", "scope=repo:a", text=MARKDOWN)
    assert reply["fact"]["scope"] == "repo:a"


@pytest.mark.parametrize(
    ("query", "status"), [("scope=repo:a", 404), ("scope=nothing", 404), ("scop=repo:a", 400)]
)
def test_a_wrong_address_fails_at_once(acme, repositories, query, status):
    assert send(acme.token("outsider"), PING, query).status_code == status


@pytest.mark.parametrize(
    ("origin", "status"),
    [("http://testserver", 200), ("http://testserver:81", 403), ("null", 403)],
)
def test_only_our_own_origin_may_call(ana, origin, status):
    assert send(ana, PING, Origin=origin).status_code == status


def test_a_revoked_token_is_challenged(acme, ana):
    acme.app.delete(f"/credentials/{ana.actor.credential.pk}")
    response = send(ana, PING)
    assert response.status_code == 401
    assert 'error="invalid_token"' in response["WWW-Authenticate"]


def test_replies_are_not_stored_and_there_is_no_stream(ana):
    assert "no-store" in send(ana, PING)["Cache-Control"]
    assert send(ana, {"jsonrpc": "2.0", "method": "notifications/initialized"}).status_code == 202
    assert (
        Client().get("/mcp", headers={"Authorization": f"Bearer {ana.secret}"}).status_code == 405
    )
    assert send(ana, " " * 2**21).status_code == 413


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("{", -32700),
        ([], -32600),
        ([PING] * 21, -32600),
        (PING | {"id": None}, -32600),
        (PING | {"params": [1]}, -32600),
        (PING | {"method": "resources/list"}, -32601),
        (PING | {"method": "tools/call", "params": {"name": ["recall"]}}, -32602),
    ],
)
def test_a_malformed_message_gets_its_error_code(ana, message, code):
    assert send(ana, message).json()["error"]["code"] == code


@pytest.mark.parametrize("text", ["a\0b", "\ud800", 7, ["x"], "x" * 5000], ids=range(5))
def test_unusable_text_is_a_mistake_that_names_the_field(ana, text):
    assert mistake(ana, "remember", text=text).startswith("text: ")


@pytest.mark.parametrize(
    ("message", "headers", "code"),
    [
        (stateless("tools/list"), {"Mcp-Method": "tools/call"}, -32020),
        (stateless("tools/call", name="forget"), {"Mcp-Name": "recall"}, -32020),
        (stateless("tools/list"), {"MCP-Protocol-Version": "2025-11-25"}, -32020),
        (stateless("tools/list", "2099-01-01"), {"MCP-Protocol-Version": "2099-01-01"}, -32022),
        (PING | {"method": "tools/list"}, {}, -32602),
    ],
)
def test_headers_and_body_must_agree(ana, message, headers, code):
    sent = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": message["method"]} | headers
    response = send(ana, message, **sent)
    assert (response.status_code, response.json()["error"]["code"]) == (400, code)
