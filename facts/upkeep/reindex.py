"""Keeping stored vectors in step with the model."""

from facts.models import (
    FactIndex,
)
from facts.reader import reader

BATCH = 500


def reread_facts() -> int:
    """Read again, with today's model, the facts that another model read, or none."""
    read = reader()
    if read.encoder is None:
        return 0
    indexes = FactIndex.objects.values_list("fact", "fact__text")
    # Two ranges, which the index on the column can answer where "not equal" cannot.
    stale = [
        *indexes.filter(model__lt=read.model)[:BATCH],
        *indexes.filter(model__gt=read.model)[:BATCH],
    ]
    for fact_id, text in stale:
        unchanged = FactIndex.objects.filter(fact=fact_id, fact__text=text)
        unchanged.update(model=read.model, sentence=read.read(text).to_bytes())
    return len(stale)
