"""Work that falls due with time. Each step is safe to repeat, and returns how much it did.

Reads leave out expired rows by themselves, so these steps can run hours behind the clock.
"""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from accounts.access import members
from accounts.actor import Actor
from accounts.models import Attempt, Credential, Pause, Tenant, by_age
from audit import chain, recovery
from audit.models import Chain
from audit.vocabulary import Action
from conversations.models import Conversation, Fingerprint, Step, Turn
from facts.actions import versions
from facts.erasure import deleting, erase, sweeps
from facts.models import (
    Erasure,
    Fact,
    ProposalStatus,
    Recall,
    Removal,
    Retirement,
    SteadyClock,
    Tombstone,
)
from jobs.running import for_each, job, renew_lease

CLOCK_TRIAL = timedelta(hours=6)
ATTEMPT_LIFE = timedelta(days=7)
RESTRICTED_REPRIEVE = timedelta(days=3)
BATCH = 250  # Rows deleted in one transaction.


def steady_now() -> datetime:
    """The time that upkeep goes by: one that the clock showed at least six hours ago.

    So a clock that jumps a year ahead, and is put right within hours, erases nothing.
    """
    now = timezone.now()
    clock, _ = SteadyClock.objects.get_or_create(pk=1, defaults={"steady": now, "on_trial": now})
    if now < clock.on_trial:
        clock.steady, clock.on_trial = min(clock.steady, now), now
    elif now - clock.on_trial >= CLOCK_TRIAL:
        clock.steady, clock.on_trial = clock.on_trial, now
    clock.save()
    return clock.steady


@job(threads=4, per_tenant=1, lease=timedelta(minutes=5))
def keep_up_tenant(tenant_id: UUID) -> None:
    for its_chain in Chain.objects.filter(pk=tenant_id):
        recovery.catch_up(its_chain)
    now = min(SteadyClock.objects.get().steady, timezone.now())
    steps = (retire_expired, erase_retired, lapse_proposals, apply_retention)
    if tenant := Tenant.objects.filter(pk=tenant_id).first():
        for_each(steps, lambda step: step(tenant, now))


def retire_expired(tenant: Tenant, now: datetime) -> int:
    due = _unrestricted(tenant.facts.filter(retired_at=None, expires_at__lte=now))
    return _each(tenant, due, lambda actor, fact: versions.retire(actor, fact, Retirement.EXPIRED))


def erase_retired(tenant: Tenant, now: datetime) -> int:
    due = _unrestricted(tenant.facts.filter(retired_at__lte=now - Fact.GRACE))
    return _each(
        tenant,
        due,
        lambda actor, fact: erase.carry_out(actor, sweeps.of_retired_fact(fact), retired=True),
    )


def lapse_proposals(tenant: Tenant, now: datetime) -> int:
    """A restricted person's proposals go on waiting, until shortly after it is lifted."""
    pending = tenant.proposals.filter(status=ProposalStatus.PENDING)
    soon = timezone.now() + RESTRICTED_REPRIEVE
    lapsing = pending.filter(lapses_at__lte=soon).values_list("pk", "author__key")
    if authors := dict(lapsing):
        restricted = set(members.restricted_keys().filter(person_key__in=authors.values()))
        reprieved = [pk for pk, key in authors.items() if key in restricted]
        pending.filter(pk__in=reprieved).update(lapses_at=soon + RESTRICTED_REPRIEVE)
    due = pending.filter(lapses_at__lte=now)
    return _each(tenant, due, lambda actor, row: erase.discard(actor, row, ProposalStatus.LAPSED))


def drop_spent_rows(now: datetime) -> int:
    spent = (
        Credential.across_tenants.filter(expires_at__lte=now),
        Pause.across_tenants.filter(until__lte=now),
        Attempt.across_tenants.filter(created_at__lte=now - ATTEMPT_LIFE),
        Tombstone.across_tenants.filter(expires_at__lte=now),
        Removal.across_tenants.filter(expires_at__lte=now),
        Fingerprint.across_tenants.filter(created_at__lte=now - Fingerprint.LIFE),
        Session.objects.filter(expire_date__lte=now),
    )
    return sum(some.delete()[0] for rows in spent for some in _in_batches(rows))


def apply_retention(tenant: Tenant, now: datetime) -> int:
    """Remove old turns, conversations, traces and recalls, except of those in `preserved`."""
    actor, removed = Actor.system(tenant), 0
    while any((batch := _next_batch(_too_old(tenant, now))).values()):
        with chain.writing(actor):
            if deleting.unfinished_and_held(tenant):
                break  # Some of these rows may still have to be copied. A later run takes the rest.
            stores = _too_old(tenant, now)  # Asked again under the lock: a legal hold may be new.
            counts = {n: rows.filter(pk__in=batch[n]).delete()[0] for n, rows in stores.items()}
            if not any(counts.values()):
                continue
            receipt = Erasure(tenant=tenant, action=Action.RETENTION_APPLIED, target=tenant.pk)
            receipt.counts = counts
            deleting.save_receipt(receipt)
            chain.record(actor, Action.RETENTION_APPLIED, counts=counts)
        removed += sum(counts.values())
        renew_lease()
    return removed


def _too_old(tenant: Tenant, now: datetime) -> dict[str, QuerySet[Any]]:
    policy = tenant.policy
    talk, trace, recall = (
        now - timedelta(days=days)
        for days in (policy.conversation_days, policy.trace_days, policy.recall_days)
    )
    kept = members.preserved(tenant)
    conversations = by_age(Conversation, tenant).filter(active_at__lte=talk)
    turns = by_age(Turn, tenant).filter(created_at__lte=talk)
    return {
        "turns": turns.exclude(conversation__person__in=kept),
        "conversations": conversations.exclude(person__in=kept),
        "trace_steps": by_age(Step, tenant).filter(created_at__lte=trace).exclude(person__in=kept),
        "recalls": by_age(Recall, tenant).filter(created_at__lte=recall).exclude(person__in=kept),
    }


def _next_batch(stores: dict[str, QuerySet[Any]]) -> dict[str, list[Any]]:
    """In the stores' order, so that no conversation goes before its turns have."""
    batch, room = {}, BATCH
    for name, rows in stores.items():
        batch[name] = list(rows.values_list("pk", flat=True)[:room])
        room -= len(batch[name])
    return batch


def _in_batches(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """The caller deletes each batch."""
    while ids := list(rows.values_list("pk", flat=True)[:BATCH]):
        yield rows.filter(pk__in=ids)


def _unrestricted(facts: QuerySet[Fact]) -> QuerySet[Fact]:
    return facts.exclude(scope__person__key__in=members.restricted_keys())


def _each(tenant: Tenant, due: QuerySet[Any], work: Callable[[Actor, Any], object]) -> int:
    """Work on each row under the lock, if it is still due then. One that fails stops no other."""
    actor, ids = Actor.system(tenant), list(due.values_list("pk", flat=True))

    def work_on(pk: UUID) -> None:
        with chain.writing(actor):
            for row in due.filter(pk=pk):
                work(actor, row)
            renew_lease()

    for_each(ids, work_on)
    return len(ids)
