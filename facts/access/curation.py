"""Shared scopes and their facts, as their reviewers and managers see them."""

from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery, TextChoices
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from accounts.access import scopes
from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Forbidden
from accounts.models import Role, Scope
from audit.vocabulary import Action
from facts.access import facts, own, proposals
from facts.models import Erasure, Fact, FactType, Retirement


class Tab(TextChoices):
    """The three lists on a scope's page."""

    FACTS = "facts", _("Facts")
    PROCEDURES = "procedures", _("Procedures")
    RETIRED = "retired", _("Retired")

    @property
    def condition(self) -> Q:
        is_procedure = Q(type=FactType.PROCEDURE)
        if self == Tab.RETIRED:
            return ~Fact.live()
        return Fact.live() & (is_procedure if self == Tab.PROCEDURES else ~is_procedure)


def reviewed_scopes(actor: Actor) -> QuerySet[Scope]:
    """Each with `is_managed`, `waiting_count`, `fact_count` and `procedure_count`."""
    managed = scopes.shared(actor, Role.MANAGER).filter(pk=OuterRef("pk"))
    found = scopes.shared(actor, Role.REVIEWER).annotate(
        is_managed=Exists(managed),
        waiting_count=_per_scope(proposals.decidable(actor)),
        fact_count=_per_scope(actor.tenant.facts.filter(Tab.FACTS.condition)),
        procedure_count=_per_scope(actor.tenant.facts.filter(Tab.PROCEDURES.condition)),
    )
    return found.order_by("name")


def reviewed_scope(actor: Actor, scope_id: UUID) -> Scope:
    return one(reviewed_scopes(actor), pk=scope_id)


def managed_scope(actor: Actor, scope_id: UUID) -> Scope:
    scope = reviewed_scope(actor, scope_id)
    if not scope.is_managed:  # type: ignore[attr-defined]
        raise Forbidden(_("Only those who manage this memory can change it."))
    return scope


def facts_in(actor: Actor, scope: Scope, tab: Tab, search: str = "") -> QuerySet[Fact]:
    found = own.containing(_reviewed_facts(actor).filter(tab.condition, scope=scope), search)
    return found.order_by("-retired_at" if tab == Tab.RETIRED else "-confirmed_at", "pk")


def fact(actor: Actor, fact_id: UUID) -> Fact:
    """A shared fact. For the person's own, see `own.kept_fact`."""
    return one(_reviewed_facts(actor), pk=fact_id)


def managed_fact(actor: Actor, fact_id: UUID) -> Fact:
    return facts.managed_fact(actor, fact(actor, fact_id).pk)


def history(actor: Actor, fact_id: UUID) -> QuerySet[Any]:
    """A fact's versions, newest first, each with the name of whoever made it as `maker`."""
    person = actor.tenant.people.filter(pk=OuterRef("history_user"))
    agent = actor.tenant.agents.filter(pk=OuterRef("history_user"))
    maker = Coalesce(
        Subquery(person.exclude(name="").values("name")),
        Subquery(person.values("external_id")),
        Subquery(agent.values("name")),
    )
    found = facts.versions(actor, fact(actor, fact_id).pk)
    return found.select_related("author", "agent", "approver").annotate(maker=maker)


def to_recheck(actor: Actor) -> QuerySet[Fact]:
    found = facts.to_recheck(actor).filter(scope__person=None)
    return found.select_related("index").order_by("expires_at", "pk")


def retired_by_policy(actor: Actor) -> QuerySet[Fact]:
    managed = facts.in_scopes(actor, scopes.shared(actor, Role.MANAGER))
    found = managed.filter(scope__person=None, retirement=Retirement.POLICY)
    return found.order_by("-retired_at", "pk")


def receipt(actor: Actor, receipt_id: UUID) -> Erasure:
    """The receipt of a fact that the person erased."""
    theirs = actor.tenant.chain.events.filter(
        target=OuterRef("target"), action=Action.FACT_ERASED, person=actor.require_person().pk
    )
    return one(actor.tenant.erasures.filter(Exists(theirs)), pk=receipt_id)


def _reviewed_facts(actor: Actor) -> QuerySet[Fact]:
    found = facts.in_scopes(actor, scopes.shared(actor, Role.REVIEWER)).filter(scope__person=None)
    return found.select_related("author", "agent", "approver", "index")


def _per_scope(rows: QuerySet[Any]) -> Coalesce:
    here = rows.filter(scope=OuterRef("pk")).order_by().values("scope")
    return Coalesce(Subquery(here.annotate(count=Count("pk")).values("count")), 0)
