"""Giving turns vectors ahead of time, so that a search can find a copy in other words.

It is background work, and also reaches turns that were stored before an upgrade.
"""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from conversations.models import Turn
from facts.reader import reader
from jobs.running import job
from sentences import copies

CHUNK = 50


def stale() -> list[QuerySet[Turn, Any]]:
    """The tenant and id of each turn that lacks today's vectors."""
    model, turns = reader().model, Turn.across_tenants.values_list("tenant", "pk")
    # Two ranges, which the index on the column can answer where "not equal" cannot.
    return [turns.filter(encoded_by__lt=model), turns.filter(encoded_by__gt=model)]


@job(threads=1, per_tenant=8)
def encode(tenant_id: UUID, *turn_ids: str) -> None:
    if (read := reader()).models is None:
        return  # They stay stale, and are found again.
    turns = Turn.across_tenants.filter(pk__in=turn_ids).exclude(encoded_by=read.model)
    fresh = [
        (pk, text, copies.encode(read.models, text)) for pk, text in turns.values_list("pk", "text")
    ]
    with transaction.atomic():
        for pk, text, vectors in fresh:
            uncut = Turn.across_tenants.filter(pk=pk, text=text)
            uncut.update(vectors=vectors, encoded_by=read.model)
