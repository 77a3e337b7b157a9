"""Work that follows a turn. It waits on the conversation's row, so an outage loses nothing."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import Stale, Unauthenticated
from audit import chain
from audit.vocabulary import Via
from conversations.language_model import Rejected, Unavailable
from conversations.models import Conversation

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=2)
# No new job starts after this many seconds, so that a worker can stop soon when asked.
SHIFT = 5


@dataclass(frozen=True)
class Job:
    actor: Actor
    conversation: Conversation

    @contextmanager
    def finishing(self) -> Iterator["Job"]:
        """The job as of now, under the chain's lock. Raises Stale if an erasure overtook it."""
        with chain.writing(self.actor):
            actor, read = identity.current(self.actor), self.conversation
            unerased = actor.tenant.conversations.filter(erased_revision=read.erased_revision)
            now = unerased.filter(pk=read.pk).first()
            if now is None:
                raise Stale("Something was erased while the model was writing.")
            yield Job(actor, now)


def drain(due_at: str, work: Callable[[Job], None]) -> None:
    """Work on the conversations whose column `due_at` has come. The work clears it when done."""
    until = time.monotonic() + SHIFT
    while time.monotonic() < until and (conversation := _claim(due_at)):
        try:
            tenant, person, agent = conversation.tenant, conversation.person, conversation.agent
            work(Job(identity.acting_as(tenant, Via.EXTRACTION, person, agent), conversation))
        except Stale:
            _reschedule(conversation, due_at, timezone.now())
        except Unauthenticated:
            _reschedule(conversation, due_at, None)
        except Rejected as error:
            logger.warning("The language model will be asked again after a new turn: %s.", error)
            _reschedule(conversation, due_at, None)
        except Unavailable as error:
            logger.warning("The language model will be asked again later: %s.", error)
            return


def _claim(due_at: str) -> Conversation | None:
    """The most overdue conversation, put off so that no other worker takes it meanwhile."""
    now = timezone.now()
    due = Conversation.across_tenants.filter(**{f"{due_at}__lte": now})
    due = due.select_related("tenant", "person", "agent").order_by(due_at)
    while overdue := due.first():
        with chain.writing(Actor.system(overdue.tenant)):  # This catches up with the journal too.
            if conversation := due.filter(pk=overdue.pk).first():
                lease = timedelta(seconds=settings.LANGUAGE_MODEL_TIMEOUT) + RETRY_AFTER
                _reschedule(conversation, due_at, now + lease)
                return conversation
    return None


def _reschedule(conversation: Conversation, due_at: str, when: datetime | None) -> None:
    Conversation.across_tenants.filter(pk=conversation.pk).update(**{due_at: when})
