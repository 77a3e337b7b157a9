"""Erasing a whole person, their memory or a scope, without holding the lock for long.

A small one takes one transaction. Of a large one, the first transaction writes the receipt, the
event and the journal, removes all but the bulk, and hides that. The bulk then goes a step at a
time, and other writers have their turn in between. The row of the person or scope goes last, but
loses its name and all access at once, so nothing more can be written to it. Under a legal hold
each step copies the rows that it removes.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from accounts.access import members
from accounts.actions import logins
from accounts.actor import Actor
from accounts.models import Agent, Grant, ScopeKind
from audit import chain
from audit.vocabulary import Action
from conversations.models import Unsearched
from facts.erasure import bulk, deleting, legal_holds, removals, search, sweeps
from facts.erasure.stores import Sweep, ids_of
from facts.models import Erasure, Fact, FactIndex, RemovalKind, Unfinished
from jobs.running import job

# The bulk, in the order in which it goes, and the rows of each store that one step removes.
STEP = {"facts": 10, "turns": 300, "steps": 300, "recalls": 1000, "fingerprints": 2000}
CONVERSATIONS_IN_A_STEP = 10  # Each whose turns go has its own entry in the journal.
# A request removes every fact and a scope's turns, which are not hidden from everyone. Of the
# other steps it takes this many.
STEPS_IN_A_REQUEST = 40
LEASE = timedelta(seconds=30)  # For this long it belongs to whoever took the last step.
REMOVALS_KEPT = "removals.kept"  # A kind of journal entry.
_NOBODY = {"name": "", "email": "", "login": None} | dict.fromkeys(
    ("is_active", "is_admin", "is_compliance"), False
)


def erase(actor: Actor, sweep: Sweep, agent: Agent | None = None) -> Erasure:
    """The caller holds the chain. `agent` is the one whose memory it is, if not everyone's."""
    unfinished = Unfinished(
        tenant=actor.tenant,
        agent_id=agent.pk if agent else None,
        turn_ids=list(map(str, ids_of(sweep.turns))) if sweep.scope else [],
        due_at=timezone.now() + LEASE,
    )
    sizes = {
        store: rows.aggregate(count=Count("pk"), latest=Max("created_at"))
        for store, rows in bulk.rows(unfinished, sweep.action, sweep.target).items()
    }
    if all(size["count"] <= STEP[store] for store, size in sizes.items()):
        return erase_at_once(actor, sweep, agent)

    empty = {store: getattr(sweep, store).none() for store in STEP if hasattr(sweep, store)}
    erasure = deleting.carry_out(actor, sweep, replace(sweep, **empty), agent=unfinished.agent_id)
    unfinished.erasure = erasure
    unfinished.rows = unfinished.rows_left = sum(size["count"] for size in sizes.values())
    # Another host's clock may be ahead of ours.
    unfinished.before = max(timezone.now(), *filter(None, (s["latest"] for s in sizes.values())))
    unfinished.save()
    _hide(unfinished, sweep)
    _shut_out(actor, sweep)

    def take_steps() -> None:
        _take_steps(actor, unfinished)

    chain.after_unlocking(actor, take_steps)
    search.begin(actor, erasure, sweep, ())
    return erasure


def erase_at_once(actor: Actor, sweep: Sweep, agent: Agent | None = None) -> Erasure:
    # An earlier erasure may not have finished with some of them.
    deleting.unhide(pk__in=bulk.facts_of(sweep.action, sweep.target, agent.pk if agent else None))
    _leave_hashes(sweep, timezone.now())
    erasure = deleting.carry_out(actor, sweep, agent=agent.pk if agent else None)
    search.begin(actor, erasure, sweep, ())
    _shut_out(actor, sweep)
    _remove_owner(sweep)
    return erasure


def due() -> QuerySet[Unfinished]:
    return Unfinished.across_tenants.filter(due_at__lte=timezone.now())


@job(threads=1, per_tenant=1)
def carry_on(tenant_id: UUID, unfinished_id: str) -> bool:
    unfinished = Unfinished.across_tenants.filter(pk=unfinished_id).first()
    return bool(unfinished and _take_steps(Actor.system(unfinished.tenant), unfinished))


def _take_steps(actor: Actor, unfinished: Unfinished) -> bool:
    """Returns whether rows are left for the background."""
    steps = 0
    while steps < STEPS_IN_A_REQUEST:
        if (store := _take_step(actor, unfinished.pk)) is None:
            return False
        steps += store != "facts" and not unfinished.turn_ids
    Unfinished.across_tenants.filter(pk=unfinished.pk).update(due_at=timezone.now())
    return True


