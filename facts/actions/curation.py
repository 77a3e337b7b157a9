"""A manager's one-click answers. Each applies only to the version that they were looking at."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import Stale
from audit import chain
from facts.access import curation
from facts.actions import lifetime
from facts.drafts import Outcome
from facts.models import Fact


def retire(actor: Actor, fact_id: UUID, *, seen: int) -> Fact:
    with _unchanged(actor, fact_id, seen):
        return lifetime.stop_using(actor, fact_id)


def confirm(actor: Actor, fact_id: UUID, *, seen: int) -> Fact:
    with _unchanged(actor, fact_id, seen):
        return lifetime.confirm(actor, fact_id)


def bring_back(actor: Actor, fact_id: UUID, *, seen: int, version: int | None = None) -> Outcome:
    with _unchanged(actor, fact_id, seen):
        return lifetime.bring_back(actor, fact_id, version=version)


@contextmanager
def _unchanged(actor: Actor, fact_id: UUID, seen: int) -> Iterator[None]:
    with chain.writing(actor):
        if curation.managed_fact(actor, fact_id).version != seen:
            raise Stale(_("This changed after you saw it, so nothing was done. Look at it again."))
        yield
