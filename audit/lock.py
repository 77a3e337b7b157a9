"""The lock that every change to a tenant takes: one transaction, holding its chain's row."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from audit import journal
from audit.hashing import event_hash
from audit.models import Chain, Event
from database.prepared import prepared


@dataclass
class Lock:
    chain: Chain
    journal_entries: list[journal.Entry] = field(default_factory=list)
    afterwards: list[Callable[[], None]] = field(default_factory=list)

    def append(self, event: Event) -> Event:
        """Number the event, link it by hash to the one before, and save it."""
        event.chain, event.at = self.chain, timezone.now()
        event.sequence, event.previous = self.chain.length + 1, self.chain.head
        event.hash = event_hash(event.body())
        event.save(force_insert=True)
        self.chain.length, self.chain.head = event.sequence, event.hash
        return event

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block raises, undo its rows, its events and the work that it queued."""
        length, head = self.chain.length, self.chain.head
        entries, afterwards = len(self.journal_entries), len(self.afterwards)
        try:
            with transaction.atomic():
                yield
        except BaseException:
            self.chain.length, self.chain.head = length, head
            del self.journal_entries[entries:], self.afterwards[afterwards:]
            raise


_current: ContextVar[Lock | None] = ContextVar("chain_lock", default=None)


@contextmanager
def acquire(tenant_id: UUID) -> Iterator[Lock]:
    """Begin a transaction, and wait for the tenant's other writers.

    When the block ends, its journal entries go to disk, the transaction commits, and the work
    in `afterwards` runs, in that order.
    """
    with transaction.atomic():
        [chain] = _for_update(tenant_id)
        before = (chain.length, chain.journal_position)
        lock = Lock(chain)
        token = _current.set(lock)
        try:
            yield lock
        finally:
            _current.reset(token)
        if entries := lock.journal_entries:
            chain.journal_position = journal.append(tenant_id, chain.journal_position, entries)
        if (chain.length, chain.journal_position) != before:
            chain.save(force_update=True)
    for work in lock.afterwards:
        work()


def current() -> Lock | None:
    """The lock that this thread took last and still holds, of any tenant."""
    return _current.get()


def held(tenant_id: UUID) -> Lock | None:
    lock = current()
    return lock if lock and lock.chain.pk == tenant_id else None


@prepared
def _for_update(tenant_id: UUID) -> QuerySet[Chain]:
    return Chain.objects.select_for_update().filter(pk=tenant_id)
