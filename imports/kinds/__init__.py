"""Each kind of row: what it may hold, and how it is kept."""

from imports.fields import Fields
from imports.kinds import downloaded_facts, people, plain_facts, proposals, sessions
from imports.kinds.entry import Entry
from oversight.models.imports import RowKind

_ENTRIES: dict[int, type[Entry]] = {
    RowKind.PAUSE: people.PauseEntry,
    RowKind.NAME: people.NameEntry,
    RowKind.CONVERSATION: sessions.ConversationEntry,
    RowKind.RUN: sessions.RunEntry,
    RowKind.FACT: plain_facts.FactEntry,
    RowKind.PERSONAL_FACT: downloaded_facts.PersonalFactEntry,
    RowKind.SHARED_FACT: downloaded_facts.SharedFactEntry,
    RowKind.PROPOSAL: proposals.ProposalEntry,
}


def entry_of(kind: int, fields: Fields) -> Entry:
    return _ENTRIES[kind](fields)
