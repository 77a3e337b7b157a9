"""Work that falls due with time. Each job is safe to repeat, and returns how much it did.

Reads apply expiry by themselves, so these jobs can afford to run on a cautious clock.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from accounts.access import members
from accounts.actor import Actor
from accounts.models import Attempt, Credential, Pause, Tenant, by_age
from audit import chain
from audit.vocabulary import Action
from conversations.models import Conversation, Fingerprint, Step, Turn
from facts.actions import versions
from facts.erasure import deleting, erase, sweeps
from facts.models import (
    Erasure,
    Fact,
    Proposal,
    ProposalStatus,
    Recall,
    Removal,
    Retirement,
    SteadyClock,
    Tombstone,
)

CLOCK_TRIAL = timedelta(hours=6)
ATTEMPT_LIFE = timedelta(days=7)
RESTRICTED_REPRIEVE = timedelta(days=3)
BATCH = 500


def steady_now() -> datetime:
    """A time that the clock showed hours ago and has not gone back on.

    A clock that jumps a year ahead and is put right must not have erased anything meanwhile.
    """
    now = timezone.now()
    clock, _ = SteadyClock.objects.get_or_create(pk=1, defaults={"steady": now, "on_trial": now})
    if now < clock.on_trial:
        clock.steady, clock.on_trial = min(clock.steady, now), now
    elif now - clock.on_trial >= CLOCK_TRIAL:
        clock.steady, clock.on_trial = clock.on_trial, now
    clock.save()
    return clock.steady


def retire_expired(now: datetime) -> int:
    due = _unrestricted(Fact.across_tenants.filter(retired_at=None, expires_at__lte=now))
    return _each(due, lambda actor, fact: versions.retire(actor, fact, Retirement.EXPIRED))


def erase_retired(now: datetime) -> int:
    due = _unrestricted(Fact.across_tenants.filter(retired_at__lte=now - Fact.GRACE))
    return _each(
        due, lambda actor, fact: erase.carry_out(actor, sweeps.of_retired_fact(fact), retired=True)
    )


def lapse_proposals(now: datetime) -> int:
    """A restricted person's proposals go on waiting, until shortly after it is lifted."""
    pending = Proposal.across_tenants.filter(status=ProposalStatus.PENDING)
    soon = timezone.now() + RESTRICTED_REPRIEVE
    lapsing = pending.filter(lapses_at__lte=soon).values_list("pk", "author__key")
    if authors := dict(lapsing):
        restricted = set(members.restricted_keys().filter(person_key__in=authors.values()))
        reprieved = [pk for pk, key in authors.items() if key in restricted]
        pending.filter(pk__in=reprieved).update(lapses_at=soon + RESTRICTED_REPRIEVE)
    due = pending.filter(lapses_at__lte=now)
    return _each(due, lambda actor, row: erase.discard(actor, row, ProposalStatus.LAPSED))


def apply_retention(now: datetime) -> int:
    """Remove old turns, conversations, traces and recalls, except of people held or restricted."""
    return sum(_apply_retention(tenant, now) for tenant in Tenant.objects.all())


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
    return sum(rows.delete()[0] for rows in spent)


def _apply_retention(tenant: Tenant, now: datetime) -> int:
    policy = tenant.policy
    talk, trace, recall = (
        now - timedelta(days=days)
        for days in (policy.conversation_days, policy.trace_days, policy.recall_days)
    )
    kept = members.preserved(tenant)
    conversations = by_age(Conversation, tenant).filter(active_at__lte=talk)
    turns = by_age(Turn, tenant).filter(created_at__lte=talk)
    stores: dict[str, QuerySet[Any]] = {
        "turns": turns.exclude(conversation__person__in=kept),
        "conversations": conversations.exclude(person__in=kept),
        "trace_steps": by_age(Step, tenant).filter(created_at__lte=trace).exclude(person__in=kept),
        "recalls": by_age(Recall, tenant).filter(created_at__lte=recall).exclude(person__in=kept),
    }
    if not any(rows.exists() for rows in stores.values()):
        return 0
    actor = Actor.system(tenant)
    with chain.writing(actor):
        counts = {name: rows.delete()[0] for name, rows in stores.items()}
        deleting.save_receipt(
            Erasure(tenant=tenant, action=Action.RETENTION_APPLIED, target=tenant.pk, counts=counts)
        )
        chain.record(actor, Action.RETENTION_APPLIED, counts=counts)
    return sum(counts.values())


def _unrestricted(facts: QuerySet[Fact]) -> QuerySet[Fact]:
    return facts.exclude(scope__person__key__in=members.restricted_keys())


def _each(due: QuerySet[Any], work: Callable[[Actor, Any], object]) -> int:
    """Work on each row under its tenant's lock, if it is still due by then."""
    done = 0
    while batch := list(due.values_list("pk", "tenant")[:BATCH]):
        tenants = Tenant.objects.in_bulk({tenant_id for _, tenant_id in batch})
        for pk, tenant_id in batch:
            actor = Actor.system(tenants[tenant_id])
            with chain.writing(actor):
                for row in due.filter(pk=pk):
                    work(actor, row)
                    done += 1
    return done
