"""Work that follows a turn. It waits on the conversation's row, so an outage loses nothing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.access import identity
from accounts.actor import Actor
from accounts.errors import Stale, Unauthenticated
from audit import chain, recovery
from audit.vocabulary import Via
from conversations.language_model import Rejected, Unavailable
from conversations.models import Conversation
from jobs.running import TryLater

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=settings.LANGUAGE_MODEL_TIMEOUT, minutes=1)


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


def due(column: str) -> QuerySet[Conversation, Any]:
    """The tenant and id of each conversation whose time in this column has come."""
    found = Conversation.across_tenants.filter(**{f"{column}__lte": timezone.now()})
    return found.order_by(column).values_list("tenant", "pk")


def work_on(conversation_id: str, column: str, work: Callable[[Job], None]) -> bool:
    """Do one step if it is due, and say whether more is. The work clears the column when done."""
    row = Conversation.across_tenants.filter(pk=conversation_id, **{f"{column}__isnull": False})
    conversation = row.select_related("tenant__chain", "person", "agent").first()
    if conversation is None:
        return False
    tenant, person, agent = conversation.tenant, conversation.person, conversation.agent
    if recovery.catch_up(tenant.chain):
        return True
    try:
        work(Job(identity.acting_as(tenant, Via.EXTRACTION, person, agent), conversation))
    except Stale:
        return True
    except Unauthenticated:
        row.update(**{column: None})
    except Rejected as error:
        logger.warning("The language model will be asked again after a new turn: %s.", error)
        row.update(**{column: None})
    except Unavailable as error:
        raise TryLater(f"The language model will be asked again later: {error}.") from None
    return row.exists()
