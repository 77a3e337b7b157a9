"""The optional fields of requests, under the names that the API gives them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict

from memoryadmin_client.messages import Messages
from memoryadmin_client.results import Mode, Subject

Role = Literal["reader", "writer", "reviewer", "manager"]


class Source(TypedDict, total=False):
    """`conversation` and `turn`, or `run`, or `tool` and `field`."""

    conversation: str
    turn: int
    run: str
    tool: str
    field: str
    quote: str


class WriteOptions(TypedDict, total=False):
    origin: Literal["stated", "confirmed", "verified", "inferred"]
    source: Source
    scope: str
    topic: str
    replaces: str
    expires_at: datetime


class FactOptions(WriteOptions, total=False):
    type: Literal["profile", "project", "episodic"]
    coexists_with: Sequence[str]
    always: bool
    standing_order: bool


class RecallOptions(TypedDict, total=False):
    history: Messages
    subject: Subject
    task: str
    tools: Sequence[str]
    scopes: Sequence[str]
    conversation: str
    run: str
    limit: int
    token_budget: int
    all: bool


class Document(TypedDict):
    text: str
    title: NotRequired[str]


class ContextOptions(RecallOptions, total=False):
    system: str
    documents: Sequence[Document]
    live_state: Mapping[str, Any]


class TokenOptions(TypedDict, total=False):
    mode: Mode
    scopes: Sequence[str]
    autonomous: bool


class AgentOptions(TypedDict, total=False):
    memory: bool
    tools: Mapping[str, Sequence[str]]
    extracts: bool
    recall: Literal["relevant", "all"]


class ScopeOptions(TypedDict, total=False):
    trusts_agents: bool
    allows_self_approval: bool


class ProviderOptions(TypedDict, total=False):
    client_secret: str
    user_claim: str
    audience: str
    admits_new_people: bool


class ErasureOptions(TypedDict, total=False):
    fact: str
    agent: str
    conversation: str
    preview: bool


class HistoryOptions(TypedDict, total=False):
    with_text: bool
    user: str
    agent: str
    scope: str
    fact: str
    action: str
    start: datetime
    end: datetime


class ExportOptions(HistoryOptions, total=False):
    format: Literal["jsonl", "csv"]
