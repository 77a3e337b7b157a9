"""Finding by record. A sweep lists, store by store, the rows that one erasure removes.

Nothing here runs a model or changes a row, so a preview and an erasure find the same.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Agent, Note, Person, Scope, Tenant, by_age
from audit.vocabulary import Action
from conversations.models import Conversation, Step, Turn
from facts.access.recalls import RECENT
from facts.erasure import citations, removals, tombstones
from facts.erasure.exposure import Exposure, recalls_open_to
from facts.erasure.texts import Passage, Sought
from facts.models import (
    Evidence,
    Fact,
    FactType,
    Proposal,
    ProposalStatus,
    Recall,
    Removal,
    RemovalKind,
    Retirement,
    Tombstone,
)
from sentences.normalise import fold

# A recall is dated by its own host's clock, which may be this far from ours.
CLOCK_SLACK = timedelta(hours=1)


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
            setattr(self, store, rows.model._default_manager.filter(pk__in=ids | _ids(rows)))

    def merge(self, other: "Sweep") -> None:
        for name, value in vars(other).items():
            if isinstance(value, QuerySet):
                self.include(name, _ids(value))
            elif isinstance(value, list):
                getattr(self, name).extend(value)
        self.others |= other.others

    def cut(self, store: str) -> QuerySet[Any]:
        """The rows of a store that lose a passage, and are not removed whole."""
        rows = getattr(self, store)
        ids = {passage.row for passage in self.passages if passage.store == store}
        return rows.model._default_manager.filter(pk__in=ids - _ids(rows) if ids else ())

    def counts(self) -> dict[str, int]:
        quoting = _fixed(self.sources, self.quotes).exclude(id__in=self.facts.values("pk"))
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
        found = {scope for rows in stores for scope in rows.values_list("scope", flat=True)}
        return found | ({self.scope.pk} if self.scope else set())

    def copy(self) -> dict[str, list[dict[str, Any]]]:
        """Every row as it stands, for a legal hold to keep."""
        emptied = (self.summaries, self.states, self.cut("summaries"), self.cut("states"))
        stores: dict[str, QuerySet[Any]] = {
            "facts": self.facts,
            "versions": self.versions,
            "proposals": self.proposals,
            "sources": _fixed(self.sources, self.quotes),
            "conversations": _fixed(self.conversations, *emptied),
            "turns": _fixed(self.turns, self.cut("turns")),
            "trace_steps": _fixed(self.steps, self.cut("steps")),
            "recalls": self.recalls,
            "notes": self.notes,
        }
        copy = {name: list(rows.values()) for name, rows in stores.items()}
        for turn in copy["turns"]:
            del turn["vectors"]
        return copy


def of_facts(facts: Sequence[Fact]) -> Sweep:
    """The facts, the same words wherever else they are kept, and what the records tie to them."""
    whole, *parts = (
        _of_facts_in(scope, [fact for fact in facts if fact.scope == scope])
        for scope in dict.fromkeys(fact.scope for fact in facts)
    )
    for part in parts:
        whole.merge(part)
    return whole


def of_retired_fact(fact: Fact) -> Sweep:
    """The fact with its versions and proposals, and nothing that was said around it."""
    sweep = _of_entries(fact.scope, fact.pk, [fact.pk])
    if fact.retirement == Retirement.BY_PERSON:
        sweep.removals = [removals.of_stopped(fact)]
    return sweep


def of_proposal(proposal: Proposal) -> Sweep:
    scope = proposal.scope
    sweep = Sweep(proposal.tenant, Action.PROPOSAL_ERASED, proposal.pk, proposal.author, scope)
    sweep.proposals = proposal.tenant.proposals.filter(pk=proposal.pk)
    return sweep


def of_conversation(conversation: Conversation) -> Sweep:
    """Facts that came from it stay, without its name or words."""
    tenant, key = conversation.tenant, conversation.pk
    sweep = Sweep(tenant, Action.CONVERSATION_ERASED, key, conversation.person)
    sweep.conversations = sweep.summaries = sweep.states = tenant.conversations.filter(pk=key)
    sweep.turns = tenant.turns.filter(conversation=key)
    sweep.steps = tenant.steps.filter(
        person=conversation.person_id, agent=conversation.agent_id, run_id=key
    )
    from_it = Q(author=conversation.person_id, conversation_key=key)
    sweep.proposals = _fixed(tenant.proposals.filter(from_it))
    sweep.sources = _fixed(Fact.history.filter(from_it))
    return sweep


def of_memory(person: Person, agent: Agent | None) -> Sweep:
    """All that one agent, or every agent, keeps about a person."""
    sweep = _of_all_kept(person, agent)
    recent = sweep.recalls.filter(created_at__gte=timezone.now() - CLOCK_SLACK)
    sweep.exposures = [Exposure(person.tenant, recent.exclude(items=[]))]
    sweep.removals = [
        removals.of(fact.scope, fact, RemovalKind.CLEARED)
        for fact in sweep.facts.select_related("scope__person", "scope__tenant")
    ]
    return sweep


def of_person(person: Person) -> Sweep:
    """Their memory, and the reasons that staff typed about them or with their id."""
    sweep = _of_all_kept(person, None)
    sweep.action = Action.PERSON_ERASED
    notes = by_age(Note, person.tenant)
    named = re.compile(rf"(?<!\w){re.escape(person.external_id)}(?!\w)", re.IGNORECASE)
    mentions = notes.filter(text__icontains=person.external_id)
    naming = notes.filter(pk__in=[note.pk for note in mentions if named.search(note.text)])
    about_them = _fixed(notes.filter(event__subject=person.pk), naming)
    sweep.include("notes", _ids(erasable(about_them, person.tenant)))
    return sweep


def of_scope(scope: Scope) -> Sweep:
    """A shared scope, and for each of its facts all that erasing it alone would reach."""
    sweep = _of_entries(scope, scope.pk, list(scope.facts.values_list("pk", flat=True)))
    _add_recorded_copies(sweep, scope, Recall.gave(scope.pk), since=scope.created_at)
    sweep.action, sweep.proposals = Action.SCOPE_ERASED, scope.proposals.all()
    sweep.removals, sweep.tombstones = [], []  # Nothing can be written to it again.
    about_it = by_age(Note, scope.tenant).filter(event__scope=scope.pk)
    sweep.include("notes", _ids(erasable(about_it, scope.tenant)))
    return sweep


def of_tenant(tenant: Tenant) -> Sweep:
    sweep = Sweep(tenant, Action.TENANT_ERASED, tenant.pk)
    for store in ("facts", "proposals", "conversations", "turns", "steps", "recalls", "notes"):
        setattr(sweep, store, getattr(tenant, store).all())
    sweep.summaries = sweep.states = sweep.conversations
    return sweep


def add_passages(sweep: Sweep, passages: Iterable[Passage]) -> None:
    """Add what a search found. A fact, proposal, quote or note that holds a passage goes whole."""
    tenant, found = sweep.tenant, list(passages)
    sweep.passages += found
    sweep.others.update(passage.person for passage in found if passage.person)

    def rows_of(store: str) -> set[Any]:
        return {passage.row for passage in found if passage.store == store}

    for store in ("proposals", "quotes"):
        sweep.include(store, rows_of(store))
    # A proposal that says the same takes the turns cited for it, as a fact does.
    said = {(passage.row, passage.text) for passage in found}
    waiting = tenant.proposals.filter(pk__in=rows_of("proposals")).exclude(type=FactType.PROCEDURE)
    if same := [each for each in waiting if (each.pk, each.text) in said]:
        proposals = tenant.proposals.filter(pk__in=[each.pk for each in same])
        cited = citations.exchanges(tenant, tenant.facts.none(), proposals, same)
        sweep.include("turns", cited)
        sweep.include("summaries", cited.values())
    sweep.include("notes", _ids(erasable(tenant.notes.filter(pk__in=rows_of("notes")), tenant)))
    if twins := list(tenant.facts.filter(pk__in=rows_of("facts")).select_related("scope")):
        of_twins = of_facts(twins)
        of_twins.sought = []  # They say what has just been searched for.
        sweep.merge(of_twins)
    # A summary may tell what a turn said in any words.
    sweep.include("summaries", sweep.cut("turns").values_list("conversation", flat=True))
    runs = sweep.cut("steps").values_list("run_id", flat=True)
    sweep.tombstones += tombstones.for_runs(tenant, runs)


def erasable(notes: QuerySet[Note], tenant: Tenant) -> QuerySet[Note]:
    """A hold keeps its reason for as long as it is in force."""
    return notes.exclude(event__target__in=tenant.holds.filter(released_at=None).values("pk"))


def _of_all_kept(person: Person, agent: Agent | None) -> Sweep:
    tenant = person.tenant
    by_agent = Q(agent=agent) if agent else Q()
    scopes = person.scopes.filter(by_agent).select_related("person", "tenant")
    sweep = Sweep(tenant, Action.MEMORY_ERASED, person.pk, person)
    sweep.facts = tenant.facts.filter(scope__in=scopes)
    waiting = person.authored_proposals.filter(by_agent, status=ProposalStatus.PENDING)
    sweep.proposals = _fixed(tenant.proposals.filter(scope__in=scopes), waiting)
    authored = Fact.history.filter(by_agent, author=person)
    sweep.sources = _fixed(authored.exclude(id__in=sweep.facts.values("pk")))
    sweep.conversations = sweep.summaries = sweep.states = person.conversations.filter(by_agent)
    sweep.turns = tenant.turns.filter(conversation__in=sweep.conversations)
    sweep.steps = person.steps.filter(by_agent)
    sweep.recalls = person.recalls.filter(by_agent)
    sweep.notes = _notes_on(sweep)
    sweep.tombstones = tombstones.for_imports_into(scopes)
    return sweep


def _of_entries(scope: Scope, target: UUID, ids: list[UUID]) -> Sweep:
    """Facts with their versions and proposals, and the reasons that were typed about them."""
    tenant = scope.tenant
    sweep = Sweep(tenant, Action.FACT_ERASED, target, scope.person, scope)
    sweep.facts = tenant.facts.filter(pk__in=ids)
    sweep.others = set(filter(None, sweep.versions.values_list("author", flat=True)))
    sweep.proposals = _fixed(tenant.proposals.filter(fact__in=ids))
    sweep.notes = _notes_on(sweep)
    imported = sweep.versions.filter(evidence=Evidence.IMPORTED)
    sweep.tombstones = [t for version in imported for t in tombstones.for_erased(scope, version)]
    return sweep


def _of_facts_in(scope: Scope, facts: list[Fact]) -> Sweep:
    words = {fold(str(fact.words)) for fact in facts}
    nearby = Q(scope__in=scope.person.scopes.all()) if scope.person else Q(scope=scope)
    elsewhere = scope.tenant.facts.filter(nearby).exclude(Fact.live(), scope=scope)
    twins = [
        (pk, created_at)
        for pk, created_at, *its_words in elsewhere.values_list("pk", "created_at", *Fact.WORDS)
        if fold(str(its_words)) in words
    ]
    ids, times = zip(*((fact.pk, fact.created_at) for fact in facts), *twins, strict=True)
    sweep = _of_entries(scope, ids[0], list(ids))
    _add_recorded_copies(sweep, scope, Q(*map(Recall.gave, ids), _connector=Q.OR), since=min(times))
    return sweep


def _add_recorded_copies(sweep: Sweep, scope: Scope, gave_them: Q, *, since: datetime) -> None:
    """Add the turns cited for the facts, and the summaries of whatever held or was given them."""
    tenant, now = scope.tenant, timezone.now()
    wordings = [*sweep.versions, *sweep.proposals.filter(status=ProposalStatus.PENDING)]
    given = recalls_open_to(scope).filter(gave_them)
    exposure = Exposure(tenant, given.filter(created_at__gte=since - CLOCK_SLACK))
    sweep.exposures.append(exposure)
    sweep.latest_recalls.append(given.filter(created_at__gte=now - CLOCK_SLACK))
    people = {scope.person_id} if scope.person_id else _audience(scope, exposure) | sweep.others

    cited = citations.exchanges(tenant, sweep.facts, sweep.proposals, wordings)
    sweep.include("turns", cited)
    held_it = {*cited.values(), *(w.conversation_key for w in wordings if w.conversation_key)}
    if any(w.evidence == Evidence.IMPORTED for w in wordings):
        # No recall record comes with an import, so any conversation that did may have had it.
        arrivals = tenant.chain.events.filter(
            subject__in=people, action=Action.CONVERSATION_IMPORTED
        )
        held_it.update(filter(None, arrivals.values_list("target", flat=True)))
    sweep.include("summaries", held_it | exposure.fed)
    sweep.others.update(filter(None, sweep.summaries.values_list("person", flat=True)))

    remaining = _ids(Person.across_tenants.filter(pk__in=people | sweep.others))
    sweep.sought = [Sought.of(scope, wordings, remaining)]
    distinct = {removals.wording(w): w for w in wordings}
    sweep.removals = [removals.of(scope, w, RemovalKind.ERASED) for w in distinct.values()]
    given_to = [key for key, last in exposure.last_given.items() if last > now - RECENT]
    sweep.tombstones = [t for w in wordings for t in tombstones.for_erased(scope, w, given_to)]


def _audience(scope: Scope, exposure: Exposure) -> set[UUID]:
    return {*scope.grants.values_list("user", flat=True), *exposure.people}


def _notes_on(sweep: Sweep) -> QuerySet[Note]:
    targets = _ids(sweep.facts) | _ids(sweep.proposals)
    return _fixed(sweep.tenant.notes.filter(event__target__in=targets))


def _ids(rows: QuerySet[Any]) -> set[Any]:
    return set(rows.values_list("pk", flat=True))


def _fixed(*querysets: QuerySet[Any]) -> QuerySet[Any]:
    """The rows that match now, whatever the erasure goes on to change in them."""
    return querysets[0].model._default_manager.filter(pk__in=set().union(*map(_ids, querysets)))
