"""Saving an imported conversation or run. Call these inside `chain.writing`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from accounts.actor import Actor
from accounts.modes import Mode
from audit import chain
from audit.vocabulary import Action
from conversations import resends, search
from conversations.models import Conversation, Fingerprint, Step, Turn
from conversations.redaction import Redacted
from conversations.resends import Message


@dataclass(frozen=True)
class PastTurn:
    number: int
    role: str
    said: Redacted
    mode: str
    is_sensitive: bool
    at: datetime


@dataclass(frozen=True)
class PastStep:
    kind: str
    tool: str
    said: Redacted
    at: datetime


def restore_conversation(actor: Actor, row: Conversation, turns: Sequence[PastTurn]) -> None:
    """`row` is unsaved, and holds the name, mode, dates, and redacted summary and task state."""
    row.pk, row.tenant = actor.private_id(row.name), actor.tenant
    row.person, row.agent = actor.person, actor.require_agent()
    row.summary_through = min(row.summary_through, row.turn_count)
    row.verbatim_after = min(row.verbatim_after, row.summary_through)
    row.extracted_through = row.turn_count  # What it had to teach comes with it, or was refused.
    row.save()
    Turn.across_tenants.bulk_create(
        Turn(
            tenant=actor.tenant,
            conversation=row,
            number=turn.number,
            role=turn.role,
            text=turn.said.text,
            words=turn.said.words,
            tokens=turn.said.tokens,
            mode=turn.mode,
            is_sensitive=turn.is_sensitive,
            is_off_record=turn.mode != Mode.NORMAL or bool(turn.said.confides),
            created_at=turn.at,
        )
        for turn in turns
    )
    Fingerprint.across_tenants.bulk_create(
        resends.fingerprint(actor, row, turn.number, Message(turn.role, turn.said))
        for turn in turns
    )
    chain.record(
        actor,
        Action.CONVERSATION_IMPORTED,
        target=row.pk,
        subject=row.person_id,
        mode=row.mode,
        counts={"turns": len(turns)},
    )


def restore_run(actor: Actor, run: str, steps: Sequence[PastStep]) -> None:
    run_id = actor.private_id(run)
    Step.across_tenants.bulk_create(
        Step(
            tenant=actor.tenant,
            person=actor.person,
            agent=actor.require_agent(),
            run_id=run_id,
            run=run,
            kind=step.kind,
            tool=step.tool,
            text=step.said.text,
            words=search.index(step.tool) + step.said.words,
            created_at=step.at,
        )
        for step in steps
    )
    chain.record(
        actor,
        Action.RUN_IMPORTED,
        target=run_id,
        subject=actor.author_ids.person,
        counts={"trace_steps": len(steps)},
    )
