"""Recording changes in a tenant's chain of events.

    with chain.writing(actor):
        agent.save()
        chain.record(actor, Action.AGENT_CHANGED, target=agent.pk)

The change and its event commit together, or neither does.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol
from uuid import UUID

from audit import journal, lock, recovery
from audit.models import Event, as_json
from audit.vocabulary import Action, Via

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


@contextmanager
def writing(author: Author) -> Iterator[None]:
    """Open a transaction and lock the tenant's chain, so that its other writers wait.

    Inside another `writing` for the same tenant, it is a savepoint. A block should take under
    50 ms: cut a longer write into batches, and have each check again what it relies on.
    """
    tenant_id = author.author_ids.tenant
    if outer := lock.held(tenant_id):
        with outer.savepoint():
            yield
    else:
        with lock.acquire(tenant_id) as held:
            recovery.replay_journal(held)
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
    """Add an event. Raises ValueError if `reason` or a detail is free text.

    Events can never be erased, so they hold only ids, numbers, times and codes.
    """
    _require_codes([reason, details])
    ids = author.author_ids
    event = Event(
        action=action,
        via=ids.via,
        person=ids.person,
        agent=ids.agent,
        credential=ids.credential,
        target=target,
        subject=subject,
        scope=scope,
        version=version,
        source=source,
        expires_at=expires_at,
        reason=reason,
        commitment=commitment,
        details=as_json(details),
    )
    return _lock_of(author).append(event)


def outlive_restore(author: Author, action: str, **ids: Any) -> None:
    """Write this change to the journal too, so that it is made again after a restore.

    The function that makes it again is registered with `journal.replays(action)`.
    """
    _lock_of(author).journal_entries.append(as_json({"action": action, **ids}))


def after_unlocking(author: Author, work: Callable[[], None]) -> None:
    """Do slow work once the outermost `writing` has committed, before it returns."""
    _lock_of(author).afterwards.append(work)


def warn_readers(author: Author) -> None:
    """Make the tenant's readers wait until this transaction ends.

    It appends an empty line to the journal. A reader's `recovery.catch_up` then finds the journal
    ahead of the database, and waits for the lock.
    """
    chain = _lock_of(author).chain
    journal.append(chain.pk, chain.journal_position, [])


def is_locked() -> bool:
    """Whether this thread is inside `writing`, for any tenant."""
    return lock.current() is not None


def _lock_of(author: Author) -> lock.Lock:
    if (held := lock.held(author.author_ids.tenant)) is None:
        raise RuntimeError("Changes are recorded inside `writing`.")
    return held


def _require_codes(value: Any) -> None:
    if isinstance(value, str) and not _CODE.fullmatch(value):
        raise ValueError("An event holds codes, never text.")
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _require_codes(item)
