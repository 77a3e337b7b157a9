from typing import Any

from accounts.actor import Actor
from audit.models import as_json
from conversations.models import StepKind, Turn


def trace_write(actor: Actor, run: str, **result: Any) -> None:
    """Put a write's outcome in its run's timeline. Even the run's name may be refused text."""
    actor.tenant.steps.create(
        person=actor.person,
        agent=actor.require_agent(),
        run_id=actor.private_id(run),
        kind=StepKind.WRITE,
        result=as_json(result),
    )


def mark_sensitive(turn: Turn) -> None:
    """So that the portal can tell the person that the turn is still kept, and offer to erase it."""
    Turn.across_tenants.filter(pk=turn.pk).update(is_sensitive=True)
