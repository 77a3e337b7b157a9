"""Times the same erasures and upkeep in a filled store. Prints milliseconds for each, as JSON.

Run with the store's own settings, and no server: python -m benchmarks.speed.jobs
"""

import json
from importlib import import_module
from statistics import median

import django

from benchmarks.speed.sample import timed

import_module("memoryadmin")
django.setup()

from django.db import connection  # noqa: E402
from django.utils import timezone  # noqa: E402

from accounts.actor import Actor  # noqa: E402
from accounts.models import Tenant  # noqa: E402
from facts import tasks  # noqa: E402
from facts.erasure import compaction, erase  # noqa: E402
from facts.models import Fact  # noqa: E402
from facts.upkeep import retention  # noqa: E402
from memoryadmin.celery import periodic_tasks  # noqa: E402

REPEATS = 7


def measure() -> dict[str, float]:
    tenant = Tenant.objects.get()
    people = [tenant.people.get(external_id=f"p{number}") for number in range(2 * REPEATS)]
    periodic = [task for task in periodic_tasks() if task.name != tasks.scrub_files.name]

    def expire(number: int) -> float:
        now = timezone.now()
        tenant.facts.filter(Fact.live(), scope__person=people[number]).update(expires_at=now)
        return timed(retention.retire_expired, tenant, now)

    times = {
        "every periodic task, with nothing due": median(
            sum(timed(task.run) for task in periodic) for _ in range(REPEATS)
        ),
        "retiring a person's expired facts": median(map(expire, range(REPEATS))),
        "erasing a person": median(
            timed(erase.erase_person, Actor.operator(tenant), person) for person in people[REPEATS:]
        ),
    }
    if connection.vendor == "sqlite":
        times["rewriting the file"] = timed(compaction.scrub_files)
    return times


if __name__ == "__main__":
    print(json.dumps(measure()))
