"""Writing to a tenant's chain: one transaction, one lock, and an event for every change."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from audit import journal
from audit.hashing import event_hash
from audit.models import Chain, Event, as_json
from audit.vocabulary import Action, Via
from database import rows
from database.prepared import prepared

_CODE = re.compile(r"[a-z_.]{0,40}")


@dataclass(frozen=True)
class AuthorIds:
    """Who an event is from."""

    tenant: UUID
    via: Via
    person: UUID | None = None
    agent: UUID | None = None
    credential: UUID | None = None


class Author(Protocol):
    @property
    def author_ids(self) -> AuthorIds: ...


@dataclass
class _Lock:
    chain: Chain
    entries: list[journal.Entry] = field(default_factory=list)
    afterwards: list[Callable[[], None]] = field(default_factory=list)


_held: ContextVar[_Lock | None] = ContextVar("held_chain", default=None)


@contextmanager
def writing(author: Author) -> Iterator[None]:
    """One transaction that holds the tenant's chain. It may be nested."""
    with _locked(author.author_ids.tenant):
        yield


def record(
    author: Author,
    action: Action,
    *,
    target: UUID | None = None,
    subject: UUID | None = None,
    scope: UUID | None = None,
    version: int | None = None,
    source: UUID | None = None,
    expires_at: datetime | None = None,
    reason: str = "",
    commitment: str = "",
    **details: Any,
) -> Event:
    """Add an event. Details are ids, numbers, times and codes: the chain can never be erased."""
    _require_codes([reason, details])
    return _append(
        author.author_ids,
        Event(
            action=action,
            target=target,
            subject=subject,
            scope=scope,
            version=version,
            source=source,
            expires_at=expires_at,
            reason=reason,
            commitment=commitment,
            details=as_json(details),
        ),
    )


def outlive_restore(author: Author, action: str, **ids: Any) -> None:
    """Journal a change by id, just before its transaction commits."""
    _lock_of(author.author_ids.tenant).entries.append(as_json({"action": action, **ids}))


def after_unlocking(author: Author, work: Callable[[], None]) -> None:
    """Do slow work once the outermost `writing` has committed, before it returns."""
    _lock_of(author.author_ids.tenant).afterwards.append(work)


def warn_readers(author: Author) -> None:
    """From now until this transaction ends, `catch_up` waits for it."""
    chain = _lock_of(author.author_ids.tenant).chain
    journal.append(chain.pk, chain.journal_position, [])


def is_held() -> bool:
    """Whether this thread is inside `writing`, for any tenant."""
    return _held.get() is not None


def is_behind(chain: Chain) -> bool:
    return journal.size(chain.pk) > chain.journal_position


def catch_up(chain: Chain) -> bool:
    """Apply what the journal has and the database lacks. True if rows read before may be stale."""
    if not is_behind(chain) or _holding(chain.pk):
        return False
    with _locked(chain.pk):
        return True


def catch_up_everywhere() -> None:
    for chain in list(Chain.objects.all()):
        catch_up(chain)


@contextmanager
def _locked(tenant_id: UUID) -> Iterator[None]:
    if outer := _holding(tenant_id):
        with _savepoint(outer):
            yield
        return
    with transaction.atomic():
        [chain] = _for_update(tenant_id)
        before = (chain.length, chain.journal_position)
        lock = _Lock(chain)
        token = _held.set(lock)
        try:
            if is_behind(chain):
                _replay(lock)
            yield
        finally:
            _held.reset(token)
        if lock.entries:
            chain.journal_position = journal.append(tenant_id, chain.journal_position, lock.entries)
        if (chain.length, chain.journal_position) != before:
            rows.update(chain)
    for work in lock.afterwards:
        work()


@prepared
def _for_update(tenant_id: UUID) -> QuerySet[Chain]:
    return Chain.objects.select_for_update().filter(pk=tenant_id)


@contextmanager
def _savepoint(lock: _Lock) -> Iterator[None]:
    length, head, entries = lock.chain.length, lock.chain.head, len(lock.entries)
    afterwards = len(lock.afterwards)
    try:
        with transaction.atomic():
            yield
    except BaseException:
        lock.chain.length, lock.chain.head = length, head
        del lock.entries[entries:], lock.afterwards[afterwards:]
        raise


def _replay(lock: _Lock) -> None:
    chain = lock.chain
    count = journal.replay(chain.pk, chain.journal_position)
    lock.entries.clear()  # The journal has them already.
    chain.journal_position = journal.size(chain.pk)
    if count:
        event = Event(action=Action.JOURNAL_REPLAYED, details={"entries": count})
        _append(AuthorIds(chain.pk, Via.SYSTEM), event)
    rows.update(chain)  # Now, for whatever reads the chain's row under this lock.


def _append(author: AuthorIds, event: Event) -> Event:
    event.chain = chain = _lock_of(author.tenant).chain
    event.via = author.via
    event.person, event.agent = author.person, author.agent
    event.credential = author.credential
    event.at = timezone.now()
    event.sequence, event.previous = chain.length + 1, chain.head
    event.hash = event_hash(event.body())
    rows.insert(event)
    chain.length, chain.head = event.sequence, event.hash
    return event


def _holding(tenant_id: UUID) -> _Lock | None:
    lock = _held.get()
    return lock if lock and lock.chain.pk == tenant_id else None


def _lock_of(tenant_id: UUID) -> _Lock:
    if (lock := _holding(tenant_id)) is None:
        raise RuntimeError("Changes are recorded inside `writing`.")
    return lock


def _require_codes(value: Any) -> None:
    if isinstance(value, str) and not _CODE.fullmatch(value):
        raise ValueError("An event holds codes, never text.")
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _require_codes(item)
