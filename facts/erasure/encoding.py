"""Giving turns vectors ahead of time, so that a search can find a copy in other words.

It is background work, and also reaches turns that were stored before an upgrade.
"""

import time
from uuid import UUID

from django.db import transaction

from conversations.models import Turn
from facts.reader import reader
from sentences import copies

BATCH = 50
# After this long the task ends, and its next run goes on.
TURN_SECONDS = 2


def encode_turns() -> int:
    read, done, ends = reader(), 0, time.monotonic() + TURN_SECONDS
    while read.models and time.monotonic() < ends and (stale := _stale(read.model)):
        fresh = [(pk, text, copies.encode(read.models, text)) for pk, text in stale]
        with transaction.atomic():
            for pk, text, vectors in fresh:
                uncut = Turn.across_tenants.filter(pk=pk, text=text)
                uncut.update(vectors=vectors, encoded_by=read.model)
        done += len(stale)
    return done


def _stale(model: str) -> list[tuple[UUID, str]]:
    turns = Turn.across_tenants.values_list("pk", "text")
    # Two ranges, which the index on the column can answer where "not equal" cannot.
    earlier, later = turns.filter(encoded_by__lt=model), turns.filter(encoded_by__gt=model)
    return [*earlier[:BATCH], *later[:BATCH]]
