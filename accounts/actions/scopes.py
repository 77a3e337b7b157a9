"""Shared scopes and their members. A long list of changes is made in batches, departures first."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from uuid import UUID

from django.contrib.auth.models import Permission
from django.utils.translation import gettext as _

from accounts import signals
from accounts.access import scopes
from accounts.actions import people
from accounts.actor import Actor
from accounts.errors import Conflict, Invalid
from accounts.models import PERSONAL, Agent, Grant, Person, Role, Scope, ScopeKind
from audit import chain
from audit.models import Event
from audit.vocabulary import Action
from jobs.running import in_chunks

NAME = re.compile(r"\w[\w.:@/-]{0,99}")
ROLES_AT_ONCE = 16
_CHANGES = (Action.SCOPE_CREATED, Action.SCOPE_CHANGED, Action.GRANT_CHANGED)

Roles = Mapping[str | Agent, Role | None]  # A person is named by the tenant's id for them.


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
    members: Mapping[str, Role] | None = None,
    agents: Mapping[Agent, Role] | None = None,
    trusts_agents: bool | None = None,
    allows_self_approval: bool | None = None,
    precondition: Callable[[], None] = lambda: None,
) -> tuple[Scope, bool]:
    """Create or change a shared scope, and say whether it is new. A list given is all of it.

    The lists are compared with no lock held. If someone else changes the scope before the last
    batch, `precondition` is asked again and they are compared afresh.
    """
    actor.require_admin()
    if name == PERSONAL or not NAME.fullmatch(name):
        raise Invalid(
            "name", _("Use up to 100 letters, digits and . : @ / _ -, and not “personal”.")
        )
    wanted = {"trusts_agents": trusts_agents, "allows_self_approval": allows_self_approval}
    named, created = scopes.administered(actor).filter(name=name), False
    while True:
        seen, scope = _latest_event(actor), named.first()
        precondition()
        for batch in _batches(_differences(actor, scope, members, agents)):
            with chain.writing(actor):
                if named.first() != scope or _has_changed(actor, scope, after=seen):
                    break
                scope, is_new = _save(actor, name, kind, wanted)
                _change_roles(actor, scope, _holders(actor, batch))
                seen, created = _latest_event(actor), created or is_new
        else:
            assert scope is not None
            return scope, created


def set_role(actor: Actor, scope: Scope, holder: Person | Agent, role: Role | None) -> None:
    """Give one person or agent a role in a shared scope, or none."""
    actor.require_admin()
    with chain.writing(actor):
        _change_roles(actor, scope, {holder: role})


def change_members(
    actor: Actor, name: str, add: Mapping[str, Role], remove: Collection[str]
) -> dict[str, int]:
    """Give roles and take them away, by the tenant's ids, and count what that changed."""
    actor.require_admin()
    counts = Counter(added=0, changed=0, removed=0)
    for batch in _batches(dict([*((user, None) for user in remove), *add.items()])):
        with chain.writing(actor):
            scope = scopes.administered_named(actor, name)
            counts.update(_change_roles(actor, scope, _holders(actor, batch)))
    return dict(counts)


def _save(
    actor: Actor, name: str, kind: ScopeKind, wanted: Mapping[str, bool | None]
) -> tuple[Scope, bool]:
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
    return scope, created


def _latest_event(actor: Actor) -> int:
    return actor.tenant.chain.events.values_list("sequence", flat=True).latest("sequence")


def _has_changed(actor: Actor, scope: Scope | None, *, after: int) -> bool:
    since = Event.objects.filter(chain=actor.tenant.pk, sequence__gt=after)
    return scope is not None and since.filter(scope=scope.pk, action__in=_CHANGES).exists()


def _differences(
    actor: Actor,
    scope: Scope | None,
    members: Mapping[str, Role] | None,
    agents: Mapping[Agent, Role] | None,
) -> Roles:
    held: dict[str | Agent, Role] = {}
    if scope and members is not None:
        found = scopes.with_role(Person.across_tenants.all(), scope)
        held.update(found.values_list("external_id", "role"))
    if scope and agents is not None:
        found = scopes.with_role(Agent.across_tenants.all(), scope)
        held.update((agent, agent.role) for agent in found)
    wanted: Roles = dict([*(members or {}).items(), *(agents or {}).items()])
    return {who: wanted.get(who) for who in {**held, **wanted} if held.get(who) != wanted.get(who)}


def _batches(roles: Roles) -> list[Roles]:
    """At least one. A departure takes as long as several other changes."""
    weight = ROLES_AT_ONCE // people.DEPARTURES_AT_ONCE
    leaving = [who for who, role in roles.items() if role is None]
    places = [who for who in leaving for _ in range(weight)] + [w for w in roles if roles[w]]
    return [{who: roles[who] for who in batch} for batch in in_chunks(places, ROLES_AT_ONCE)] or [
        {}
    ]


def _holders(actor: Actor, roles: Roles) -> dict[Person | Agent, Role | None]:
    """Creates the people who are to have a role. Someone unknown has none to lose."""
    users = [who for who in roles if isinstance(who, str)]
    found = people.mention_all(actor, [user for user in users if roles[user]])
    leaving = actor.tenant.people.filter(external_id__in=[u for u in users if not roles[u]])
    found |= {person.external_id: person for person in leaving}
    return {
        found[who] if isinstance(who, str) else who: role
        for who, role in roles.items()
        if who in found or isinstance(who, Agent)
    }


def _change_roles(
    actor: Actor, scope: Scope, roles: Mapping[Person | Agent, Role | None]
) -> list[str]:
    """Says of each change whether it `added`, `changed` or `removed` a member."""
    held = scopes.roles(scope, [holder.pk for holder in roles])
    changes = {holder: new for holder, new in roles.items() if new != held.get(holder.pk)}
    _replace_grants(scope, {holder.pk: new for holder, new in changes.items()})
    done = []
    for holder, new in changes.items():
        old = held.get(holder.pk)
        chain.record(
            actor,
            Action.GRANT_CHANGED,
            target=holder.pk,
            subject=holder.pk if isinstance(holder, Person) else None,
            scope=scope.pk,
            role=new,
            previous_role=old,
        )
        if old and not (new and old.permission in new.permissions):
            chain.outlive_restore(
                actor, Action.GRANT_CHANGED, scope=scope.pk, holder=holder.pk, role=new
            )
        if new is None:
            signals.access_withdrawn.send(Scope, scope=scope, holder=holder)
        done.append("changed" if old and new else "added" if new else "removed")
    return done


def _replace_grants(scope: Scope, roles: Mapping[UUID, Role | None]) -> None:
    permissions = Permission.objects.filter(content_type__model="scope")
    ids = dict(permissions.values_list("codename", "pk"))
    scope.grants.filter(user__in=list(roles)).delete()
    Grant.objects.bulk_create(
        Grant(user_id=holder, permission_id=ids[name], content_object=scope)
        for holder, role in roles.items()
        for name in (role.permissions if role else ())
    )
