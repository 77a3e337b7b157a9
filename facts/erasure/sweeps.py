"""Finding by record: for each thing that can be erased, the sweep of rows that go with it.

Nothing here runs a model or changes a row, so a preview and an erasure find the same.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Agent, Note, Person, Scope, Tenant, by_age
from audit.vocabulary import Action
from conversations.models import Conversation
from facts.access.recalls import RECENT
from facts.erasure import citations, removals, tombstones
from facts.erasure.exposure import Exposure, recalls_open_to
from facts.erasure.stores import Sweep, fixed, ids_of
from facts.erasure.texts import Passage, Sought
from facts.models import (
    Evidence,
    Fact,
    FactType,
    Proposal,
    ProposalStatus,
    Recall,
    RemovalKind,
    Retirement,
)
from sentences.normalise import fold

# A recall is dated by its own host's clock, which may be this far from ours.
CLOCK_SLACK = timedelta(hours=1)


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
    imported = sweep.versions.filter(evidence=Evidence.IMPORTED)
    sweep.tombstones = [t for each in imported for t in tombstones.for_erased(fact.scope, each)]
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
    sweep.proposals = fixed(tenant.proposals.filter(from_it))
    sweep.sources = fixed(Fact.history.filter(from_it))
    return sweep


def of_all_kept(person: Person, agent: Agent | None) -> Sweep:
    """The rows that one agent, or every agent, keeps about a person."""
    tenant = person.tenant
    by_agent = Q(agent=agent) if agent else Q()
    scopes = person.scopes.filter(by_agent).select_related("person", "tenant")
    sweep = Sweep(tenant, Action.MEMORY_ERASED, person.pk, person)
    sweep.facts = tenant.facts.filter(scope__in=scopes)
    waiting = person.authored_proposals.filter(by_agent, status=ProposalStatus.PENDING)
    sweep.proposals = fixed(tenant.proposals.filter(scope__in=scopes), waiting)
    authored = Fact.history.filter(by_agent, author=person)
    sweep.sources = fixed(authored.exclude(id__in=sweep.facts.values("pk")))
    sweep.conversations = sweep.summaries = sweep.states = person.conversations.filter(by_agent)
    sweep.turns = tenant.turns.filter(conversation__in=sweep.conversations)
    sweep.steps = person.steps.filter(by_agent)
    sweep.recalls = person.recalls.filter(by_agent)
    sweep.notes = _notes_on(sweep)
    sweep.tombstones = tombstones.for_imports_into(scopes)
    return sweep


def of_memory(person: Person, agent: Agent | None) -> Sweep:
    """All that is kept, and who may be writing it down again."""
    sweep = of_all_kept(person, agent)
    recent = sweep.recalls.filter(created_at__gte=timezone.now() - CLOCK_SLACK)
    sweep.exposures = [Exposure(person.tenant, recent.exclude(items=[]))]
    return sweep


def of_person(person: Person) -> Sweep:
    """Their memory, and the reasons that staff typed about them or with their id."""
    sweep = of_all_kept(person, None)
    sweep.action = Action.PERSON_ERASED
    notes = by_age(Note, person.tenant)
    named = re.compile(rf"(?<!\w){re.escape(person.external_id)}(?!\w)", re.IGNORECASE)
    mentions = notes.filter(text__icontains=person.external_id)
    naming = notes.filter(pk__in=[note.pk for note in mentions if named.search(note.text)])
    about_them = fixed(notes.filter(event__subject=person.pk), naming)
    sweep.include("notes", ids_of(erasable(about_them, person.tenant)))
    return sweep


def of_scope(scope: Scope) -> Sweep:
    """A shared scope, and for each of its facts all that erasing it alone would reach."""
    sweep = _of_entries(scope, scope.pk, scope.facts.values("pk"))
    _add_recorded_copies(sweep, scope, Recall.gave("scope", scope.pk), since=scope.created_at)
    sweep.action, sweep.proposals = Action.SCOPE_ERASED, scope.proposals.all()
    about_it = by_age(Note, scope.tenant).filter(event__scope=scope.pk)
    sweep.include("notes", ids_of(erasable(about_it, scope.tenant)))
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
    sweep.include("notes", ids_of(erasable(tenant.notes.filter(pk__in=rows_of("notes")), tenant)))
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


def _of_entries(scope: Scope, target: UUID, ids: Iterable[Any]) -> Sweep:
    """Facts with their versions and proposals, and the reasons that were typed about them."""
    tenant = scope.tenant
    sweep = Sweep(tenant, Action.FACT_ERASED, target, scope.person, scope)
    sweep.facts = tenant.facts.filter(pk__in=ids)
    sweep.others = set(filter(None, sweep.versions.values_list("author", flat=True)))
    sweep.proposals = fixed(tenant.proposals.filter(fact__in=ids))
    sweep.notes = _notes_on(sweep)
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
    gave_them = Q(*(Recall.gave("fact", pk) for pk in ids), _connector=Q.OR)
    wordings = _add_recorded_copies(sweep, scope, gave_them, since=min(times))
    distinct = {removals.wording(w): w for w in wordings}
    sweep.removals = [removals.of(scope, w, RemovalKind.ERASED) for w in distinct.values()]
    recently, [exposure] = timezone.now() - RECENT, sweep.exposures
    given_to = [key for key, last in exposure.last_given.items() if last > recently]
    sweep.tombstones = [t for w in wordings for t in tombstones.for_erased(scope, w, given_to)]
    return sweep


def _add_recorded_copies(sweep: Sweep, scope: Scope, gave_them: Q, *, since: datetime) -> list[Any]:
    """Add the turns cited for the facts, and the summaries of whatever held or was given them.

    Returns the facts' versions and waiting proposals.
    """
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

    remaining = ids_of(Person.across_tenants.filter(pk__in=people | sweep.others))
    sweep.sought = [Sought.of(scope, wordings, remaining)]
    return wordings


def _audience(scope: Scope, exposure: Exposure) -> set[UUID]:
    return {*scope.grants.values_list("user", flat=True), *exposure.people}


def _notes_on(sweep: Sweep) -> QuerySet[Note]:
    targets = ids_of(sweep.facts) | ids_of(sweep.proposals)
    return fixed(sweep.tenant.notes.filter(event__target__in=targets))
