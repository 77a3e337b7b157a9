"""A job's life: added, sent, leased, and then deleted, continued or retried."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from datetime import timedelta
from itertools import islice
from typing import Any, TypeVar
from uuid import UUID, uuid4, uuid5

from celery import shared_task
from django.db import close_old_connections, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from jobs import sending
from jobs.models import Job

logger = logging.getLogger(__name__)

T = TypeVar("T")
# Takes a tenant's id and the job's ids, as strings. It returns true if it has more to do, and then
# goes to the back of the line. It may run twice, or find that its work has gone.
Work = Callable[..., object]
Arguments = Sequence[Any]  # A tenant's id, and then ids or numbers.

RETRY_DELAYS = tuple(timedelta(seconds=s) for s in (5, 30, 2 * 60, 10 * 60, 30 * 60, 60 * 60))
RESEND_AFTER = timedelta(seconds=15)  # By then, a message that started nothing may be lost.
ROWS_AT_ONCE = 100
MOST_CHUNKS_WAITING = 100

_running: ContextVar[tuple[QuerySet[Job], timedelta] | None] = ContextVar("job", default=None)


class TryLater(Exception):
    """An expected failure. Its message is logged, so it must quote nobody's text."""


class JobType:
    def __init__(self, work: Work, threads: int, per_tenant: int, lease: timedelta) -> None:
        self.name = f"{work.__module__}.{work.__name__}"
        self._work, self._per_tenant, self._lease = work, per_tenant, lease

        def receive(tenant_id: str, job_id: str, due_at: str) -> None:
            # Each run moves `due_at`, so a message that was sent twice starts one run.
            self._receive(self._leasable().filter(pk=job_id, due_at=due_at))

        shared_task(name=self.name, threads=threads)(receive)

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(task=self.name)

    def start(self, wanted: Iterable[Arguments] = ()) -> None:
        """Add these jobs, and send all that are due. With no worker in reach, they run here."""
        self.add(wanted)
        if sending.can_send():
            ready = self.jobs.filter(Job.is_due(), Job.is_free())
            for tenant_id in list(ready.values_list("tenant_id", flat=True).distinct()):
                self._send(tenant_id)
        else:
            for_each(iter(self._lease_next, None), self.run)

    def add(self, wanted: Iterable[Arguments]) -> None:
        """A job that exists already keeps its place, or its wait."""
        for some in in_chunks(list(wanted), ROWS_AT_ONCE):
            new = {job.pk: job for job in map(self._new, some)}
            for known in Job.objects.filter(pk__in=new).values_list("pk", flat=True):
                del new[known]
            Job.objects.bulk_create(new.values(), ignore_conflicts=True)

    def top_up(self, backlog: Iterable[QuerySet[Any, Any]], size: int) -> None:
        """Start jobs for the next (tenant, id) rows of a long backlog, `size` rows in each."""
        room = size * max(0, MOST_CHUNKS_WAITING - self.jobs.filter(attempts=0).count())
        taken = {pk for ids in self.jobs.values_list("ids", flat=True) for pk in ids}
        by_tenant = defaultdict(list)
        for rows in backlog if room else ():
            for tenant_id, pk in rows[: room + len(taken)]:
                if str(pk) not in taken:
                    by_tenant[tenant_id].append(pk)
        self.start((t, *chunk) for t, ids in by_tenant.items() for chunk in in_chunks(ids, size))

    def reserve(self, *arguments: Any) -> Job:
        """A new job that no worker takes, for the caller to `run` after its transaction."""
        job = self._new(arguments)
        job.lease, job.held_until = uuid4(), timezone.now() + self._lease
        job.save(force_insert=True)
        return job

    def run(self, job: Job) -> None:
        """Do a leased job. If its lease has passed to another run, that one decides its fate."""
        ours = Job.objects.filter(pk=job.pk, lease=job.lease)

        def release(wait: timedelta, **changes: int) -> None:
            now = timezone.now()
            ours.update(lease=None, held_until=now, due_at=now + wait, **changes)

        token = _running.set((ours, self._lease))
        try:
            has_more = self._work(job.tenant_id, *job.ids)
        except TryLater as error:
            logger.warning("%s", error, extra=self._logged(job))
            release(retry_delay(job.attempts))
        except Exception:
            release(retry_delay(job.attempts))
            raise
        else:
            release(timedelta(0), attempts=0) if has_more else ours.delete()
        finally:
            _running.reset(token)

    def _new(self, arguments: Arguments) -> Job:
        tenant_id, *given = arguments
        if not all(isinstance(each, UUID | int) for each in given):
            raise TypeError("A job takes ids and numbers, never text.")
        ids = list(map(str, given))
        pk = uuid5(tenant_id, json.dumps([self.name, ids]))
        return Job(id=pk, task=self.name, tenant_id=tenant_id, ids=ids)

    def _send(self, tenant_id: UUID) -> None:
        """Only a few of a tenant's jobs are out at once, so another's never queue behind many."""
        theirs = self.jobs.filter(tenant_id=tenant_id)
        with transaction.atomic():
            room = max(0, self._per_tenant - theirs.exclude(Job.is_free()).count())
            ready = theirs.filter(Job.is_due(), Job.is_free()).order_by("due_at")
            locked = ready.select_for_update(skip_locked=True)
            chosen = dict(locked.values_list("pk", "due_at")[:room])
            held = Job.objects.filter(pk__in=chosen)
            held.update(lease=None, held_until=timezone.now() + RESEND_AFTER)
        for pk, due_at in chosen.items():
            sending.send(self.name, str(tenant_id), str(pk), due_at.isoformat())

    def _receive(self, row: QuerySet[Job]) -> None:
        if (job := self._lease_one(row)) is None:
            return
        try:
            self.run(job)
        except Exception:
            logger.exception("A job failed. It will run again.", extra=self._logged(job))
        self._send(job.tenant_id)

    def _lease_next(self) -> Job | None:
        while job := self._leasable().order_by("due_at").first():
            if leased := self._lease_one(self._leasable().filter(pk=job.pk)):
                return leased
        return None

    def _lease_one(self, row: QuerySet[Job]) -> Job | None:
        """Of several threads that try, one succeeds."""
        if (job := row.first()) is None:
            return None
        # A job that kills its process cannot set its own delay, so that is set now.
        wait = self._lease + (retry_delay(job.attempts) if job.attempts else timedelta(0))
        job.lease, job.attempts = uuid4(), job.attempts + 1
        won = row.update(
            lease=job.lease, held_until=timezone.now() + wait, attempts=F("attempts") + 1
        )
        return job if won else None

    def _leasable(self) -> QuerySet[Job]:
        return self.jobs.filter(Job.is_due(), Q(lease=None) | Job.is_free())

    def _logged(self, job: Job) -> dict[str, Any]:
        fields = {"task": self.name, "tenant": str(job.tenant_id), "attempt": job.attempts}
        return {"fields": fields}


def job(
    *, threads: int, per_tenant: int, lease: timedelta = timedelta(minutes=1)
) -> Callable[[Work], JobType]:
    """Declare a type of job.

    `threads` of them run at once in each process, and `per_tenant` of one tenant's in all processes
    together. One that is silent for longer than `lease` is taken for dead, and is run again.
    """
    return lambda work: JobType(work, threads, per_tenant, lease)


def renew_lease() -> None:
    """For a long job to call as it makes progress."""
    if running := _running.get():
        ours, lease = running
        ours.update(held_until=timezone.now() + lease)


def retry_delay(failures: int) -> timedelta:
    return RETRY_DELAYS[min(max(failures, 1), len(RETRY_DELAYS)) - 1]


def free_connection() -> None:
    """Before a wait for the network, so that threads that hang cannot empty the pool."""
    if not connection.in_atomic_block:
        close_old_connections()


def for_each(items: Iterable[T], work: Callable[[T], object]) -> None:
    """One item's failure stops no other. The first error is raised when all have had their turn."""
    first = None
    for item in items:
        try:
            work(item)
        except Exception as error:  # noqa: BLE001 - it is raised below.
            first = first or error
    if first:
        raise first


def in_chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])
