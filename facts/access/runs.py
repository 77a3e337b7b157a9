"""A run as one timeline: the agent's own steps, its writes and its recalls."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.actor import Actor
from accounts.errors import NotFound
from conversations import access
from conversations.models import Step
from facts.access import facts, recalls
from facts.models import Recall

RECALL = "recall"


@dataclass(frozen=True)
class Moment:
    id: UUID
    created_at: datetime
    kind: str
    tool: str = ""
    text: str = ""
    result: dict[str, Any] = field(default_factory=dict)


def timeline(actor: Actor, run: str, *, after: datetime | None, limit: int) -> list[Moment]:
    """The first `limit` moments, and any more of the same instant, so that `after` skips none."""
    key = actor.private_id(run)
    steps = access.steps(actor).filter(run_id=key)
    given = recalls.recalls(actor).filter(run_id=key, created_at__gt=access.traced_since(actor))
    if not (access.allowance_in(actor, run).keeps and (steps.exists() or given.exists())):
        raise NotFound(_("No such run."))
    if after:
        steps, given = steps.filter(created_at__gt=after), given.filter(created_at__gt=after)
    times = steps.values_list("created_at").union(
        given.order_by().values_list("created_at"), all=True
    )
    for (until,) in times.order_by("created_at")[limit - 1 : limit]:
        steps, given = steps.filter(created_at__lte=until), given.filter(created_at__lte=until)
    ids = {fact_id for recall in given for fact_id in recall.fact_ids}
    visible = set(facts.facts(actor).filter(pk__in=ids).values_list("pk", flat=True))
    moments = [*map(_of_step, steps), *(_of_recall(recall, visible) for recall in given)]
    return sorted(moments, key=lambda moment: moment.created_at)


def _of_step(step: Step) -> Moment:
    return Moment(step.pk, step.created_at, step.kind, step.tool, step.text, step.result)


def _of_recall(recall: Recall, visible: set[UUID]) -> Moment:
    result = {"facts": [str(fact_id) for fact_id in recall.fact_ids if fact_id in visible]}
    return Moment(recall.pk, recall.created_at, RECALL, result=result)
