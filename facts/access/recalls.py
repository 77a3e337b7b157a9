from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Agent, Person
from database.prepared import prepared
from facts.access import facts
from facts.models import Fact, Recall

RECENT = timedelta(hours=24)
RECENT_RECALLS = 20


def recalls(actor: Actor) -> QuerySet[Recall]:
    """An agent's own recalls, or those that any agent made for this person. Newest first."""
    since = timezone.now() - timedelta(days=actor.tenant.policy.recall_days)
    found = actor.tenant.recalls.filter(created_at__gt=since).order_by("-created_at")
    if actor.agent:
        return found.filter(person=actor.person, agent=actor.agent)
    return found.filter(person=actor.require_person())


def given(actor: Actor, recall: Recall) -> list[tuple[Fact, dict[str, Any]]]:
    """A recall's items that the actor may still see, each fact worded as it was then."""
    visible = facts.facts(actor).in_bulk(recall.fact_ids)
    past = Fact.history.filter(id__in=visible).values_list("id", "version", "text")
    texts = {(fact_id, version): text for fact_id, version, text in past}
    return [
        (visible[fact_id], item | {"text": texts[fact_id, item["version"]]})
        for fact_id, item in zip(recall.fact_ids, recall.items, strict=True)
        if fact_id in visible
    ]


def recently_given(actor: Actor) -> set[UUID]:
    """The facts that may still be in this agent's context."""
    recent = _recent_items(actor.person, actor.require_agent(), timezone.now() - RECENT)
    return {UUID(fact) for fact in {item["fact"] for (items,) in recent for item in items}}


@prepared
def _recent_items(person: Person | None, agent: Agent, since: datetime) -> QuerySet[Recall, Any]:
    recent = agent.recalls.filter(person=person, created_at__gt=since).order_by("-created_at")
    return recent.values_list("items")[:RECENT_RECALLS]
