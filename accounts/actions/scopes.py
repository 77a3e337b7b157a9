import re
from collections.abc import Collection, Mapping
from typing import Any

from django.contrib.auth.models import Permission
from django.utils.translation import gettext as _
from guardian.shortcuts import remove_perm

from accounts import signals
from accounts.access import scopes
from accounts.actions import people
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid
from accounts.models import PERSONAL, Agent, Grant, Person, Role, Scope, ScopeKind
from audit import chain
from audit.vocabulary import Action

NAME = re.compile(r"\w[\w.:@/-]{0,99}")


def add_scope(actor: Actor, name: str, kind: ScopeKind) -> Scope:
    with chain.writing(actor):
        if scopes.administered(actor).filter(name=name).exists():
            raise Invalid("name", _("There is already a scope of this name."))
        return put_scope(actor, name, kind)[0]


def put_scope(
    actor: Actor,
    name: str,
    kind: ScopeKind,
    *,
    members: Mapping[Person, Role] | None = None,
    agents: Mapping[Agent, Role] | None = None,
    trusts_agents: bool | None = None,
    allows_self_approval: bool | None = None,
) -> tuple[Scope, bool]:
    """Create or change a shared scope, and say whether it is new. A list given is all of it."""
    actor.require_admin()
    if name == PERSONAL or not NAME.fullmatch(name):
        raise Invalid(
            "name", _("Use up to 100 letters, digits and . : @ / _ -, and not “personal”.")
        )
    wanted = {"trusts_agents": trusts_agents, "allows_self_approval": allows_self_approval}
    with chain.writing(actor):
        scope, created = actor.tenant.scopes.get_or_create(
            name=name, person=None, defaults={"kind": kind}
        )
        if scope.kind != kind:
            # Its facts were approved for one audience, under that kind's rules.
            raise Conflict(_("A scope's kind cannot change. Make a new scope."))
        changed = {k: new for k, new in wanted.items() if new not in (None, getattr(scope, k))}
        for key, value in changed.items():
            setattr(scope, key, value)
        if created or changed:
            scope.save()
            action = Action.SCOPE_CREATED if created else Action.SCOPE_CHANGED
            chain.record(actor, action, target=scope.pk, scope=scope.pk, kind=kind, values=changed)
        held = scopes.roles(scope)
        for holders, roles in ((Person.across_tenants, members), (Agent.across_tenants, agents)):
            if roles is not None:
                granted = holders.filter(pk__in=scope.grants.values("user"))
                leaving: dict[Any, Role | None] = dict.fromkeys(granted)
                for holder, role in {**leaving, **roles}.items():
                    _change_role(actor, scope, holder, held.get(holder.pk), role)
        return scope, created


def set_role(actor: Actor, scope: Scope, holder: Person | Agent, role: Role | None) -> None:
    """Give one person or agent a role in a shared scope, or none."""
    actor.require_admin()
    with chain.writing(actor):
        _change_role(actor, scope, holder, scopes.roles(scope, [holder.pk]).get(holder.pk), role)


def change_members(
    actor: Actor, name: str, add: Mapping[str, Role], remove: Collection[str]
) -> dict[str, int]:
    """Give roles and take them away, by the tenant's ids, and count what that changed."""
    actor.require_admin()
    counts = {"added": 0, "changed": 0, "removed": 0}
    with chain.writing(actor):
        scope = scopes.administered_named(actor, name)
        known = {
            p.external_id: p for p in actor.tenant.people.filter(external_id__in=[*add, *remove])
        }
        held = scopes.roles(scope, [person.pk for person in known.values()])
        leaving: dict[str, Role | None] = {user: None for user in remove if user in known}
        for user, role in {**leaving, **add}.items():
            person = known.get(user) or people.mention(actor, user)
            if role != (old := held.get(person.pk)):
                _change_role(actor, scope, person, old, role)
                counts["changed" if old and role else "added" if role else "removed"] += 1
    return counts


def _change_role(
    actor: Actor, scope: Scope, holder: Person | Agent, old: Role | None, new: Role | None
) -> None:
    if old == new:
        return
    before, after = (set(role.permissions if role else ()) for role in (old, new))
    gained = Permission.objects.filter(content_type__model="scope", codename__in=after - before)
    Grant.objects.bulk_create(
        Grant(user=holder.as_user, permission=each, content_object=scope) for each in gained
    )
    for permission in before - after:
        remove_perm(permission, holder.user, scope)
    subject = holder.pk if isinstance(holder, Person) else None
    chain.record(
        actor,
        Action.GRANT_CHANGED,
        target=holder.pk,
        subject=subject,
        scope=scope.pk,
        role=new,
        previous_role=old,
    )
    if before - after:
        chain.outlive_restore(
            actor, Action.GRANT_CHANGED, scope=scope.pk, holder=holder.pk, role=new
        )
    if new is None:
        signals.access_withdrawn.send(Scope, scope=scope, holder=holder)
