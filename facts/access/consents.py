from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from uuid import UUID

from django.db.models import QuerySet

from accounts.actor import Actor
from facts.categories import in_words
from facts.models import Consent


@dataclass(frozen=True)
class CategoryConsent:
    id: UUID  # Of its first consent. Addresses hold this, so that no log shows the category.
    name: str
    since: datetime
    count: int


def consents(actor: Actor) -> QuerySet[Consent]:
    """What the person has agreed to, for facts in use or not."""
    return actor.require_person().consents.order_by("category", "created_at")


def by_category(actor: Actor) -> list[CategoryConsent]:
    groups = (list(group) for _, group in groupby(consents(actor), lambda each: each.category))
    return [
        CategoryConsent(first.pk, in_words([first.category]), first.created_at, 1 + len(later))
        for first, *later in groups
    ]
