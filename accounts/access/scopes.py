"""Which scopes are open to whom, by today's grants."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from guardian.shortcuts import get_objects_for_user

from accounts.access.members import one
from accounts.actor import Actor
from accounts.models import Agent, Grant, Role, Scope, ScopeKind
from audit.models import Event
from audit.vocabulary import Action

SHARED_KINDS = (ScopeKind.PROJECT, ScopeKind.GROUP, ScopeKind.TENANT)


def shared(actor: Actor, role: Role = Role.READER) -> QuerySet[Scope]:
    """The shared scopes in which both the person and the agent, if present, have the role.

    Everyone in a tenant may read its tenant scopes; an agent always needs a grant.
    """
    if (holder := actor.person or actor.agent) is None:
        return actor.tenant.scopes.none()
    # It starts from one holder's grants, so that its cost does not grow with the tenant's scopes.
    grants = Grant.objects.filter(user=holder.as_user, permission__codename=role.permission)
    ids: QuerySet[Any, Any] = grants.values("content_object")
    if actor.person and role == Role.READER:
        ids = ids.union(actor.tenant.scopes.filter(kind=ScopeKind.TENANT).values("pk"), all=True)
    # Asked in the negative, the tenant is checked without tempting SQLite to go by its index.
    scopes = Scope.across_tenants.filter(pk__in=ids).exclude(~Q(tenant=actor.tenant))
    return _granted(scopes, actor.agent, role) if actor.person and actor.agent else scopes


def has_role(actor: Actor, scope: Scope, role: Role) -> bool:
    """A person has every role in their personal scopes."""
    if scope.is_personal:
        return scope.person_id == actor.author_ids.person
    return shared(actor, role).filter(pk=scope.pk).exists()


def administered(actor: Actor) -> QuerySet[Scope]:
    """Every shared scope, for those who provision or oversee them. It opens no fact."""
    if not actor.is_compliance:
        actor.require_admin()
    return actor.tenant.scopes.filter(kind__in=SHARED_KINDS).order_by("name")


def administered_named(actor: Actor, name: str) -> Scope:
    return one(administered(actor), name=name)


def roles(scope: Scope, among: Collection[UUID] | None = None) -> dict[UUID, Role]:
    """The role of each person and agent that has one, by their id."""
    grants = scope.grants.all() if among is None else scope.grants.filter(user__in=among)
    own = scope.grants.filter(user=OuterRef("user"))
    found = grants.annotate(role=highest_role(own)).values_list("user_id", "role")
    return {holder: Role(role) for holder, role in found}


def highest_role(grants: QuerySet[Grant]) -> Case:
    """The highest role whose own permission is among one holder's grants in one scope."""
    return Case(
        *(
            When(
                Exists(grants.filter(permission__codename=role.permission)), then=Value(role.value)
            )
            for role in reversed(Role)
        )
    )


def with_role(holders: QuerySet[Any], scope: Scope) -> QuerySet[Any]:
    """Those of these people or agents that have a role in the scope, each with that `role`."""
    own = scope.grants.filter(user=OuterRef("pk"))
    return holders.filter(pk__in=scope.grants.values("user")).annotate(role=highest_role(own))


def ever_granted(scope: Scope) -> set[UUID]:
    """The people and agents that have a role in it, or once had."""
    changes = Event.objects.filter(action=Action.GRANT_CHANGED, scope=scope.pk)
    return {*roles(scope), *filter(None, changes.values_list("target", flat=True))}


def _granted(scopes: QuerySet[Scope], agent: Agent, role: Role) -> QuerySet[Scope]:
    return get_objects_for_user(
        agent.as_user,
        role.permission,
        scopes,
        use_groups=False,
        with_superuser=False,
        accept_global_perms=False,
    )
