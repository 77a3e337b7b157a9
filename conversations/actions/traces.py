from typing import Any

from accounts.access import identity
from accounts.actor import Actor
from audit import chain
from audit.models import as_json
from conversations import search
from conversations.access import allowance_in
from conversations.models import Step, StepKind, Turn
from conversations.redaction import Redacted, require_plain_name


def add_step(
    actor: Actor,
    run: str,
    kind: StepKind,
    said: Redacted,
    *,
    tool: str = "",
    conversation: str = "",
) -> Step | None:
    """Add to a run's trace. None in private mode, which keeps nothing."""
    require_plain_name("id", run)
    require_plain_name("tool", tool)
    with chain.writing(actor):
        actor = identity.current(actor)
        # A run that shares its name with a conversation is that conversation's.
        if not all(allowance_in(actor, name).keeps for name in {run, conversation or run}):
            return None
        return actor.tenant.steps.create(
            person=actor.person,
            agent=actor.require_agent(),
            run_id=actor.private_id(run),
            run=run,
            kind=kind,
            tool=tool,
            text=said.text,
            words=search.index(tool) + said.words,
        )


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
