"""Reading stored facts again after the models have changed."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from facts.models import FactIndex
from facts.reader import reader
from jobs.running import job

CHUNK = 50


def stale() -> list[QuerySet[FactIndex, Any]]:
    """The tenant and id of each fact that another model read, or none."""
    model, indexes = reader().model, FactIndex.objects.values_list("fact__tenant", "pk")
    # Two ranges, which the index on the column can answer where "not equal" cannot.
    return [indexes.filter(model__lt=model), indexes.filter(model__gt=model)]


@job(threads=1, per_tenant=8)
def reread(tenant_id: UUID, *fact_ids: str) -> None:
    """Give these facts today's vector and subject."""
    if (read := reader()).models is None:
        return  # They stay stale, and are found again.
    indexes = FactIndex.objects.filter(pk__in=[*map(UUID, fact_ids)]).exclude(model=read.model)
    fresh = [
        (fact, text, read.read(text).to_bytes(), read.judge(text).subject)
        for fact, text in indexes.values_list("fact", "fact__text")
    ]
    with transaction.atomic():
        for fact, text, sentence, subject in fresh:
            unchanged = FactIndex.objects.filter(fact=fact, fact__text=text)
            unchanged.update(model=read.model, sentence=sentence, subject=subject)
