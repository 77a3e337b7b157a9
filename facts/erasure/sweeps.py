"""Finding every copy. A sweep names, store by store, the rows that one erasure reaches."""

import json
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
from facts.erasure import tombstones
from facts.erasure.exposure import Exposure, belonging_to, recalls_open_to
from facts.models import Evidence, Fact, Proposal, ProposalStatus, Recall, Tombstone
from facts.reader import reader
from sentences.echoes import Echoes
from sentences.normalise import fold

SLOWEST_RECORDING = timedelta(minutes=1)  # From a recall's time to its commit, on any host's clock.


@dataclass
class Sweep:
    tenant: Tenant
    action: Action
    target: UUID
    person: Person | None = None  # Whose receipt it is.
    scope: Scope | None = None
    others: set[UUID] = field(default_factory=set)  # Other people whose rows it reaches.

    facts: QuerySet[Fact] = field(default_factory=Fact.across_tenants.none)
    proposals: QuerySet[Proposal] = field(default_factory=Proposal.across_tenants.none)
    sources: QuerySet[Any] = field(default_factory=Fact.history.none)  # Versions that lose theirs.
    conversations: QuerySet[Conversation] = field(default_factory=Conversation.across_tenants.none)
    summaries: QuerySet[Conversation] = field(default_factory=Conversation.across_tenants.none)
    readers: QuerySet[Conversation] = field(default_factory=Conversation.across_tenants.none)
    states: QuerySet[Conversation] = field(default_factory=Conversation.across_tenants.none)
    turns: QuerySet[Turn] = field(default_factory=Turn.across_tenants.none)
    steps: QuerySet[Step] = field(default_factory=Step.across_tenants.none)
    recalls: QuerySet[Recall] = field(default_factory=Recall.across_tenants.none)
    notes: QuerySet[Note] = field(default_factory=Note.across_tenants.none)
    tombstones: list[Tombstone] = field(default_factory=list)
    latest_recalls: list[QuerySet[Recall]] = field(default_factory=list)  # Read when it is done.

    @property
    def versions(self) -> QuerySet[Any]:
        return Fact.history.filter(id__in=self.facts.values("pk"))

    def include(self, store: str, ids: Iterable[Any]) -> None:
        rows = getattr(self, store)
        setattr(self, store, _fixed(rows, rows.model._default_manager.filter(pk__in=ids)))

    def include_late_readers(self) -> None:
        """Recalls take no lock, so more may have been given the facts since the sweep looked."""
        for recalls in self.latest_recalls:
            late = Exposure(self.tenant, recalls)
            self.include("readers", late.fed | late.readers)

    def counts(self) -> dict[str, int]:
        return {
            "facts": self.facts.count(),
            "versions": self.versions.count(),
            "vectors": self.facts.filter(index__isnull=False).count(),
            "proposals": self.proposals.count(),
            "quotes": self.sources.exclude(quote="").count()
            + self.versions.exclude(quote="").count(),
            "conversations": self.conversations.exclude(name="").count(),
            "turns": self.turns.count(),
            "summaries": self.summaries.exclude(summary="").count(),
            "task_states": self.states.exclude(state={}).count(),
            "trace_steps": self.steps.count(),
            "recalls": self.recalls.count(),
            "notes": self.notes.count(),
        }

    def copy(self) -> dict[str, list[dict[str, Any]]]:
        """What a legal hold keeps."""
        conversations = _fixed(self.conversations, self.summaries, self.states)
        stores: dict[str, QuerySet[Any]] = {
            "facts": self.facts,
            "versions": self.versions,
            "proposals": self.proposals,
            "sources": self.sources,
            "conversations": conversations,
            "turns": self.turns,
            "trace_steps": self.steps,
            "recalls": self.recalls,
            "notes": self.notes,
        }
        return {name: list(rows.values()) for name, rows in stores.items()}


def of_retired_fact(fact: Fact) -> Sweep:
    """The fact with its versions and proposals, and nothing that was said around it."""
    return _of_entries(fact.scope, fact.pk, [fact.pk])


