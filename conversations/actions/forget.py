"""This store's part in an erasure. The caller holds the chain and records the event."""

from django.db.models import F, QuerySet

from conversations.models import Conversation


def drop_summaries(conversations: QuerySet[Conversation]) -> None:
    """Drop their summaries, and refuse any new one that was written from an earlier reading."""
    conversations.update(
        summary="",
        summary_through=0,
        summarised_at=None,
        verbatim_after=0,
        revision=F("revision") + 1,
        needs_rereading=True,
    )


def require_rereading(conversations: QuerySet[Conversation]) -> None:
    """Keep their summaries, and refuse any new one that was written from an earlier reading."""
    conversations.update(revision=F("revision") + 1, needs_rereading=True)


def drop_state(conversations: QuerySet[Conversation]) -> None:
    conversations.update(state={})


def blank(conversations: QuerySet[Conversation]) -> None:
    drop_summaries(conversations)
    conversations.update(name="", state={}, summary_due_at=None, extraction_due_at=None)