def _take_step(actor: Actor, unfinished_id: UUID) -> str | None:
    """Remove some rows of one store, and return its name. None when nothing is left."""
    with chain.writing(actor):
        found = actor.tenant.unfinished.filter(pk=unfinished_id).select_related("erasure")
        if (unfinished := found.defer("erasure__held_copy").first()) is None:
            return None
        action, target = Action(unfinished.erasure.action), unfinished.erasure.target
        for store, rows in bulk.rows(unfinished, action, target).items():
            # An imported fact keeps its old date, so facts go by their mark.
            old = Q(is_erased=True) if store == "facts" else Q(created_at__lte=unfinished.before)
            if ids := _next_ids(store, rows.filter(old)):
                if store == "facts":
                    deleting.unhide(pk__in=ids)
                some = rows.model.across_tenants.filter(pk__in=ids)
                _remove(actor, Sweep(actor.tenant, action, target), store, some, unfinished.before)
                left = max(0, unfinished.rows_left - len(ids))
                found.update(rows_left=left, due_at=timezone.now() + LEASE)
                return store
        _finish(actor, unfinished, action, target)
        return None


def _next_ids(store: str, rows: QuerySet[Any]) -> list[Any]:
    if store != "turns":
        return list(ids_of(rows[: STEP[store]]))
    turns = list(rows.values_list("pk", "conversation")[: STEP[store]])
    conversations = list(dict.fromkeys(key for _, key in turns))[:CONVERSATIONS_IN_A_STEP]
    return [pk for pk, key in turns if key in conversations]


def _remove(actor: Actor, part: Sweep, store: str, rows: QuerySet[Any], at: datetime) -> None:
    if store == "fingerprints":
        rows.delete()
        return
    setattr(part, store, rows)
    _leave_hashes(part, at)
    if hashes := [removal.as_journalled() for removal in part.removals]:
        chain.outlive_restore(actor, REMOVALS_KEPT, removals=hashes)
    deleting.remove(actor, part)


def _leave_hashes(sweep: Sweep, at: datetime) -> None:
    """Someone who erases their memory stays, and their agents must not write it all back."""
    if sweep.action == Action.MEMORY_ERASED:
        for fact in sweep.facts.select_related("scope__person", "scope__tenant"):
            removal = removals.of(fact.scope, fact, RemovalKind.CLEARED)
            removal.created_at = at
            sweep.removals.append(removal)


def _hide(unfinished: Unfinished, sweep: Sweep) -> None:
    deleting.hide(sweep.facts)
    speakers = sweep.turns.values_list("conversation__person", flat=True)
    Unsearched.across_tenants.bulk_create(
        Unsearched(
            tenant=sweep.tenant,
            search_id=unfinished.pk,
            person_id=person,
            before=unfinished.before,
            steps_left=0,
            is_hidden=True,
        )
        for person in ([sweep.person.pk] if sweep.person else set(speakers))
    )


def _finish(actor: Actor, unfinished: Unfinished, action: Action, target: UUID) -> None:
    """The row of the person or scope goes, with whatever a request in flight added to it."""
    tenant, rest = actor.tenant, []
    if action == Action.PERSON_ERASED:
        rest = list(map(sweeps.of_person, tenant.people.filter(pk=target)))
    elif action == Action.SCOPE_ERASED:
        rest = list(map(sweeps.of_scope, tenant.scopes.filter(pk=target)))
    for sweep in rest:
        deleting.receipt(sweep, preview=False)  # For exports and imports that were begun since.
        deleting.remove(actor, sweep)
        _remove_owner(sweep)
    tenant.unsearched.filter(search_id=unfinished.pk).delete()
    unfinished.delete()
    search.release_withheld(tenant)


def _shut_out(actor: Actor, sweep: Sweep) -> None:
    """End all access as the person or to the scope, and free the name for a new one."""
    tenant, nameless = actor.tenant, f"erased-{sweep.target.hex}"
    if sweep.action == Action.PERSON_ERASED and (person := sweep.person):
        Grant.objects.filter(user=person.pk).delete()
        person.credentials.all().delete()
        person.consents.all().delete()
        tenant.removals.filter(person_key=person.key).delete()
        tenant.people.filter(pk=person.pk).update(external_id=nameless, key=nameless, **_NOBODY)
        logins.drop_if_unused(person.login)
        if members.restricted_keys().filter(person_key=person.key).exists():
            legal_holds.drop_released_copies(tenant)  # They were kept for this person's sake.
    elif sweep.action == Action.SCOPE_ERASED:
        Grant.objects.filter(content_object=sweep.target).delete()
        tenant.removals.filter(scope_id=sweep.target).delete()
        # A tenant scope would be open to people without a grant.
        tenant.scopes.filter(pk=sweep.target).update(name=nameless, kind=ScopeKind.GROUP)


def _remove_owner(sweep: Sweep) -> None:
    if sweep.action == Action.PERSON_ERASED and (person := sweep.person):
        FactIndex.objects.filter(fact__author=person).update(author_left=True)
        Fact.history.filter(author=person).update(author=None)
        Fact.history.filter(approver=person).update(approver=None)
        person.user.delete()  # With it go the person and their scopes.
    elif sweep.action == Action.SCOPE_ERASED and sweep.scope:
        sweep.scope.delete()