def of_facts(facts: Sequence[Fact]) -> Sweep:
    """The facts, the turns that they came from, and what repeats them or was written from them."""
    whole, *parts = (
        _of_facts_in(scope, [fact for fact in facts if fact.scope == scope])
        for scope in dict.fromkeys(fact.scope for fact in facts)
    )
    for part in parts:
        whole.others |= part.others
        whole.tombstones += part.tombstones
        whole.latest_recalls += part.latest_recalls
        for store, rows in vars(part).items():
            if isinstance(rows, QuerySet):
                whole.include(store, rows.values_list("pk", flat=True))
    return whole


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
    targets = [
        *sweep.facts.values_list("pk", flat=True),
        *sweep.proposals.values_list("pk", flat=True),
    ]
    sweep.notes = _notes_on(tenant, targets)
    sweep.tombstones = _import_tombstones(scopes)
    return sweep


def of_person(person: Person) -> Sweep:
    sweep = of_memory(person, None)
    sweep.action = Action.PERSON_ERASED
    notes = by_age(Note, person.tenant)
    named = re.compile(rf"(?<!\w){re.escape(person.external_id)}(?!\w)", re.IGNORECASE)
    mentions = notes.filter(text__icontains=person.external_id)
    naming = notes.filter(pk__in=[note.pk for note in mentions if named.search(note.text)])
    sweep.notes = _fixed(sweep.notes, notes.filter(event__subject=person.pk), naming)
    return sweep


def of_scope(scope: Scope) -> Sweep:
    """A shared scope, and for each of its facts all that erasing it alone would reach."""
    sweep = _of_entries(scope, scope.pk, list(scope.facts.values_list("pk", flat=True)))
    _add_copies(sweep, scope, Recall.gave(scope.pk), since=scope.created_at)
    sweep.action, sweep.tombstones = Action.SCOPE_ERASED, _run_tombstones(sweep)
    sweep.proposals = scope.proposals.all()
    sweep.notes = _fixed(sweep.notes, by_age(Note, scope.tenant).filter(event__scope=scope.pk))
    return sweep


def of_tenant(tenant: Tenant) -> Sweep:
    sweep = Sweep(tenant, Action.TENANT_ERASED, tenant.pk)
    for store in ("facts", "proposals", "conversations", "turns", "steps", "recalls", "notes"):
        setattr(sweep, store, getattr(tenant, store).all())
    sweep.summaries = sweep.states = sweep.conversations
    return sweep


def erased_run(tenant: Tenant, run_id: UUID) -> str:
    """The digest that marks a run whose steps an erasure reached, so that no import refills it."""
    return tenant.keyed_hash("erased run", run_id)


def _run_tombstones(sweep: Sweep) -> list[Tombstone]:
    tenant = sweep.tenant
    expires_at = timezone.now() + timedelta(days=tenant.policy.trace_days)
    return [
        Tombstone(tenant=tenant, digest=erased_run(tenant, run_id), expires_at=expires_at)
        for run_id in set(sweep.steps.values_list("run_id", flat=True))
    ]


def _of_entries(scope: Scope, target: UUID, ids: list[UUID]) -> Sweep:
    tenant = scope.tenant
    sweep = Sweep(tenant, Action.FACT_ERASED, target, scope.person, scope)
    sweep.facts = tenant.facts.filter(pk__in=ids)
    sweep.others = set(filter(None, sweep.versions.values_list("author", flat=True)))
    sweep.proposals = _fixed(tenant.proposals.filter(fact__in=ids))
    sweep.notes = _notes_on(tenant, [*ids, *sweep.proposals.values_list("pk", flat=True)])
    imported = sweep.versions.filter(evidence=Evidence.IMPORTED)
    sweep.tombstones = [t for version in imported for t in tombstones.for_erased(scope, version)]
    return sweep


def _of_facts_in(scope: Scope, facts: list[Fact]) -> Sweep:
    # The same words, kept in the same scope at another time and now out of use, go with them.
    words = {fold(str(fact.words)) for fact in facts}
    twins = [old for old in scope.facts.exclude(Fact.live()) if fold(str(old.words)) in words]
    ids = [fact.pk for fact in (*facts, *twins)]
    sweep = _of_entries(scope, ids[0], ids)
    since = min(fact.created_at for fact in (*facts, *twins))
    _add_copies(sweep, scope, Q(*map(Recall.gave, ids), _connector=Q.OR), since=since)
    return sweep


