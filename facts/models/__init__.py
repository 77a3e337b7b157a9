from facts.models.consents import Consent
from facts.models.content import Content, Evidence, FactType, Origin
from facts.models.digests import Digest
from facts.models.erasures import (
    CitedTurn,
    Erasure,
    HeldPart,
    Removal,
    RemovalKind,
    Search,
    Tombstone,
    Unfinished,
)
from facts.models.facts import Dispute, Fact, FactIndex, Retirement
from facts.models.proposals import Proposal, ProposalStatus
from facts.models.recalls import Recall
from facts.models.upkeep import SteadyClock

__all__ = [
    "CitedTurn",
    "Consent",
    "Content",
    "Digest",
    "Dispute",
    "Erasure",
    "Evidence",
    "Fact",
    "FactIndex",
    "FactType",
    "HeldPart",
    "Origin",
    "Proposal",
    "ProposalStatus",
    "Recall",
    "Removal",
    "RemovalKind",
    "Retirement",
    "Search",
    "SteadyClock",
    "Tombstone",
    "Unfinished",
]
