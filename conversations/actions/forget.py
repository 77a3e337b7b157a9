"""This store's part in an erasure. The caller holds the chain and records the event."""

from django.db.models import QuerySet

from conversations.actions import freshness
from conversations.models import Conversation


def drop_summaries(conversations: QuerySet[Conversation]) -> None:
    """Drop their summaries, and refuse any new one that was written from an earlier reading."""
    conversations.update(summary="", summary_through=0, summarised_at=None, verbatim_after=0)
    freshness.require_rereading(conversations)


def drop_state(conversations: QuerySet[Conversation]) -> None:
    conversations.update(state={})


def blank(conversations: QuerySet[Conversation]) -> None:
    drop_summaries(conversations)
    conversations.update(name="", state={}, summary_due_at=None, extraction_due_at=None)
