"""A `Draft` is what a caller asks to have remembered. An `Outcome` is what became of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from accounts.models import Agent
from facts.models import Content, Fact, FactType, Origin, Proposal
from facts.reasons import Reason

Columns = dict[str, Any]  # A fact's, by name. Ids and times may be written as text.


@dataclass(frozen=True)
class Source:
    conversation: str = ""
    turn: int | None = None
    run: str = ""
    tool: str = ""
    field: str = ""
    quote: str = ""


@dataclass(frozen=True)
class Past:
    """What an imported fact brings besides its words. A proposal stores it as JSON."""

    keeping: Columns  # Its dates and flags, such as `expires_at` and `pinned`.
    versions: Sequence[Columns] = ()  # Each also has `change`, `changed_at` and `changed_by`.
    was_approved: bool = False  # A seal proves that its person wrote or approved it.


@dataclass(frozen=True)
class Draft:
    """A fact or procedure as its writer wants it. None keeps what a replaced fact has."""

    text: str
    origin: Origin = Origin.STATED
    source: Source = Source()
    type: FactType | None = None
    scope: str | None = None
    agent: Agent | None = None  # Whose memory, when a person adds to their own.
    topic: str | None = None
    replaces: UUID | None = None
    version: int | None = None  # Of the replaced fact, as the writer saw it.
    coexists_with: tuple[UUID, ...] = ()
    always: bool | None = None
    standing_order: bool | None = None
    expires_at: datetime | None = None
    steps: tuple[str, ...] = ()
    pitfalls: tuple[str, ...] = ()
    said_at: datetime | None = None  # For imports, whose facts were said long ago.
    is_from_download: bool = False  # Then `said_at` is when the person spoke, not a file's guess.
    may_be_pasted: bool = False  # Then its turn cannot show that the words are the person's.
    past: Past | None = None
    consented: tuple[str, ...] = ()  # Categories that its person was asked about, and agreed to.
    credit: Columns | None = None  # Provenance, where the words are not the writer's own.

    @classmethod
    def changing(cls, fact: Fact) -> "Draft":
        """The fact as it stands, ready for `dataclasses.replace`."""
        return cls(
            text=fact.text,
            steps=tuple(fact.steps),
            pitfalls=tuple(fact.pitfalls),
            type=FactType(fact.type),
            always=fact.always,
            standing_order=fact.standing_order,
            replaces=fact.pk,
            version=fact.version,
        )

    @classmethod
    def proposed(cls, proposal: Proposal) -> "Draft":
        return cls(
            text=proposal.text,
            steps=tuple(proposal.steps),
            pitfalls=tuple(proposal.pitfalls),
            origin=Origin(proposal.origin),
            source=Source(**{name: getattr(proposal, name) for name in Content.SOURCE}),
            type=FactType(proposal.type),
            scope=proposal.scope.name,
            agent=proposal.scope.agent,
            topic=proposal.topic,
            replaces=proposal.fact_id,
            coexists_with=tuple(map(UUID, proposal.coexists_with)),
            always=proposal.always,
            standing_order=proposal.standing_order,
            expires_at=proposal.expires_at,
            said_at=proposal.said_at,
            past=Past(**proposal.past) if proposal.past else None,
        )


class Result(StrEnum):
    STORED = "stored"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    HELD = "held"
    REFUSED = "refused"


@dataclass(frozen=True)
class Previous:
    """A fact as it was before an update."""

    id: UUID
    text: str
    version: int
    was_live: bool = True


@dataclass(frozen=True)
class Outcome:
    result: Result
    reasons: tuple[Reason, ...] = ()
    fact: Fact | None = None
    previous: Previous | None = None
    proposal: Proposal | None = None
    conflicts: tuple[Fact, ...] = ()
    evicted: tuple[Fact, ...] = ()
    is_shortened: bool = False  # The expiry that was asked for lay past the policy's longest.
