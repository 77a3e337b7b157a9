"""Keeping an agent from writing back what it read just before an erasure.

After one, a summary or task state must come with `If-Match`, and a reply in flight is not kept.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import Stale
from conversations.models import Conversation, Turn, TurnRole

# From an agent's reading to the reply, or the summary, that it writes from it.
LONGEST_REPLY = timedelta(minutes=30)
LONGEST_WRITING = timedelta(days=1)


def require_rereading(conversations: QuerySet[Conversation]) -> None:
    raised = F("revision") + 1
    conversations.update(revision=raised, erased_revision=raised, erased_at=timezone.now())


def require_fresh(row: Conversation, revision: int | None) -> None:
    """`revision` is the one that the writer read, from its `If-Match`."""
    if revision is None and row.erased_at:
        raise Stale(
            _("Something was erased here. Read the conversation, and send its ETag as If-Match.")
        )
    if revision is not None and not row.erased_revision <= revision <= row.revision:
        raise Stale(_("Something was erased after you read this conversation. Read it again."))


def drop_replies_to(
    conversations: QuerySet[Conversation],
    *,
    given_at: Mapping[UUID, datetime],
    if_asked: bool = False,
) -> None:
    """Keep no reply that is still to come from a recall made at these times.

    With `if_asked`, do so only where the person's turn is already posted and waits for its reply.
    """
    recently = timezone.now() - LONGEST_REPLY
    last = Turn.across_tenants.filter(conversation=OuterRef("pk"), number=OuterRef("turn_count"))
    rows = conversations.filter(pk__in=[pk for pk, at in given_at.items() if at > recently])
    asked, unasked = [], []  # The person's turn may itself be posted only with its reply.
    for pk, role, at in rows.values_list(
        "pk", Subquery(last.values("role")), Subquery(last.values("created_at"))
    ):
        if role and role != TurnRole.ASSISTANT:
            asked.append(pk)
        elif not (if_asked or (at and at > given_at[pk])):
            unasked.append(pk)
    conversations.filter(pk__in=asked).update(unkept_reply_after=F("turn_count"))
    conversations.filter(pk__in=unasked).update(unkept_reply_after=F("turn_count") + 1)


def drop_replies_after(turns: QuerySet[Turn]) -> None:
    """These turns are being erased. Keep no reply to one that is still unanswered."""
    unanswered = turns.filter(
        number=F("conversation__turn_count"), created_at__gt=timezone.now() - LONGEST_REPLY
    ).exclude(role=TurnRole.ASSISTANT)
    keys = list(unanswered.values_list("conversation", flat=True))
    Conversation.across_tenants.filter(pk__in=keys).update(unkept_reply_after=F("turn_count"))


def is_in_flight(row: Conversation, role: str) -> bool:
    """Whether the turn just counted is a reply that is not to be kept. The caller saves the row."""
    if row.unkept_reply_after is None:
        return False
    is_late = row.erased_at is None or row.erased_at < timezone.now() - LONGEST_REPLY
    if is_late or (role == TurnRole.USER and row.turn_count > row.unkept_reply_after):
        row.unkept_reply_after = None
        return False
    if role == TurnRole.ASSISTANT:
        row.unkept_reply_after = None
    return role != TurnRole.USER
