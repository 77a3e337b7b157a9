"""Where a draft would go: its scope, the fact that it would change, and the facts beside it."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.access import scopes
from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Invalid, Stale
from accounts.models import PERSONAL, Agent, Person, Role, Scope, ScopeKind
from database.prepared import prepared
from facts.access import facts
from facts.drafts import Draft
from facts.gate import comparison_rows
from facts.gate.comparison_rows import ComparisonRow
from facts.models import Fact, FactType


@dataclass(frozen=True)
class Place:
    scope: Scope  # Unsaved, for a person's first fact with an agent.
    is_writable: bool
    target: Fact | None

    @cached_property
    def neighbours(self) -> list[ComparisonRow]:
        """The scope's live facts, other than the target."""
        found = comparison_rows.in_scope(self.scope)
        return [fact for fact in found if not (self.target and fact.id == self.target.pk)]


def place(actor: Actor, draft: Draft, role: Role) -> Place:
    """Find the draft's scope and the fact that it replaces, and whether the actor has `role` there.

    Raises NotFound, Invalid, or Stale if the fact has changed since the draft's `version`.
    """
    target = _replaced(actor, draft)
    scope = target.scope if target else _scope(actor, draft)
    scope.tenant = actor.tenant
    if topic := target.topic if target and draft.topic is None else draft.topic:
        slot = actor.tenant.facts.filter(Fact.live(), scope=scope.pk, topic=topic).first()
        if slot and target and slot != target:
            raise Invalid("topic", _("Another fact now holds this topic. Change that one."))
        target = target or slot
    if target:
        target.require_version(draft.version)
    elif draft.version is not None:
        raise Stale(_("The fact whose version you named is no longer in use."))
    if target and target.is_procedure != (draft.type == FactType.PROCEDURE):
        raise Invalid("type", _("A fact and a procedure cannot replace each other."))
    if draft.coexists_with:
        known = facts.facts(actor).filter(pk__in=draft.coexists_with).count()
        if known < len(set(draft.coexists_with)):
            raise Invalid("coexists_with", _("One of these is not a fact that you can see."))
    return Place(scope, scopes.has_role(actor, scope, role), target)


def _replaced(actor: Actor, draft: Draft) -> Fact | None:
    if draft.replaces is None:
        return None
    target = facts.fact(actor, draft.replaces)
    if draft.scope not in (None, target.scope.name):
        raise Invalid("scope", _("A fact cannot move to another scope."))
    return target


def _scope(actor: Actor, draft: Draft) -> Scope:
    name = draft.scope or _default_scope(actor, draft)
    if name != PERSONAL:
        return one(scopes.shared(actor), name=name)
    agent = actor.agent or draft.agent
    if actor.person is None:
        raise Invalid("scope", _("An agent key has no personal memory. Name a shared scope."))
    if agent is None or agent.tenant_id != actor.tenant.pk:
        raise Invalid("agent", _("Choose whose memory this is for."))
    [scope] = _personal_scopes(actor.person, agent) or [
        Scope(kind=ScopeKind.PERSONAL, name=PERSONAL)
    ]
    scope.person, scope.agent = actor.person, agent
    return scope


@prepared
def _personal_scopes(person: Person, agent: Agent) -> QuerySet[Scope]:
    return person.scopes.filter(agent=agent)


def _default_scope(actor: Actor, draft: Draft) -> str:
    if draft.type not in (FactType.PROJECT, FactType.PROCEDURE) or not actor.projects:
        return PERSONAL
    named = actor.tenant.scopes.filter(name__in=actor.projects, person=None)
    wider = set(named.exclude(kind=ScopeKind.PROJECT).values_list("name", flat=True))
    projects = [name for name in actor.projects if name not in {*wider, PERSONAL}]
    if len(projects) > 1:
        raise Invalid("scope", _("The token names several projects. Say which one this is for."))
    return projects[0] if projects else PERSONAL
