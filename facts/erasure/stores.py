"""A sweep: the rows that one erasure removes from each store, to be counted, copied or deleted."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import Note, Person, Scope, Tenant
from audit.vocabulary import Action
from conversations.models import Conversation, Step, Turn
from facts.erasure.exposure import Exposure
from facts.erasure.texts import Passage, Sought
from facts.models import (
    Fact,
    Proposal,
    Recall,
    Removal,
    Tombstone,
)


@dataclass
class Sweep:
    tenant: Tenant
    action: Action
    target: UUID
    person: Person | None = None  # Whose receipt it is.
    scope: Scope | None = None
    others: set[UUID] = field(default_factory=set)  # Other people whose rows it reaches.

    # Deleted.
    facts: QuerySet[Fact] = field(default_factory=Fact.across_tenants.none)
    proposals: QuerySet[Proposal] = field(default_factory=Proposal.across_tenants.none)
    turns: QuerySet[Turn] = field(default_factory=Turn.across_tenants.none)
    steps: QuerySet[Step] = field(default_factory=Step.across_tenants.none)
    recalls: QuerySet[Recall] = field(default_factory=Recall.across_tenants.none)
    notes: QuerySet[Note] = field(default_factory=Note.across_tenants.none)
    # Kept, without their source, quote, name, summary or state.
    sources: QuerySet[Any] = field(default_factory=Fact.history.none)
    quotes: QuerySet[Any] = field(default_factory=Fact.history.none)
    conversations: QuerySet[Conversation] = field(default_factory=Conversation.across_tenants.none)
    summaries: QuerySet[Conversation] = field(default_factory=Conversation.across_tenants.none)
    states: QuerySet[Conversation] = field(default_factory=Conversation.across_tenants.none)
    # What a search has found. A turn, step, summary or state loses just these.
    passages: list[Passage] = field(default_factory=list)

    # Who may be writing it down again at this moment, as their recalls tell.
    exposures: list[Exposure] = field(default_factory=list)
    latest_recalls: list[QuerySet[Recall]] = field(default_factory=list)  # Read again at the end.
    # What it leaves behind.
    sought: list[Sought] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    tombstones: list[Tombstone] = field(default_factory=list)

    @property
    def versions(self) -> QuerySet[Any]:
        return Fact.history.filter(id__in=self.facts.values("pk"))

    def include(self, store: str, ids: Iterable[Any]) -> None:
        rows = getattr(self, store)
        if ids := set(ids):
            setattr(self, store, rows.model._default_manager.filter(pk__in=ids | ids_of(rows)))

    def merge(self, other: "Sweep") -> None:
        for name, value in vars(other).items():
            if isinstance(value, QuerySet):
                self.include(name, ids_of(value))
            elif isinstance(value, list):
                getattr(self, name).extend(value)
        self.others |= other.others

    def cut(self, store: str) -> QuerySet[Any]:
        """The rows of a store that lose a passage, and are not removed whole."""
        rows = getattr(self, store)
        ids = {passage.row for passage in self.passages if passage.store == store}
        return rows.model._default_manager.filter(pk__in=ids - ids_of(rows) if ids else ())

    def counts(self) -> dict[str, int]:
        quoting = fixed(self.sources, self.quotes).exclude(id__in=self.facts.values("pk"))
        return {
            "facts": self.facts.count(),
            "versions": self.versions.count(),
            "vectors": self.facts.filter(index__isnull=False).count(),
            "proposals": self.proposals.count(),
            "quotes": quoting.exclude(quote="").count() + self.versions.exclude(quote="").count(),
            "conversations": self.conversations.exclude(name="").count(),
            "turns": self.turns.count() + self.cut("turns").count(),
            "summaries": self.summaries.exclude(summary="").count() + self.cut("summaries").count(),
            "task_states": self.states.exclude(state={}).count() + self.cut("states").count(),
            "trace_steps": self.steps.count() + self.cut("steps").count(),
            "recalls": self.recalls.count(),
            "notes": self.notes.count(),
        }

    def scope_ids(self) -> set[UUID]:
        """The scopes that lose a fact, a proposal or a quotation."""
        stores = (self.facts, self.proposals, self.sources, self.quotes)
        scopes = (rows.order_by().values_list("scope", flat=True).distinct() for rows in stores)
        found = set().union(*scopes)
        return found | ({self.scope.pk} if self.scope else set())

    def copy(self) -> dict[str, list[dict[str, Any]]]:
        """Every row as it stands, for a legal hold to keep."""
        emptied = (self.summaries, self.states, self.cut("summaries"), self.cut("states"))
        stores: dict[str, QuerySet[Any]] = {
            "facts": self.facts,
            "versions": self.versions,
            "proposals": self.proposals,
            "sources": fixed(self.sources, self.quotes),
            "conversations": fixed(self.conversations, *emptied),
            "turns": fixed(self.turns, self.cut("turns")),
            "trace_steps": fixed(self.steps, self.cut("steps")),
            "recalls": self.recalls,
            "notes": self.notes,
        }
        copy = {name: list(rows.values()) for name, rows in stores.items()}
        for turn in copy["turns"]:
            del turn["vectors"]
        return copy


def ids_of(rows: QuerySet[Any]) -> set[Any]:
    return set(rows.values_list("pk", flat=True))


def fixed(*querysets: QuerySet[Any]) -> QuerySet[Any]:
    """The rows that match now, whatever the erasure goes on to change in them."""
    return querysets[0].model._default_manager.filter(pk__in=set().union(*map(ids_of, querysets)))
