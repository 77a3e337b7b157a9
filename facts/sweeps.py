"""Finding every copy. A sweep names, store by store, the rows that one erasure reaches."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Agent, Note, Person, Scope, Tenant
from audit.vocabulary import Action
from conversations.models import Conversation, Step, Turn
from facts import tombstones
from facts.access.recalls import RECENT
from facts.models import Evidence, Fact, Proposal, ProposalStatus, Recall, Tombstone
from facts.reader import reader
from sentences.echoes import Echoes
from sentences.normalise import fold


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

    @property
    def versions(self) -> QuerySet[Any]:
        return Fact.history.filter(id__in=self.facts.values("pk"))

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
    tenant, scope = fact.tenant, fact.scope
    sweep = Sweep(tenant, Action.FACT_ERASED, fact.pk, scope.person, scope)
    sweep.others = set(fact.history.exclude(author=None).values_list("author", flat=True))
    sweep.facts = tenant.facts.filter(pk=fact.pk)
    sweep.proposals = _fixed(fact.proposals.all())
    sweep.notes = _notes_on(tenant, [fact.pk, *sweep.proposals.values_list("pk", flat=True)])
    imported = fact.history.filter(evidence=Evidence.IMPORTED)
    sweep.tombstones = [t for version in imported for t in tombstones.for_erased(scope, version)]
    return sweep


def of_fact(fact: Fact) -> Sweep:
    """The fact, the turn that it came from, and whatever repeats it or was written from it."""
    sweep, tenant, scope = of_retired_fact(fact), fact.tenant, fact.scope
    twins = [of_retired_fact(twin) for twin in _retired_twins(fact)]
    for store in ("facts", "proposals", "notes"):
        setattr(sweep, store, _fixed(*(getattr(part, store) for part in (sweep, *twins))))
    sweep.others.update(*(twin.others for twin in twins))
    wordings = [*sweep.versions, *sweep.proposals.filter(status=ProposalStatus.PENDING)]
    echoes = _echoes(wordings, rare_words=scope.is_personal)
    theirs = Q(person=scope.person) if scope.person else Q()
    gave = [Recall.gave(one.pk) & Q(created_at__gte=one.created_at) for one in sweep.facts]
    given = tenant.recalls.filter(theirs, Q(*gave, _connector=Q.OR))
    people = {scope.person_id} if scope.person else _people_around(scope, given) | sweep.others
    # An agent key's conversations and runs belong to no person.
    theirs = Q(person__in=people) if scope.person else Q(person__in=people) | Q(person=None)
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
    repeating = _repeating(conversations, echoes, "summary")
    sweep.summaries = _fixed(
        conversations.filter(Q(pk__in=held_it) | was_given(given)), repeating, sweep.states
    )

    sweep.readers = _fixed(conversations.filter(may_have_read(given)))
    nearby = Q(author__in=people) if scope.person else Q(scope=scope)
    pending = tenant.proposals.filter(nearby, status=ProposalStatus.PENDING)
    echoing = _repeating(pending, echoes, *Proposal.WORDS, "quote")
    sweep.proposals = _fixed(sweep.proposals, echoing)
    quoting = Fact.history.filter(author__in=people).exclude(id__in=sweep.facts).exclude(quote="")
    sweep.sources = _repeating(quoting, echoes, "quote")
    typed = tenant.notes.filter(event__subject__in=people)
    sweep.notes = _fixed(sweep.notes, _repeating(typed, echoes, "text"))

    recent = given.filter(created_at__gt=timezone.now() - RECENT)
    given_to = set(filter(None, recent.values_list("conversation_id", flat=True)))
    sweep.tombstones = [t for w in wordings for t in tombstones.for_erased(scope, w, given_to)]
    sweep.others |= set(sweep.summaries.exclude(person=None).values_list("person", flat=True))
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
    sweep.steps = tenant.steps.filter(run_id=key)
    from_it = Q(author=conversation.person, agent=conversation.agent_id, conversation_key=key)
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
    notes = person.tenant.notes
    named = re.compile(rf"(?<!\w){re.escape(person.external_id)}(?!\w)", re.IGNORECASE)
    mentions = notes.filter(text__icontains=person.external_id)
    naming = notes.filter(pk__in=[note.pk for note in mentions if named.search(note.text)])
    sweep.notes = _fixed(sweep.notes, notes.filter(event__subject=person.pk), naming)
    return sweep


def of_scope(scope: Scope) -> Sweep:
    """A shared scope, and for each of its facts all that erasing it alone would reach."""
    tenant = scope.tenant
    parts = [of_fact(fact) for fact in scope.facts.all()]
    sweep = Sweep(tenant, Action.SCOPE_ERASED, scope.pk, scope=scope)
    sweep.facts = scope.facts.all()
    sweep.proposals = scope.proposals.all()
    sweep.notes = tenant.notes.filter(event__scope=scope.pk)
    for store in ("sources", "summaries", "readers", "states", "turns", "steps", "notes"):
        setattr(sweep, store, _fixed(getattr(sweep, store), *(getattr(p, store) for p in parts)))
    sweep.others = set().union(*(part.others for part in parts))
    return sweep


def of_tenant(tenant: Tenant) -> Sweep:
    sweep = Sweep(tenant, Action.TENANT_ERASED, tenant.pk)
    for store in ("facts", "proposals", "conversations", "turns", "steps", "recalls", "notes"):
        setattr(sweep, store, getattr(tenant, store).all())
    sweep.summaries = sweep.states = sweep.conversations
    return sweep


def was_given(recalls: QuerySet[Recall]) -> Q:
    """The conversations that these recalls fed, or may have, where a recall named none."""
    fed = Q(pk__in=recalls.exclude(conversation_id=None).values("conversation_id"))
    unnamed = recalls.filter(conversation_id=None)
    since = Q(created_at__lte=OuterRef("active_at")) | Q(created_at__lte=OuterRef("summarised_at"))
    same_agent = unnamed.filter(since, agent=OuterRef("agent"))
    for_person = Exists(same_agent.filter(person=OuterRef("person")))
    for_nobody = Q(person=None) & Q(Exists(same_agent.filter(person=None)))
    return fed | Q(for_person) | for_nobody


def may_have_read(recalls: QuerySet[Recall]) -> Q:
    """The conversations whose agent may be writing a summary from a recall that named none."""
    same_agent = recalls.filter(conversation_id=None, agent=OuterRef("agent"))
    for_nobody = Q(person=None) & Q(Exists(same_agent.filter(person=None)))
    return Q(Exists(same_agent.filter(person=OuterRef("person")))) | for_nobody


def _retired_twins(fact: Fact) -> list[Fact]:
    """The same words, kept in the same scope at another time and now out of use."""
    others = fact.scope.facts.exclude(Fact.live()).exclude(pk=fact.pk)
    return [other for other in others if fold(str(other.words)) == fold(str(fact.words))]


def _people_around(scope: Scope, given: QuerySet[Recall]) -> set[UUID]:
    members = scope.grants.values_list("user", flat=True)
    return {*members, *given.exclude(person=None).values_list("person", flat=True)}


def _echoes(wordings: Iterable[Any], *, rare_words: bool) -> Echoes:
    texts = {text for w in wordings for text in (w.text, w.quote, *w.steps, *w.pitfalls) if text}
    encoder = reader().encoder
    return Echoes(texts, rare_words=rare_words, vocabulary=encoder.tokenizer if encoder else None)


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
