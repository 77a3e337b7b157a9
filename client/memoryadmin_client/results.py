"""The server's replies. Fields that a newer server adds are ignored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from datetime import date, datetime
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")

Mode = Literal["normal", "read_only", "off", "private"]
RequestKind = Literal["access", "correction", "restriction", "erasure"]
TurnRole = Literal["user", "assistant", "tool"]
Subject = Literal[
    "travel",
    "food",
    "work",
    "technology",
    "home",
    "family",
    "money",
    "shopping",
    "leisure",
    "wellbeing",
    "learning",
    "schedule",
    "replies",
    "identity",
]


@dataclass(frozen=True)
class Reason:
    code: str
    message: str
    field: str = ""
    belongs_in: str = ""


@dataclass(frozen=True)
class Brief:
    id: str
    text: str
    version: int


@dataclass(frozen=True)
class RecalledFact(Brief):
    type: str
    scope: str
    origin: str
    expires_at: datetime
    disputed: bool
    always: bool
    standing_order: bool
    subject: Subject | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Fact(RecalledFact):
    """A fact, or a procedure if it has steps."""

    topic: str
    evidence: str
    source: Mapping[str, Any] | None
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...]
    pinned: bool
    created_at: datetime
    confirmed_at: datetime


@dataclass(frozen=True)
class Version(Brief):
    at: datetime
    by: Literal["agent", "person", "server"]
    reason: str


@dataclass(frozen=True)
class Proposal(Brief):
    status: str
    question: str
    scope: str
    agent: str | None
    reasons: tuple[Reason, ...]
    fact_id: str | None
    quote: str
    lapses_at: datetime
    consent_categories: tuple[str, ...] = ()  # If there are any, approval needs `consent`.
    why: str = ""  # Why they are asked, in words for them.


@dataclass(frozen=True)
class Outcome:
    """What became of a write. It is true if the write took effect, and false if it did not."""

    outcome: Literal["stored", "updated", "unchanged", "retired", "rejected", "held", "refused"]
    reasons: tuple[Reason, ...] = ()
    fact: Fact | None = None
    previous: Brief | None = None
    proposal: Proposal | None = None
    conflicts: tuple[Brief, ...] = ()
    evicted: tuple[Brief, ...] = ()

    def __bool__(self) -> bool:
        return self.outcome not in ("held", "refused")


@dataclass(frozen=True)
class RecalledProcedure(Brief):
    scope: str
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...]


@dataclass(frozen=True)
class Recall:
    id: str | None
    facts: tuple[RecalledFact, ...]
    procedures: tuple[RecalledProcedure, ...]
    prompt: str
    reasons: tuple[Reason, ...]
    subjects_left_out: Mapping[Subject, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    messages: list[dict[str, str]]
    stable_messages: int
    tokens: int
    recall: Recall
    left_out: Mapping[str, Any]
    summary_due: bool
    revision: int | None = None  # The conversation's, for `put_summary` and `put_conversation`.


@dataclass(frozen=True)
class OpenScope:
    name: str
    kind: str
    writable: bool


@dataclass(frozen=True)
class AddedTurn:
    turn: int
    mode: Mode
    kept: bool
    redacted: bool
    summary_due: bool


@dataclass(frozen=True)
class Turn:
    turn: int
    role: TurnRole
    text: str
    created_at: datetime
    conversation: str | None = None  # Given by a search.


@dataclass(frozen=True)
class Summary:
    text: str
    through_turn: int


@dataclass(frozen=True)
class Conversation:
    id: str
    mode: Mode
    turn_count: int
    state: Mapping[str, Any]
    summary: Summary | None
    summary_due: bool
    revision: int


@dataclass(frozen=True)
class Step:
    id: str
    created_at: datetime
    kind: str
    tool: str
    text: str
    result: Mapping[str, Any]
    run: str | None = None  # Given by a search.


@dataclass(frozen=True)
class Agent:
    name: str
    memory: bool
    tools: Mapping[str, list[str]]
    extracts: bool
    stopped_at: datetime | None
    recall: Literal["relevant", "all"] = "relevant"


@dataclass(frozen=True)
class Key:
    id: str
    key: str = field(repr=False)


@dataclass(frozen=True)
class Token:
    id: str
    expires_at: datetime
    token: str = field(repr=False)


@dataclass(frozen=True)
class Pause:
    id: str
    mode: Mode
    agent: str | None
    until: datetime | None


@dataclass(frozen=True)
class Receipt:
    id: str
    action: str
    created_at: datetime
    counts: Mapping[str, int]
    held: bool
    scrubbed_at: datetime | None
    progress: int = 100  # Below 100, a search for copies goes on in the background.


@dataclass(frozen=True)
class Event:
    sequence: int
    at: datetime
    action: str
    via: str
    person: str | None
    agent: str | None
    subject: str | None
    scope: str | None
    target: str | None
    version: int | None
    reason: str
    details: Mapping[str, Any]
    hash: str


@dataclass(frozen=True)
class HistoryEntry(Event):
    """An event with its names. The words are given only `with_text`."""

    person_name: str | None
    agent_name: str | None
    subject_name: str | None
    scope_name: str | None
    text: str | None
    previous_text: str | None
    note: str | None


@dataclass(frozen=True)
class Person:
    id: str
    user: str
    name: str
    state: Literal["active", "deactivated"]
    paused: bool
    restricted: bool
    created_at: datetime
    role: str | None = None  # Given in a list of a scope's members.


@dataclass(frozen=True)
class Consent:
    category: str
    fact_id: str
    via: str
    created_at: datetime


@dataclass(frozen=True)
class MemberCounts:
    added: int
    changed: int
    removed: int


@dataclass(frozen=True)
class QueuedProposal:
    id: str
    version: int
    scope: str
    agent: str | None
    lapses_at: datetime
    deciders: tuple[str, ...]


@dataclass(frozen=True)
class PersonRequest:
    id: str
    user: str | None
    kind: RequestKind
    reference: str
    state: Literal["open", "closed"]
    outcome: str
    received_on: date
    due_on: date
    closed_at: datetime | None
    user_was_known: bool


@dataclass(frozen=True)
class RequestStep:
    at: datetime
    action: str
    code: str
    via: str
    details: Mapping[str, Any]
    note: str


@dataclass(frozen=True)
class RequestReceipt:
    request: PersonRequest
    steps: tuple[RequestStep, ...]
    erasures: tuple[Receipt, ...]


@dataclass(frozen=True)
class NamingFact:
    id: str
    scope: str
    text: str
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...]


@dataclass(frozen=True)
class Hold:
    id: str
    user: str | None
    scope: str | None
    reason: str | None
    created_at: datetime
    released_at: datetime | None


@dataclass(frozen=True)
class Export:
    id: str
    status: Literal["waiting", "writing", "ready", "expired", "erased", "removed", "failed"]
    format: str
    with_text: bool
    done: int
    total: int | None
    size: int | None
    created_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True)
class Webhook:
    id: str
    url: str
    actions: tuple[str, ...]
    position: int
    delivered_at: datetime | None
    failures: int
    trouble: str
    secret: str | None = field(default=None, repr=False)  # Given once, when it is added.


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    user_claim: str
    audience: str
    admits_new_people: bool


@dataclass(frozen=True)
class NewTenant:
    tenant: str
    app_key: str = field(repr=False)
    admin_invite_url: str = field(repr=False)


def parse(kind: type[T], data: Any) -> T:
    return cast(T, _parsed(kind, data))


_hints = cache(get_type_hints)


def _parsed(kind: Any, data: Any) -> Any:
    if data is None:
        return None
    if isinstance(kind, UnionType):
        return _parsed(get_args(kind)[0], data)
    if get_origin(kind) is tuple:
        return tuple(_parsed(get_args(kind)[0], item) for item in data)
    if kind in (date, datetime):
        return kind.fromisoformat(data)
    if isinstance(kind, type) and is_dataclass(kind):
        given = _hints(kind).items()
        return kind(**{name: _parsed(hint, data[name]) for name, hint in given if name in data})
    return data
