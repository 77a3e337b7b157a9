"""Learning in the background from the posted turns of agents with `extracts`."""

import logging
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.modes import Mode, allowance
from conversations import access
from conversations.actions import jobs
from conversations.actions.jobs import Job
from conversations.language_model import Rejected, Unavailable
from conversations.models import Turn, TurnRole
from facts.learning import proposing, wording
from facts.reader import reader
from jobs import running
from sentences.statements import Statement

logger = logging.getLogger(__name__)

PATIENCE = timedelta(hours=1)  # How long a turn waits for a language model that is down.


@running.job(threads=4, per_tenant=2, lease=jobs.LEASE)
def learn_from_turn(tenant_id: UUID, conversation_id: str) -> bool:
    if reader().models is None:
        return False  # The turns wait.
    return jobs.work_on(conversation_id, "extraction_due_at", _extract)


def _extract(job: Job) -> None:
    """One turn, so that a long conversation keeps no other waiting."""
    name = job.conversation.name
    if turn := _unread(job).first():
        before = proposing.asked_in(access.citation(job.actor, name, turn.number))
        proposing.propose(job.actor, name, turn, _statements(turn, before))
    with job.finishing() as now:
        row = now.conversation
        row.extraction_due_at = timezone.now()
        if not _unread(now).exists():  # That includes a pause, after which nothing is caught up.
            row.extracted_through, row.extraction_due_at = row.turn_count, None
        row.save(update_fields=["extracted_through", "extraction_due_at"])


def _unread(job: Job) -> QuerySet[Turn]:
    actor, row = job.actor, job.conversation
    turns = access.turns(actor, row).filter(number__gt=row.extracted_through, learning="")
    if not (actor.require_agent().extracts and allowance(actor, row.mode).learns):
        return turns.none()
    return turns.filter(role=TurnRole.USER, mode=Mode.NORMAL)


def _statements(turn: Turn, before: str) -> list[Statement]:
    if settings.LANGUAGE_MODEL and not turn.is_off_record:
        try:
            return wording.by_language_model(turn.text, before)
        except Unavailable as error:
            if not isinstance(error, Rejected) and timezone.now() - turn.created_at < PATIENCE:
                raise
            logger.warning("A turn is read without the language model: %s.", error)
    return proposing.in_own_words(turn, before)
