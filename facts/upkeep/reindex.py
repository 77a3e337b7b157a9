"""Reading stored facts again after the models have changed."""

import time
from uuid import UUID

from django.db import transaction

from facts.models import FactIndex
from facts.reader import reader

BATCH = 100
# After this long the task ends, and its next run goes on.
TURN_SECONDS = 8


def reread_facts() -> int:
    """Give today's vector and subject to the facts that another model read, or none."""
    read, done, ends = reader(), 0, time.monotonic() + TURN_SECONDS
    while read.models and time.monotonic() < ends and (stale := _stale(read.model)):
        fresh = {
            (fact, text): {
                "sentence": read.read(text).to_bytes(),
                "subject": read.judge(text).subject,
            }
            for fact, text in stale
        }
        with transaction.atomic():
            for (fact, text), columns in fresh.items():
                unchanged = FactIndex.objects.filter(fact=fact, fact__text=text)
                unchanged.update(model=read.model, **columns)
        done += len(stale)
    return done


def _stale(model: str) -> list[tuple[UUID, str]]:
    indexes = FactIndex.objects.values_list("fact", "fact__text")
    # Two ranges, which the index on the column can answer where "not equal" cannot.
    return [*indexes.filter(model__lt=model)[:BATCH], *indexes.filter(model__gt=model)[:BATCH]]
