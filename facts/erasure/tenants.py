"""Erasing a tenant, without holding the lock for long.

The first transaction writes the receipt, the event and the journal, and marks the tenant as erased.
From then on no credential, login or periodic task finds it. Its rows then go a step at a time, and
its own row goes last. If the process dies on the way, a job finishes the work.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import members
from accounts.actions import logins
from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import Tenant, User
from audit import chain
from audit.vocabulary import Action
from facts.erasure import deleting, sweeps
from facts.erasure.stores import Sweep
from facts.models import Erasure, Fact
from jobs.running import in_chunks, job, renew_lease

# The rows that one step removes: of facts, of those that others depend on, and of any other kind.
FACTS_IN_A_STEP, OWNERS_IN_A_STEP, ROWS_IN_A_STEP = 10, 20, 200
WINDOW = 10_000  # Ids that are looked up at once. That reads the table, so no lock is held.
LEASE = timedelta(minutes=1)  # For this long it is left to the request. Two at once do no harm.
# They are few, and would be used without a credential, so they go in the first transaction.
_AT_ONCE = ("providers", "webhooks", "brandings", "searches")
# The stores that `_stores` places by name. Any other, a new one included, goes after the facts.
_PLACED = (
    *("facts", "credentials", "conversations", "imports", "exports"),
    *("people", "agents", "scopes", "erasures"),
)

Remove = Callable[[QuerySet[Any]], object]


@dataclass
class _Counted(Sweep):
    """A sweep of no rows, whose receipt has the counts of those that later steps remove."""

    totals: dict[str, int] = field(default_factory=dict)

    def counts(self) -> dict[str, int]:
        return dict(self.totals)


def erase(actor: Actor) -> Erasure:
    tenant = actor.tenant
    totals = sweeps.of_tenant(tenant).counts()  # This reads whole tables, so it is not locked.
    with chain.writing(actor):
        members.one(Tenant.objects.all(), pk=tenant.pk)
        if tenant.holds.filter(released_at=None).exists():
            raise Conflict(_("A legal hold is in place. Release it first."))
        sweep = _Counted(tenant, Action.TENANT_ERASED, tenant.pk, totals=totals)
        erasure = deleting.carry_out(actor, sweep)
        for store in _AT_ONCE:
            getattr(tenant, store).all().delete()
        Tenant.objects.filter(pk=tenant.pk).update(
            erased_at=timezone.now(), slug=f"erased-{tenant.pk.hex}", name="", app_url=""
        )
        chain.after_unlocking(actor, partial(_take_steps, actor))
        return erasure


def due() -> QuerySet[Tenant]:
    return Tenant.including_erased.filter(erased_at__lte=timezone.now() - LEASE)


@job(threads=1, per_tenant=1)
def carry_on(tenant_id: UUID) -> None:
    for tenant in Tenant.including_erased.filter(pk=tenant_id).exclude(erased_at=None):
        _take_steps(Actor.system(tenant))


def _take_steps(actor: Actor) -> None:
    for rows, size, remove in _stores(actor):
        while ids := list(rows.values_list("pk", flat=True)[:WINDOW]):
            for some in in_chunks(ids, size):
                _take_step(actor, remove, rows.model._base_manager.filter(pk__in=some))
                renew_lease()
    _take_step(actor, partial(_finish, actor), Tenant.including_erased.filter(pk=actor.tenant.pk))


def _take_step(actor: Actor, remove: Remove, rows: QuerySet[Any]) -> None:
    with chain.writing(actor):
        remove(rows)


def _stores(actor: Actor) -> Iterator[tuple[QuerySet[Any], int, Remove]]:
    """Rows go before those that they depend on, so that no deletion cascades far."""
    tenant, delete = actor.tenant, QuerySet.delete
    yield tenant.people.exclude(login=None), 1, _drop_logins
    yield _facts(tenant), FACTS_IN_A_STEP, partial(_remove_facts, actor)
    for relation in Tenant._meta.related_objects:
        if relation.name not in _PLACED:
            yield getattr(tenant, relation.name).all(), ROWS_IN_A_STEP, delete
    yield tenant.credentials.filter(issued=None), ROWS_IN_A_STEP, delete
    yield tenant.conversations.all(), ROWS_IN_A_STEP, delete
    yield tenant.imports.all(), OWNERS_IN_A_STEP, delete
    yield tenant.people.all(), OWNERS_IN_A_STEP, _remove_members
    yield tenant.agents.all(), 1, _remove_members
    yield tenant.scopes.all(), OWNERS_IN_A_STEP, delete
    yield tenant.erasures.exclude(action=Action.TENANT_ERASED), ROWS_IN_A_STEP, _let_go


def _finish(actor: Actor, row: QuerySet[Tenant]) -> None:
    """The tenant's row goes, with whatever a request in flight added to it."""
    for tenant in row:
        # This removes the file of an export that was begun since.
        deleting.receipt(Sweep(tenant, Action.TENANT_ERASED, tenant.pk), preview=False)
        _remove_facts(actor, _facts(tenant))
        _drop_logins(tenant.people.all())
        _remove_members(tenant.people.all())
        _remove_members(tenant.agents.all())
        tenant.delete()


def _facts(tenant: Tenant) -> QuerySet[Fact]:
    return Fact.including_erased.filter(tenant=tenant)


def _remove_facts(actor: Actor, facts: QuerySet[Fact]) -> None:
    """Each leaves its event. An earlier erasure may have hidden some, and not finished."""
    tenant, ids = actor.tenant, list(facts.values_list("pk", flat=True))
    deleting.unhide(pk__in=ids)
    some = tenant.facts.filter(pk__in=ids)
    deleting.remove(actor, Sweep(tenant, Action.TENANT_ERASED, tenant.pk, facts=some))


def _drop_logins(people: QuerySet[Any]) -> None:
    staff = list(User.objects.filter(people__in=people))
    people.update(login=None)
    for login in staff:
        logins.drop_if_unused(login)


def _remove_members(people_or_agents: QuerySet[Any]) -> None:
    User.objects.filter(pk__in=list(people_or_agents.values_list("pk", flat=True))).delete()


def _let_go(receipts: QuerySet[Erasure]) -> None:
    """They outlive the tenant. A copy that was kept for a restricted person does not."""
    receipts.update(tenant=None, held_copy=None)
