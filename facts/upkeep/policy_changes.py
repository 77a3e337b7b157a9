"""Counting what a tighter policy would do to stored facts, and undoing what one did."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.access import members
from accounts.actor import Actor
from accounts.policy import Policy
from audit import chain
from audit.vocabulary import Action
from database.batches import each_row
from facts import gate
from facts.actions import versions
from facts.gate import Reading, capacity, returning
from facts.gate.reading import read_concerns
from facts.models import Fact, Retirement
from facts.reader import reader
from facts.upkeep import rescan

MOST_READ = 300  # By the model, within one request.


@dataclass(frozen=True)
class Impact:
    retired: int = 0
    shortened: int = 0
    unread: int = 0  # Facts that the model had no time to check for a subject.

    def __bool__(self) -> bool:
        return bool(self.retired or self.shortened or self.unread)


@dataclass(frozen=True)
class Return:
    restored: int
    left: int


def preview(actor: Actor, new: Policy) -> Impact:
    """It goes on the record, since a count for a blocked term says something of what is kept."""
    actor.require_admin()
    old = actor.tenant.policy
    if not new.is_tighter_than(old):
        return Impact()
    in_use = actor.tenant.facts.filter(Fact.live()).select_related("agent")
    loses_subject = new.is_stricter_on_categories_than(old)
    may_read = MOST_READ if loses_subject and reader().models else 0
    latest = timezone.now() + timedelta(days=new.max_days)
    retired = shortened = unread = 0
    for fact in each_row(in_use):
        goes = rescan.breaks_rules(fact, new)
        if loses_subject and not goes:
            if may_read:
                may_read -= 1
                goes = rescan.offends(fact, read_concerns(rescan.as_stored(fact)), new)
            else:
                unread += 1
        retired += goes
        shortened += not goes and fact.expires_at > latest
    if impact := Impact(retired, shortened, unread):
        with chain.writing(actor):
            chain.record(actor, Action.POLICY_PREVIEWED, retired=retired, shortened=shortened)
    return impact


def retired_by_policy(actor: Actor, since: datetime | None = None) -> QuerySet[Fact]:
    """Those that could still come back. An admin may count them, and see none."""
    actor.require_admin()
    now = timezone.now()
    return actor.tenant.facts.filter(
        retirement=Retirement.POLICY,
        retired_at__gte=max(since or now - Fact.GRACE, now - Fact.GRACE),
        expires_at__gt=now,
    ).exclude(scope__person__key__in=members.restricted_keys())


def bring_back(actor: Actor, since: datetime | None = None) -> Return:
    """Put back what a policy retired and today's allows, as it was, newest first."""
    retired = retired_by_policy(actor, since)
    reader().require()
    actor.tenant.refresh_from_db()
    restored = read = 0
    for fact in list(retired.select_related("agent").order_by("-retired_at")):
        if read < MOST_READ and not rescan.breaks_rules(fact, actor.tenant.policy):
            read += 1
            restored += _restore(actor, fact, _read(actor, fact))
    return Return(restored, retired.count())


def _read(actor: Actor, fact: Fact) -> Reading:
    return gate.read(Actor.system(actor.tenant), rescan.as_stored(fact))


def _restore(actor: Actor, seen: Fact, reading: Reading) -> bool:
    with chain.writing(actor):
        unchanged = actor.tenant.facts.filter(pk=seen.pk, version=seen.version)
        if (fact := unchanged.select_related("scope__tenant", "agent").first()) is None:
            return False
        policy, others = fact.scope.tenant.policy, list(fact.scope.facts.filter(retired_at=None))
        if (
            rescan.offends(fact, reading, policy)
            or not returning.is_topic_free(fact, others)
            or not returning.has_room(fact, fact.scope, others, policy)
        ):
            return False
        reading.index_for(fact).save(update_fields=["model", "sentence", "subject"])
        fact.expires_at = capacity.expiry(fact, fact.expires_at)
        fact.retired_at, fact.retirement = None, ""
        versions.save_version(actor, fact, Action.FACT_RESTORED)
        return True