def _add_copies(sweep: Sweep, scope: Scope, gave_them: Q, *, since: datetime) -> None:
    """Add what repeats the sweep's facts, among the rows of those who may have seen them."""
    tenant = scope.tenant
    wordings = [*sweep.versions, *sweep.proposals.filter(status=ProposalStatus.PENDING)]
    echoes = _echoes(wordings, rare_words=scope.is_personal)
    given = recalls_open_to(scope).filter(gave_them)
    sweep.latest_recalls.append(given.filter(created_at__gte=timezone.now() - SLOWEST_RECORDING))
    exposure = Exposure(tenant, given.filter(created_at__gte=since))
    if scope.person_id:
        people = {scope.person_id}
    else:
        people = {*scope.grants.values_list("user", flat=True), *exposure.people, *sweep.others}
    theirs = belonging_to(people, and_jobs_of=None if scope.is_personal else tenant)
    conversations = tenant.conversations.filter(theirs)

    cited = {(w.conversation_key, w.turn) for w in wordings if w.conversation_key}
    turns = [
        turn
        for turn in tenant.turns.filter(conversation__in=conversations).iterator()
        if (turn.conversation_id, turn.number) in cited or echoes.found_in(turn.text)
    ]
    sweep.turns = tenant.turns.filter(pk__in=[turn.pk for turn in turns])
    sweep.steps = _repeating(tenant.steps.filter(theirs), echoes, "text", "tool", "run")
    sweep.states = _repeating(conversations, echoes, "state")
    held_it = {turn.conversation_id for turn in turns} | {key for key, _ in cited}
    if any(w.evidence == Evidence.IMPORTED for w in wordings):
        # No recall record comes with an import, so any conversation that did may have had it.
        arrivals = tenant.chain.events.filter(
            subject__in=people, action=Action.CONVERSATION_IMPORTED
        )
        held_it.update(filter(None, arrivals.values_list("target", flat=True)))
    sweep.summaries = _fixed(
        tenant.conversations.filter(pk__in=held_it | exposure.fed),
        _repeating(conversations, echoes, "summary"),
        sweep.states,
    )
    sweep.readers = tenant.conversations.filter(pk__in=exposure.readers)

    nearby = Q(author__in=people) if scope.person else Q(scope=scope)
    pending = tenant.proposals.filter(nearby, status=ProposalStatus.PENDING)
    echoing = _repeating(pending, echoes, *Proposal.WORDS, "quote")
    sweep.proposals = _fixed(sweep.proposals, echoing)
    quoting = Fact.history.filter(author__in=people).exclude(id__in=sweep.facts).exclude(quote="")
    sweep.sources = _repeating(quoting, echoes, "quote")
    typed = tenant.notes.filter(event__subject__in=people)
    sweep.notes = _fixed(sweep.notes, _repeating(typed, echoes, "text"))

    recently = timezone.now() - RECENT
    given_to = [key for key, last in exposure.last_given.items() if last > recently]
    sweep.tombstones = [t for w in wordings for t in tombstones.for_erased(scope, w, given_to)]
    sweep.tombstones += _run_tombstones(sweep)
    sweep.others.update(filter(None, sweep.summaries.values_list("person", flat=True)))


def _echoes(wordings: Iterable[Any], *, rare_words: bool) -> Echoes:
    texts = {text for w in wordings for text in (w.text, w.quote, *w.steps, *w.pitfalls) if text}
    models = reader().models
    return Echoes(
        texts,
        rare_words=rare_words,
        vocabulary=models.english_vocabulary._tokenizer if models else None,
    )


def _repeating(rows: QuerySet[Any], echoes: Echoes, *columns: str) -> QuerySet[Any]:
    found = [
        pk
        for pk, *values in rows.values_list("pk", *columns).iterator()
        if any(echoes.found_in(_as_text(value)) for value in values if value)
    ]
    return rows.model._default_manager.filter(pk__in=found)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fixed(*querysets: QuerySet[Any]) -> QuerySet[Any]:
    """The rows that match now, whatever the erasure goes on to change in them."""
    ids = {pk for rows in querysets for pk in rows.values_list("pk", flat=True)}
    return querysets[0].model._default_manager.filter(pk__in=ids)


def _notes_on(tenant: Tenant, targets: Iterable[UUID]) -> QuerySet[Note]:
    return _fixed(tenant.notes.filter(event__target__in=list(targets)))


def _import_tombstones(scopes: QuerySet[Scope]) -> list[Tombstone]:
    by_id = scopes.in_bulk()
    imported = Q(evidence=Evidence.IMPORTED)
    kept = Fact.across_tenants.filter(scope__in=by_id).values("pk")
    versions = Fact.history.filter(imported, id__in=kept)
    waiting = Proposal.across_tenants.filter(imported, Proposal.waiting(), scope__in=by_id)
    return [t for w in (*versions, *waiting) for t in tombstones.for_erased(by_id[w.scope_id], w)]
