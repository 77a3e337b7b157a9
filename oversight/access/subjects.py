"""The people whom compliance staff look into, including those who have been erased."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import NotFound
from accounts.models import Person
from audit.models import as_json
from audit.vocabulary import Action
from database.batches import each_row
from facts.models import Erasure, Fact, Proposal, ProposalStatus
from oversight.access.bundle import bundle
from oversight.access.history import wording
from oversight.models import RequestKind
from sentences.normalise import fold

SHORTEST_NAME = 2


@dataclass(frozen=True)
class Subject:
    """Our id for a person, with the person, or else the receipt of their erasure."""

    id: UUID
    key: str
    person: Person | None = None
    erasure: Erasure | None = None


def subject(actor: Actor, subject_id: UUID) -> Subject:
    actor.require_request_handler()
    if person := actor.tenant.people.filter(pk=subject_id).first():
        return Subject(person.pk, person.key, person=person)
    erasure = one(_erased_people(actor), target=subject_id)
    return Subject(erasure.target, erasure.person_key, erasure=erasure)


def subject_named(actor: Actor, external_id: str) -> Subject:
    """Whoever has the tenant's id now, or else had it last. It is matched by keyed hash."""
    actor.require_request_handler()
    key = actor.tenant.person_key(external_id)
    if person := actor.tenant.people.filter(key=key).first():
        return Subject(person.pk, key, person=person)
    if erasure := _erased_people(actor).filter(person_key=key).first():
        return Subject(erasure.target, key, erasure=erasure)
    raise NotFound(_("Nobody has this id, or had it before an erasure. It must match exactly."))


def erased_under_same_id(actor: Actor, found: Subject) -> list[Erasure]:
    """After an erasure the tenant's id starts afresh, so it may have stood for several of ours."""
    actor.require_compliance()
    return list(_erased_people(actor).filter(person_key=found.key).exclude(target=found.id))


def people_by_id(actor: Actor, ids: Iterable[UUID | None]) -> dict[Any, Person]:
    actor.require_compliance()
    return {person.pk: person for person in actor.tenant.people.filter(pk__in=set(ids) - {None})}


def people_by_key(actor: Actor, keys: Iterable[str]) -> dict[str, Person]:
    actor.require_compliance()
    return {person.key: person for person in actor.tenant.people.filter(key__in=set(keys))}


def erasures(actor: Actor) -> QuerySet[Erasure]:
    """Receipts, newest first. A settled proposal's is of interest only while a hold keeps it."""
    actor.require_compliance()
    routine = Q(action=Action.PROPOSAL_ERASED, held_copy__isnull=True)
    return actor.tenant.erasures.exclude(routine).order_by("-created_at")


def has_held_copy(actor: Actor, found: Subject) -> bool:
    held = actor.tenant.erasures.filter(held_copy__isnull=False).values_list("reach", flat=True)
    return any(found.key in reach["person_keys"] for reach in held)


def own_facts(actor: Actor, person: Person) -> QuerySet[Fact]:
    actor.require_request_handler()
    own = actor.tenant.facts.filter(scope__person=person)
    return own.select_related("scope__agent").order_by("scope__agent__name", "created_at", "pk")


def shared_facts_naming(actor: Actor, person: Person) -> list[Fact]:
    """Shared facts that hold the person's id, their name or a part of it.

    A namesake's fact matches too, so someone must read these before they are sent.
    """
    actor.require_request_handler()
    shared = actor.tenant.facts.filter(scope__person=None)
    words, is_named_in = shared.values_list("id", *Fact.WORDS, named=True), names(person)
    naming = [each.id for each in each_row(words) if is_named_in(wording(each))]
    return list(shared.filter(pk__in=naming).select_related("scope").order_by("created_at"))


def shared_facts_ever_naming(actor: Actor, person: Person) -> list[Fact]:
    """Also those that named them in an earlier wording, which is then their `earlier_wording`."""
    actor.require_request_handler()
    shared, is_named_in = actor.tenant.facts.filter(scope__person=None), names(person)
    versions = Fact.history.filter(id__in=shared.values("pk"))
    words = each_row(versions.values_list("id", *Fact.WORDS, named=True), "version")
    naming = {each.id: wording(each) for each in words if is_named_in(wording(each))}
    found = list(shared.filter(pk__in=naming).select_related("scope").order_by("created_at"))
    for fact in found:
        if not is_named_in(wording(fact)):
            fact.earlier_wording = naming[fact.pk]  # type: ignore[attr-defined]
    return found


def shared_facts_for(actor: Actor, person: Person, kind: str) -> list[Fact]:
    """A bundle holds today's wording alone, and an erasure must reach every wording."""
    find = shared_facts_naming if kind == RequestKind.ACCESS else shared_facts_ever_naming
    return find(actor, person)


def shared_proposals_naming(actor: Actor, person: Person) -> list[Proposal]:
    """Other people's proposals to shared scopes that still have their text. Their own go anyway."""
    actor.require_request_handler()
    pending = actor.tenant.proposals.filter(status=ProposalStatus.PENDING, scope__person=None)
    others, is_named_in = pending.exclude(author=person).select_related("scope"), names(person)
    return [each for each in others.order_by("created_at") if is_named_in(wording(each))]


def names(person: Person) -> Callable[[str], bool]:
    """A test of whether a text holds the person's id, their name or a part of it."""
    parts = re.split(r"[\s,;/()]+", person.name)  # As in "Nakamura, Ivy".
    known_as = {fold(name) for name in (person.external_id, person.name, *parts)}
    patterns = [_as_word(name) for name in known_as if len(name) >= SHORTEST_NAME]
    naming = re.compile("|".join(patterns))
    return lambda text: bool(patterns and naming.search(fold(text)))


def fact_concerning(actor: Actor, person: Person, fact_id: UUID) -> Fact:
    """One of the person's own facts, or a shared one that names them."""
    naming = [fact.pk for fact in shared_facts_ever_naming(actor, person)]
    return one(actor.tenant.facts.filter(Q(scope__person=person) | Q(pk__in=naming)), pk=fact_id)


def access_bundle(actor: Actor, person: Person, naming: Iterable[Fact]) -> dict[str, Any]:
    """What the person could download, and shared facts that name them, without their authors."""
    columns = ("id", *Fact.WORDS, "created_at", "expires_at", "retired_at")
    rows = [
        {"shared_with": fact.scope.name} | {name: getattr(fact, name) for name in columns}
        for fact in naming
    ]
    return bundle(actor, person) | {"shared_facts_naming_them": as_json(rows)}


def _erased_people(actor: Actor) -> QuerySet[Erasure]:
    return actor.tenant.erasures.filter(action=Action.PERSON_ERASED).order_by("-created_at")


def _as_word(name: str) -> str:
    # Only ASCII has edges here: Chinese and Japanese put no space around a name.
    return rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"
