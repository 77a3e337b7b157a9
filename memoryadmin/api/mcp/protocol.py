"""JSON-RPC as MCP speaks it, in both its eras: with a handshake, and with `_meta` on each call."""

from collections.abc import Mapping
from enum import IntEnum
from importlib.metadata import version
from typing import Any

from memoryadmin.api.mcp import tools
from memoryadmin.api.mcp.tools import Connection

Json = dict[str, Any]

STATELESS_VERSION = "2026-07-28"
BATCH_VERSION = "2025-03-26"  # Also the version of a request that names none.
HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", BATCH_VERSION)
MAX_BATCH = 20  # A batch counts as one request towards the rate limit.
VERSIONS = (STATELESS_VERSION, *HANDSHAKE_VERSIONS)
META = "io.modelcontextprotocol/"
SERVER = {"name": "memoryadmin", "version": version("memoryadmin")}
OFFER = {"capabilities": {"tools": {}}, "instructions": tools.INSTRUCTIONS}
UNCACHED = {"cacheScope": "private", "ttlMs": 0}


class Code(IntEnum):
    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    HEADER_MISMATCH = -32020
    UNSUPPORTED_VERSION = -32022


class Malformed(Exception):
    """A message that gets a JSON-RPC error. A tool's own failure is a result instead."""

    def __init__(
        self, id: str | int | None, code: Code, message: str, *, status: int = 400, **more: Any
    ) -> None:
        super().__init__(message)
        self.status = status
        self.reply = error_reply(id, code, message, **more)


def error_reply(id: str | int | None, code: Code, message: str, **more: Any) -> Json:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message, **more}}


def answer(
    connection: Connection, body: Any, headers: Mapping[str, str]
) -> Json | list[Json] | None:
    """The reply to a message, or to a batch of them in the one version that has batches."""
    if not isinstance(body, list):
        return _answer_one(connection, body, headers)
    if headers.get("MCP-Protocol-Version", BATCH_VERSION) != BATCH_VERSION:
        raise Malformed(None, Code.INVALID_REQUEST, f"Only version {BATCH_VERSION} has batches.")
    if not 0 < len(body) <= MAX_BATCH:
        raise Malformed(None, Code.INVALID_REQUEST, f"A batch has 1 to {MAX_BATCH} messages.")
    replies = []
    for message in body:
        try:
            replies.append(_answer_one(connection, message, headers))
        except Malformed as error:
            replies.append(error.reply)
    return list(filter(None, replies))


def _answer_one(connection: Connection, message: Any, headers: Mapping[str, str]) -> Json | None:
    """The reply to one message. A notification gets none."""
    if not _is_request(message):
        raise Malformed(None, Code.INVALID_REQUEST, "Send one JSON-RPC 2.0 request.")
    if "id" not in message:
        return None
    id, method, params = message["id"], message["method"], message.get("params") or {}
    if _version(id, method, params, headers) == STATELESS_VERSION:
        result = _stateless(connection, id, method, params)
        result |= {"resultType": "complete", "_meta": {f"{META}serverInfo": SERVER}}
    else:
        result = _with_handshake(connection, id, method, params)
    return {"jsonrpc": "2.0", "id": id, "result": result}


def _is_request(message: Any) -> bool:
    return (
        isinstance(message, dict)
        and message.get("jsonrpc") == "2.0"
        and isinstance(message.get("method"), str)
        and type(message.get("id", 0)) in (int, str)
        and isinstance(message.get("params") or {}, dict)
    )


def _version(id: str | int, method: str, params: Json, headers: Mapping[str, str]) -> str:
    """The version that the request is in, once its headers and its body agree."""
    meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
    declared = meta.get(f"{META}protocolVersion")
    sent = headers.get("MCP-Protocol-Version", BATCH_VERSION)
    if declared is not None and declared != sent:
        raise Malformed(id, Code.HEADER_MISMATCH, "MCP-Protocol-Version differs from `_meta`.")
    if method == "initialize" and declared is None:
        return HANDSHAKE_VERSIONS[0]
    if sent not in VERSIONS:
        data = {"supported": VERSIONS, "requested": sent}
        raise Malformed(id, Code.UNSUPPORTED_VERSION, "Unsupported protocol version.", data=data)
    if sent == STATELESS_VERSION:
        if declared is None or f"{META}clientCapabilities" not in meta:
            raise Malformed(id, Code.INVALID_PARAMS, "`_meta` lacks the version or capabilities.")
        # A gateway may have allowed the call by these headers alone.
        if headers.get("Mcp-Method") != method:
            raise Malformed(id, Code.HEADER_MISMATCH, "Mcp-Method differs from `method`.")
        if method == "tools/call" and headers.get("Mcp-Name") != params.get("name"):
            raise Malformed(id, Code.HEADER_MISMATCH, "Mcp-Name differs from `name`.")
    return sent


def _stateless(connection: Connection, id: str | int, method: str, params: Json) -> Json:
    match method:
        case "server/discover":
            return {"supportedVersions": VERSIONS, **OFFER, **UNCACHED}
        case "tools/list":
            return {"tools": tools.described(connection), **UNCACHED}
        case "tools/call":
            return _call(connection, id, params)
    raise Malformed(id, Code.METHOD_NOT_FOUND, "This server offers only tools.", status=404)


def _with_handshake(connection: Connection, id: str | int, method: str, params: Json) -> Json:
    match method:
        case "initialize":
            wanted = params.get("protocolVersion")
            agreed = wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[0]
            return {"protocolVersion": agreed, "serverInfo": SERVER, **OFFER}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": tools.described(connection)}
        case "tools/call":
            return _call(connection, id, params)
    # To these clients, a 404 would mean that their session has ended.
    raise Malformed(id, Code.METHOD_NOT_FOUND, "This server offers only tools.", status=200)


def _call(connection: Connection, id: str | int, params: Json) -> Json:
    for tool in tools.TOOLS:
        if tool.name == params.get("name"):
            return tool.call(connection, params.get("arguments") or {})
    names = ", ".join(tool.name for tool in tools.TOOLS)
    raise Malformed(id, Code.INVALID_PARAMS, f"The tools are: {names}.", status=200)
